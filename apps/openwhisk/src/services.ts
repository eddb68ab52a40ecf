import type { KubeClient, Tenancy } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import type { StorageClient } from '@isomer/protocol/storage';
import type { ServiceContext } from '@isomer/service';
import type { Store } from '@isomer/statestore';
import type { Keyring } from './credentials/keyring.ts';
import type { Catalog } from './entities/catalog.ts';
import type { OpenwhiskSettings } from './settings.ts';

export interface OpenwhiskDependencies extends ServiceContext {
  client: KubeClient;
  masters: Masters | undefined;
  settings: OpenwhiskSettings;
  store: Store;
  /** The platform's own namespace, which holds the credentials. */
  home: string;
  /** There is no other replica. */
  isAlone?: boolean | undefined;
}

/** What the routes share. */
export interface Services extends OpenwhiskDependencies {
  tenancy: Tenancy;
  keyring: Keyring;
  catalog: Catalog;
  storage: StorageClient;
  /** Aborts when the service stops. */
  signal: AbortSignal;
  /** Where functions reach this service. */
  apiHost(): string;
}
