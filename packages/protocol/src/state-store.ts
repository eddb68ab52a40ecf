import { describeError, type ServiceContext, setting } from '@isomer/service';
import { openStore, type Store } from '@isomer/statestore';
import { z } from 'zod';

/** The variables by which services find the store that they share. */
export const storeSettings = z.object({
  STATESTORE_DRIVER: z.enum(['memory', 'sqlite', 'postgres'], 'expected memory, sqlite or postgres').optional(),
  STATESTORE_DSN: setting.optionalText(),
});

/** Undefined if neither variable is set. Without a driver, a DSN that is no PostgreSQL URL is a SQLite file. */
export function storeFrom(
  { STATESTORE_DRIVER: named, STATESTORE_DSN: dsn }: z.output<typeof storeSettings>,
  { clock, log }: Pick<ServiceContext, 'clock' | 'log'>,
): Store | undefined {
  const driver = named ?? (dsn === undefined ? undefined : /:\/\/|^\s*\w+=/.test(dsn) ? 'postgres' : 'sqlite');
  const onError = (error: unknown) => log.warn({ cause: describeError(error) }, 'the state store is in trouble');
  return driver && openStore({ driver, dsn, clock, onError });
}
