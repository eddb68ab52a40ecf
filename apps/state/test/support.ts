import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { functions, namespaces } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { keyPath, STATE_KEYSPACE_HEADER, STATE_NAMESPACE_HEADER, STATE_PATH } from '@isomer/protocol/state-api';
import { STATE_FINALIZER, stateToken } from '@isomer/protocol/state-token';
import { listen, parseSettings, Registry, silentLogger, systemClock } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { afterAll, afterEach, beforeEach, expect } from '@jest/globals';
import { start, stateSettings } from '../src/index.ts';

export const masters = { current: 'the current master secret', previous: 'the previous master secret' };

const scratch = mkdtempSync(join(tmpdir(), 'isomer-state-'));
export const api = await startEmbeddedApi({ directory: join(scratch, 'api'), log: silentLogger });
export const kube = createClient({ server: api.url, ca: api.ca, token: api.token });
export const storeClock = new ManualClock();
export const store = openStore({ driver: 'sqlite', dsn: join(scratch, 'state.db'), clock: storeClock, sweepMs: 0 });

const cleanups = [];
export const defer = (cleanup) => cleanups.push(cleanup);

/** Each test has its own. */
export let namespace;
let tests = 0;
beforeEach(async () => {
  namespace = `team-${++tests}`;
  await kube.create(namespaces, { metadata: { name: namespace } });
});
afterEach(async () => {
  while (cleanups.length > 0) await cleanups.pop()();
});
afterAll(async () => {
  await Promise.all([kube.close(), store.close()]);
  await api.close();
  rmSync(scratch, { recursive: true });
});

export const createFunction = (name, state = {}, metadata = {}) =>
  kube.create(functions, {
    metadata: { name, namespace, ...metadata },
    spec: {
      environment: { name: 'node', namespace },
      package: { packageref: { name, namespace } },
      InvokeStrategy: { StrategyType: 'execution', ExecutionStrategy: { ExecutorType: 'poolmgr' } },
      ...(state && { state }),
    },
  });
export const getFunction = (name) => kube.get(functions, { namespace, name });
export const patchFunction = (name, patch) => kube.patch(functions, { namespace, name }, patch);
export const deleteFunction = (name) => kube.delete(functions, { namespace, name });
export const guarded = (name) =>
  eventually(async () => expect((await getFunction(name)).metadata.finalizers).toContain(STATE_FINALIZER));
export const gone = (name) => eventually(async () => expect(await getFunction(name)).toBeUndefined());
export const scopeOf = (keyspace) => ({ namespace, owner: 'function-state', keyspace });

/** `target`, with some of its methods replaced. */
export function patched(target, replacements) {
  return new Proxy(target, {
    get: (_, name) => replacements[name] ?? (target[name]?.bind ? target[name].bind(target) : target[name]),
  });
}

/** A client whose watches report nothing, so that a service knows only what it listed. */
export const deafClient = (replacements = {}) =>
  patched(kube, {
    async *watch(_, { signal }) {
      await once(signal, 'abort');
      yield await Promise.reject(signal.reason);
    },
    ...replacements,
  });

/** While `down`, its keys are those of a PostgreSQL that hangs up on everybody. */
export async function unreliableStore() {
  const server = createServer().on('connection', (socket) => socket.destroy());
  const { port, close } = await listen(server, { host: '127.0.0.1', port: 0 });
  const dead = openStore({ driver: 'postgres', dsn: `postgres://isomer@127.0.0.1:${port}/isomer`, sweepMs: 0 });
  defer(() => Promise.all([dead.close(), close(0)]));
  const current = () => (unreliable.down ? dead : store);
  const kv = new Proxy(
    {},
    {
      get:
        (_, name) =>
        (...args) =>
          current().kv[name](...args),
    },
  );
  const unreliable = { down: true, kv, ready: () => current().ready() };
  return unreliable;
}

export function credentials(keyspace, signers = masters) {
  return {
    authorization: `Bearer ${stateToken(signers, namespace, keyspace)}`,
    [STATE_NAMESPACE_HEADER]: namespace,
    [STATE_KEYSPACE_HEADER]: keyspace,
  };
}

/** Every call resolves to `{ status, text, version }`, and to the members of a JSON body. */
export function callerOf(url, { headers: fixed = {}, query = {}, send = fetch }) {
  async function call(method, path, { body, headers, parameters } = {}) {
    const target = new URL(url + path);
    target.search = new URLSearchParams({ ...query, ...parameters });
    const response = await send(target, { method, body, headers: { ...fixed, ...headers } });
    const bytes = Buffer.from(await response.arrayBuffer());
    const [text, header] = [bytes.toString(), (name) => response.headers.get(name) ?? undefined];
    const fields = header('content-type')?.startsWith('application/json') ? JSON.parse(text) : {};
    const version = Number(header('x-fission-state-version'));
    return { status: response.status, text, version, header, bytes: () => bytes, ...fields };
  }
  return {
    call,
    get: (key) => call('GET', keyPath(key)),
    put: (key, body, headers) => call('PUT', keyPath(key), { body, headers }),
    delete: (key, headers) => call('DELETE', keyPath(key), { headers }),
    cas: (key, expectVersion, value) =>
      call('POST', `${keyPath(key)}/cas`, { body: JSON.stringify({ expectVersion, value: btoa(value) }) }),
    list: (parameters) => call('GET', STATE_PATH, { parameters }),
  };
}

/** Sends the path as it is, and leaves the body to the test. */
export function openRequest(url, method, path, headers) {
  const outgoing = request(url, { method, path, headers, agent: false });
  defer(() => outgoing.destroy());
  outgoing.on('error', () => {}).flushHeaders();
  const answer = new Promise((resolve) => outgoing.once('response', resolve)).then(async (response) => ({
    status: response.statusCode,
    ...(await json(response).catch(() => ({}))),
  }));
  return { outgoing, answer };
}

export async function startState(variables = {}, overrides = {}) {
  const settings = parseSettings(stateSettings, {
    STATE_HOST: '127.0.0.1',
    STATE_PORT: '0',
    STATE_DRAIN_SECONDS: '0',
    FISSION_RESOURCE_NAMESPACES: namespace,
    ...variables,
  });
  const registry = new Registry();
  const context = { log: silentLogger, registry, clock: systemClock };
  const { url, stop } = await start({ ...context, client: kube, store, settings, masters, ...overrides });
  defer(stop);
  return { url, stop, registry, as: (keyspace) => callerOf(url, { headers: credentials(keyspace) }) };
}
