import { createServer } from 'node:http';
import { packages } from '@isomer/api';
import { createAuthorizer, type KubeClient } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import {
  collect,
  HttpMetrics,
  listen,
  type Registry,
  type RunningService,
  requestListenerFor,
  type ServiceContext,
} from '@isomer/service';
import { createIdentify } from './access.ts';
import { createStorageApi } from './api.ts';
import type { Backend } from './backend.ts';
import { FolderBackend } from './folder-backend.ts';
import { Importer } from './importer.ts';
import { Pruner } from './pruner.ts';
import type { StorageSettings } from './settings.ts';

export { type StorageSettings, storageSettings } from './settings.ts';

export interface StorageDependencies extends ServiceContext {
  client: KubeClient;
  settings: StorageSettings;
  /** Undefined turns authentication off. */
  masters: Masters | undefined;
}

const MINUTE_MS = 60_000;
/** Node's own five minutes are too few for a large archive on a slow line. */
const UPLOAD_TIMEOUT_MS = 30 * MINUTE_MS;

function reportUsage(registry: Registry, backend: Backend): void {
  collect(registry, { name: 'fission_archives', help: 'Archives stored', type: 'gauge' }, () => [
    { labels: {}, value: backend.usage().archives },
  ]);
  collect(
    registry,
    { name: 'fission_archive_memory_bytes', help: 'Size of the archives stored', type: 'gauge' },
    () => [{ labels: {}, value: backend.usage().bytes }],
  );
}

export async function start(dependencies: StorageDependencies): Promise<RunningService & { url: string }> {
  const { log, registry, clock, client, settings, masters } = dependencies;
  const maxArchiveBytes = settings.STORAGE_MAX_ARCHIVE_SIZE_MIB * 2 ** 20;
  const backend = await FolderBackend.open(settings.STORAGE_DIRECTORY, clock);
  reportUsage(registry, backend);
  const importer = new Importer({
    backend,
    clock,
    maxBytes: maxArchiveBytes,
    timeoutSeconds: settings.STORAGE_IMPORT_TIMEOUT_SECONDS,
    maxImports: settings.STORAGE_MAX_IMPORTS,
  });
  const pruner = new Pruner({
    backend,
    listPackages: (signal) => client.list(packages, { signal }),
    intervalMs: settings.PRUNE_INTERVAL * MINUTE_MS,
    graceMs: settings.PRUNE_GRACE_MINUTES * MINUTE_MS,
    clock,
    log,
  });
  const authorize = createAuthorizer(client, { clock });
  const api = createStorageApi({
    backend,
    importer,
    identify: createIdentify({ masters, authorize, maxArchiveBytes, spoolDirectory: backend.scratch, clock, log }),
    onUse: (id) => pruner.spare(id),
    maxArchiveBytes,
    metrics: new HttpMetrics(registry, 'storage'),
    log,
  });
  const server = createServer({ requestTimeout: UPLOAD_TIMEOUT_MS }, requestListenerFor(api));
  const listener = await listen(server, { host: settings.STORAGE_HOST, port: settings.STORAGE_PORT });
  log.debug({ url: listener.url }, 'listening');

  const stopping = new AbortController();
  const pruning = settings.PRUNE_ENABLED ? pruner.run(stopping.signal) : undefined;
  return {
    url: listener.url,
    async stop() {
      stopping.abort();
      await Promise.all([importer.stop(), listener.close(), pruning]);
    },
  };
}
