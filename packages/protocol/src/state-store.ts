import { describeError, PlatformError, type ServiceContext, setting } from '@isomer/service';
import { openStore, type Store } from '@isomer/statestore';
import { z } from 'zod';

/** The variables by which services find the store that they share. */
export const storeSettings = z.object({
  STATESTORE_DRIVER: z.enum(['memory', 'sqlite', 'postgres'], 'expected memory, sqlite or postgres').optional(),
  STATESTORE_DSN: setting.optionalText(),
});

type StoreSettings = z.output<typeof storeSettings>;
type Context = Pick<ServiceContext, 'clock' | 'log'>;

/** A DSN that is not meant for PostgreSQL is a SQLite file. */
export const driverFor = (dsn: string) => (/:\/\/|^\s*\w+=/.test(dsn) ? 'postgres' : 'sqlite');

export function openNamedStore(
  { STATESTORE_DRIVER, STATESTORE_DSN: dsn }: StoreSettings,
  { clock, log }: Context,
): Store {
  const driver = STATESTORE_DRIVER ?? driverFor(dsn ?? '');
  const onError = (error: unknown) => log.warn({ cause: describeError(error) }, 'the state store is in trouble');
  return openStore({ driver, dsn, clock, onError });
}

/** Undefined if neither variable is set. */
export function storeFrom(settings: StoreSettings, context: Context): Store | undefined {
  return settings.STATESTORE_DRIVER || settings.STATESTORE_DSN ? openNamedStore(settings, context) : undefined;
}

/** For a service that cannot work without one. */
export function requiredStoreFrom(settings: StoreSettings, context: Context): Store {
  const store = storeFrom(settings, context);
  if (store) return store;
  throw new PlatformError('INVALID_SETTINGS', 'STATESTORE_DSN is not set.', {
    hint: "Give it the value that the router has: a PostgreSQL URL or, on one machine, a SQLite file's path.",
  });
}
