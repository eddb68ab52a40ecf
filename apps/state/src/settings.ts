import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { LIMITS } from '@isomer/statestore';
import { z } from 'zod';

export const stateSettings = z.object({
  STATE_HOST: setting.text('0.0.0.0'),
  STATE_PORT: setting.port(8893),
  STATE_DRAIN_SECONDS: setting.integer(10),
  /** A Function that asks for more than these gets these. */
  STATE_MAX_VALUE_BYTES: setting.integer(4 * 2 ** 20, 1, LIMITS.valueBytes),
  STATE_MAX_KEYS: setting.integer(1_000_000, 1),
  ...namespaceSettings.shape,
});

export type StateSettings = z.output<typeof stateSettings>;
