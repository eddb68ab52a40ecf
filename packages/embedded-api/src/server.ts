import { mkdir } from 'node:fs/promises';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { namespaces } from '@isomer/api';
import { type Clock, type Logger, listen, requestListenerFor, systemClock } from '@isomer/service';
import { kubeconfigFor, LOOPBACK, loadCredentials } from './credentials.ts';
import { createApp } from './http/app.ts';
import type { Backend } from './http/context.ts';
import { KINDS, type Kind } from './kinds.ts';
import { DEFAULT_LIMITS, type Limits } from './limits.ts';
import { Collector } from './objects/collector.ts';
import { PERMANENT_NAMESPACES } from './objects/deletion.ts';
import { expireEvents } from './objects/event-expiry.ts';
import { Writer } from './objects/writer.ts';
import { openDatabase } from './storage/database.ts';
import { Store } from './storage/store.ts';

export interface EmbeddedApiOptions {
  /** Holds the database, the certificate and the token. It is made if missing. */
  directory: string;
  /** By default, a free one. */
  port?: number;
  log: Logger;
  clock?: Clock;
  limits?: Partial<Limits>;
  /** To be stored besides standalone's, as a test of a cluster's controller needs. */
  moreKinds?: readonly Kind[];
}

export interface EmbeddedApi {
  url: string;
  port: number;
  /** The certificate to trust, as PEM. */
  ca: string;
  token: string;
  /** The text of a kubeconfig file. It holds the token. */
  kubeconfig: string;
  openWatches(): number;
  close(): Promise<void>;
}

const CLOSE_GRACE_MS = 500;
/** Longer than clients keep an idle connection, so that they close it and no request meets a closing socket. */
const KEEP_ALIVE_MS = 120_000;
const HANDSHAKE_MS = 10_000;

async function serveStore(backend: Backend, { directory, port = 0, log }: EmbeddedApiOptions): Promise<EmbeddedApi> {
  const { store, writer, clock, limits, watches } = backend;
  for (const name of PERMANENT_NAMESPACES) {
    if (!store.get(namespaces, { name })) writer.create(namespaces, undefined, { metadata: { name } });
  }
  const credentials = await loadCredentials(directory, Date.now(), log);
  const { token, certificate, privateKey } = credentials;
  const server = createServer(
    { key: privateKey, cert: certificate, keepAliveTimeout: KEEP_ALIVE_MS, handshakeTimeout: HANDSHAKE_MS },
    requestListenerFor(createApp(backend, token, log)),
  );
  const listener = await listen(server, { host: LOOPBACK, port });
  const collector = new Collector(store, clock, log);
  const stopExpiry = expireEvents(store, clock, limits, log);

  async function close(): Promise<void> {
    for (const end of watches) end();
    await listener.close(CLOSE_GRACE_MS);
    collector.stop();
    stopExpiry();
    store.close();
  }

  let closing: Promise<void> | undefined;
  const { url } = listener;
  const kubeconfig = kubeconfigFor(url, credentials);
  return {
    url,
    port: listener.port,
    ca: certificate,
    token,
    kubeconfig,
    openWatches: () => watches.size,
    close: () => (closing ??= close()),
  };
}

export async function startEmbeddedApi(options: EmbeddedApiOptions): Promise<EmbeddedApi> {
  const { directory, clock = systemClock } = options;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const kinds = [...KINDS, ...(options.moreKinds ?? [])];
  await mkdir(directory, { recursive: true, mode: 0o700 });
  // The database comes first: its lock also keeps two starts from making different credentials.
  const store = new Store(openDatabase(join(directory, 'resources.db')), clock, limits, kinds);
  try {
    const writer = new Writer(store, clock, limits);
    return await serveStore({ store, writer, clock, limits, watches: new Set() }, options);
  } catch (error) {
    store.close();
    throw error;
  }
}
