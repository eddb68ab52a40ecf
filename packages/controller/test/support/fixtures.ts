import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type EmbeddedApiOptions, startEmbeddedApi } from '@isomer/embedded-api';
import { createLogger, listen, silentLogger } from '@isomer/service';
import { afterEach } from '@jest/globals';
import { type ClientOptions, createClient } from '../../src/index.ts';
import { startFaultProxy } from './fault-proxy.ts';

const cleanups: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function defer(cleanup: () => unknown) {
  cleanups.push(cleanup);
}

export async function temporaryDirectory() {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-controller-'));
  defer(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

export function clientFor(options: ClientOptions) {
  const client = createClient(options);
  defer(() => client.close());
  return client;
}

/** A real API server. `admin` reaches it directly, and `client` through the proxy. */
export async function startCluster(options: Partial<EmbeddedApiOptions> = {}) {
  const directory = options.directory ?? (await temporaryDirectory());
  const api = await startEmbeddedApi({ log: silentLogger, ...options, directory });
  defer(() => api.close());
  const proxy = await startFaultProxy(api.port);
  defer(() => proxy.close());
  const access = { ca: api.ca, token: api.token };
  const admin = clientFor({ server: api.url, ...access });
  return { api, directory, proxy, access, admin, client: clientFor({ server: proxy.url, ...access }) };
}

/** For the answers that a healthy API server never gives. */
export async function startScriptedServer(answer: RequestListener) {
  const listener = await listen(createServer(answer), { host: '127.0.0.1', port: 0 });
  defer(() => listener.close(0));
  return listener.url;
}

export function recordingLogger() {
  const lines: Record<string, unknown>[] = [];
  const output = { write: (line: string) => void lines.push(JSON.parse(line)) };
  const at = (level: string) => lines.filter((line) => line.level === level);
  return { log: createLogger({ level: 'debug', format: 'json', output }), lines, at };
}

export const ref = (name: string) => ({ namespace: 'default', name });
export const configMap = (name: string, value = '1') => ({ metadata: ref(name), data: { value } });
export const environment = (name: string) => ({
  metadata: ref(name),
  spec: { version: 3, runtime: { image: 'ghcr.io/fission/node-env' } },
});
