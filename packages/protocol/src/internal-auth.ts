import type { Masters } from '@isomer/hmac-auth';
import { PlatformError, setting } from '@isomer/service';
import { z } from 'zod';

/** The variables from which a service takes the masters that its keys derive from. */
export const internalAuthSettings = z.object({
  FISSION_INTERNAL_AUTH_SECRET: setting.optionalText(),
  FISSION_INTERNAL_AUTH_SECRET_OLD: setting.optionalText(),
  INTERNAL_AUTH_ENABLED: setting.flag(true),
});

/** Undefined means that nothing is signed or checked. A forgotten secret does not get a service there. */
export function mastersFrom(settings: z.output<typeof internalAuthSettings>): Masters | undefined {
  const { FISSION_INTERNAL_AUTH_SECRET: current, FISSION_INTERNAL_AUTH_SECRET_OLD: previous } = settings;
  if (!settings.INTERNAL_AUTH_ENABLED) return undefined;
  if (current) return { current, previous };
  throw new PlatformError('INVALID_SETTINGS', 'FISSION_INTERNAL_AUTH_SECRET is not set.', {
    hint: 'Give every service the same secret, or set INTERNAL_AUTH_ENABLED=false to leave internal APIs open.',
  });
}
