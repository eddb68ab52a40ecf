import { createHash, randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { createSigningFetch, deriveKey } from '@isomer/hmac-auth';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { createStorageClient } from '@isomer/protocol/storage-client';
import { listen, parseSettings, Registry, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { afterAll, afterEach } from '@jest/globals';
import { start, storageSettings } from '../src/index.ts';

export const MIB = 2 ** 20;
export const masters = { current: 'the current master secret', previous: 'the previous master secret' };
export const sha256 = (content) => createHash('sha256').update(content).digest('hex');

const scratch = mkdtempSync(join(tmpdir(), 'isomer-storage-'));
export const newPath = () => join(scratch, randomUUID());

const cleanups = [];
export const defer = (cleanup) => cleanups.push(cleanup);
afterEach(async () => {
  while (cleanups.length > 0) await cleanups.pop()();
});

export const api = await startEmbeddedApi({ directory: newPath(), log: silentLogger });
export const kube = createClient({ server: api.url, ca: api.ca, token: api.token });
afterAll(async () => {
  await kube.close();
  await api.close();
  rmSync(scratch, { recursive: true });
});

export function fileWith(content) {
  const path = newPath();
  writeFileSync(path, content);
  return path;
}

export const filesIn = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

export async function read(client, id, namespace = 'team') {
  const path = newPath();
  await client.download(id, path, { namespace });
  return readFileSync(path);
}

/** A server on loopback that records the connections and requests it gets. */
export async function serverWith(handler, { host = '127.0.0.1', port: wanted = 0 } = {}) {
  const [connections, requests] = [[], []];
  const server = createServer((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  server.on('connection', (socket) => connections.push(socket.localAddress));
  const { url, port, close } = await listen(server, { host, port: wanted });
  defer(() => close(0));
  return { url, port, connections, requests };
}

export async function startStorage(variables = {}, overrides = {}, now = undefined) {
  const settings = parseSettings(storageSettings, {
    STORAGE_HOST: '127.0.0.1',
    STORAGE_PORT: '0',
    STORAGE_DRAIN_SECONDS: '1',
    STORAGE_DIRECTORY: newPath(),
    STORAGE_FISSION_DIRECTORY: newPath(),
    STORAGE_IMPORT_ALLOW_LOOPBACK: 'true',
    ...variables,
  });
  const [clock, registry] = [new ManualClock(now), new Registry()];
  const { url, stop } = await start({
    log: silentLogger,
    registry,
    clock,
    client: kube,
    settings,
    masters,
    ...overrides,
  });
  defer(stop);
  const signed = (namespace, master = masters.current) =>
    createSigningFetch({ key: deriveKey(master, 'storagesvc', namespace), namespace, now: () => clock.now() });
  const withToken = (token) => (input, init) =>
    fetch(input, { ...init, headers: { ...init?.headers, [USER_TOKEN_HEADER]: token } });
  const clientWith = (fetch) => createStorageClient({ url, fetch });
  const clients = { service: clientWith(signed()), user: clientWith(withToken(api.token)) };
  return {
    url,
    stop,
    clock,
    registry,
    directory: settings.STORAGE_DIRECTORY,
    signed,
    withToken,
    clientWith,
    ...clients,
  };
}
