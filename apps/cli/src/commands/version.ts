import { describeError } from '@isomer/service/errors';
import { action } from '../framework/command.ts';
import { toggle } from '../framework/flags.ts';
import { outputFlag, show } from '../output/formats.ts';
import { formatFields } from '../output/table.ts';
import type { Session } from '../session.ts';
import { platformVersion } from '../target/version.ts';

function serverVersion(session: Session): Promise<string | undefined> {
  return platformVersion(session).catch(
    (error: unknown) => void session.terminal.warn(`The platform's version is unknown. ${describeError(error)}`),
  );
}

export const version = action({
  examples: ['version', 'version --client-only -o json'],
  flags: { 'client-only': toggle('do not ask the platform'), ...outputFlag },
  async run(session, flags) {
    const versions = {
      client: session.host.version,
      server: flags['client-only'] ? undefined : await serverVersion(session),
    };
    await show(session.terminal, flags.output, versions, () => formatFields(versions));
  },
});
