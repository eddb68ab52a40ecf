import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { type AddressPolicy, clusterEndpoints, endpointsAt, Lookups, localAddresses } from '@isomer/address-policy';
import { packages } from '@isomer/api';
import { createAuthorizer, type KubeClient, Tenancy } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { HttpMetrics, listen, type RunningService, requestListenerFor, type ServiceContext } from '@isomer/service';
import { createIdentify } from './access.ts';
import { createStorageApi } from './api.ts';
import { Scratch } from './backends/scratch.ts';
import { openStore } from './backends/store.ts';
import { ImagePuller } from './images/puller.ts';
import { Importer } from './imports/importer.ts';
import { Intake } from './intake.ts';
import { Pruner } from './pruner.ts';
import type { StorageSettings } from './settings.ts';
import { tenantsOf } from './tenants.ts';
import { reportUsage } from './usage.ts';

export { type StorageSettings, storageSettings } from './settings.ts';

export interface StorageDependencies extends ServiceContext {
  client: KubeClient;
  settings: StorageSettings;
  /** Undefined turns authentication off. */
  masters: Masters | undefined;
  /** Tells apart the processes that share a folder. The host's name by default. */
  replica?: string | undefined;
  /** On a cluster: no import may reach the Services of this namespace, or their pods. */
  platformNamespace?: string | undefined;
  /** Where the platform's other services listen, if they are no Services. */
  platformUrls?: () => readonly string[];
}

const MINUTE_MS = 60_000;
/** Node's own five minutes are too few for a large archive on a slow line. */
const UPLOAD_TIMEOUT_MS = 30 * MINUTE_MS;

async function addressPolicy(
  dependencies: StorageDependencies,
  ownUrl: string,
  isTrusted: boolean,
  signal: AbortSignal,
): Promise<AddressPolicy> {
  const { client, settings, platformNamespace, platformUrls } = dependencies;
  return {
    allow: settings.STORAGE_IMPORT_ALLOW,
    deny: settings.STORAGE_IMPORT_DENY,
    closed: isTrusted ? [] : settings.TENANT_EGRESS_DENY,
    allowLoopback: settings.STORAGE_IMPORT_ALLOW_LOOPBACK,
    clusterDomain: settings.CLUSTER_DOMAIN,
    platform: [
      ...(await endpointsAt([client.server, ownUrl, ...(platformUrls?.() ?? [])])),
      ...(platformNamespace ? await clusterEndpoints(client, platformNamespace, signal) : []),
    ],
    local: localAddresses(),
  };
}

export async function start(dependencies: StorageDependencies): Promise<RunningService & { url: string }> {
  const { log, registry, clock, client, settings, masters } = dependencies;
  const maxArchiveBytes = settings.STORAGE_MAX_ARCHIVE_SIZE_MIB * 2 ** 20;
  const scratch = await Scratch.open(settings.STORAGE_DIRECTORY, dependencies.replica ?? hostname());
  const store = await openStore(settings, scratch, clock);
  reportUsage(store.archives, dependencies);
  const tenancy = new Tenancy({ client, settings, log, clock });
  const tenants = tenantsOf(tenancy);
  const intake = new Intake(store, tenants);
  const insecureRegistries = settings.FETCHER_ALLOW_INSECURE_REGISTRIES;
  const importer: Importer = new Importer({
    store,
    intake,
    images: new ImagePuller({ scratch, maxBytes: maxArchiveBytes, insecureRegistries }),
    addressPolicy: (signal, namespace) =>
      addressPolicy(dependencies, listener.url, tenancy.tenantOf(namespace)?.isTrusted !== false, signal),
    lookups: new Lookups(settings.UV_THREADPOOL_SIZE, clock),
    clock,
    maxBytes: maxArchiveBytes,
    timeoutSeconds: settings.STORAGE_IMPORT_TIMEOUT_SECONDS,
    maxImports: settings.STORAGE_MAX_IMPORTS,
  });
  const pruner = new Pruner({
    backend: store.backend,
    idInUrl: store.idInUrl,
    tenants,
    listPackages: (signal) => client.list(packages, { signal }),
    intervalMs: settings.PRUNE_INTERVAL * MINUTE_MS,
    graceMs: settings.PRUNE_GRACE_MINUTES * MINUTE_MS,
    clock,
    log,
  });
  const authorize = createAuthorizer(client, { clock });
  const spoolDirectory = scratch.directory;
  const api = createStorageApi({
    store,
    intake,
    importer,
    identify: createIdentify({ masters, authorize, tenants, maxArchiveBytes, spoolDirectory, clock, log }),
    onUse: (id) => pruner.spare(id),
    maxArchiveBytes,
    metrics: new HttpMetrics(registry, 'storage'),
    log,
  });
  const server = createServer({ requestTimeout: UPLOAD_TIMEOUT_MS }, requestListenerFor(api));
  const stopping = new AbortController();
  await tenancy.start(stopping.signal);
  const listener = await listen(server, { host: settings.STORAGE_HOST, port: settings.STORAGE_PORT }).catch((error) => {
    stopping.abort();
    throw error;
  });
  log.debug({ url: listener.url }, 'listening');

  const stopTending = scratch.keepTended(clock, log);
  const pruning = settings.PRUNE_ENABLED ? pruner.run(stopping.signal) : undefined;
  return {
    url: listener.url,
    async stop() {
      stopping.abort();
      stopTending();
      await Promise.all([importer.stop(), listener.close(settings.STORAGE_DRAIN_SECONDS * 1000), pruning]);
      store.close();
    },
  };
}
