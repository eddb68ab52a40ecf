import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { configMaps, functions, namespaces, secrets, TENANT_CONDITIONS, tenants } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { mintCallId } from '@isomer/protocol/call-id';
import { argumentsFor, mergeParameters, OUTCOME_HEADER } from '@isomer/protocol/openwhisk';
import { parseSettings, Registry, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { openStore, StoreError } from '@isomer/statestore';
import { expect } from '@jest/globals';
import { credentialObject, newAuth } from '../../src/credentials/credential.ts';
import { DEFAULT_LIMITS } from '../../src/entities/entity.ts';
import { toResources } from '../../src/entities/mapping.ts';
import { resourceName } from '../../src/entities/names.ts';
import { openwhiskSettings, start } from '../../src/index.ts';

const HOME = 'platform';
const RESOURCES = { Function: functions, ConfigMap: configMaps, Secret: secrets };

export const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value }));
export const annotationsOf = ({ annotations }) => Object.fromEntries(annotations.map(({ key, value }) => [key, value]));

/** What an action returns in place of a result, for the router to answer by itself. */
export class RawReply {
  constructor(status, body, headers = {}) {
    Object.assign(this, { status, body, headers });
  }
}

export const routerFailure = (status, reason, headers) =>
  new RawReply(status, JSON.stringify({ reason }), { 'x-fission-component': 'router', ...headers });
export const overQuota = () =>
  routerFailure(429, 'quota_exceeded', { 'x-isomer-limit': 'callsPerMinute', 'retry-after': '17' });

async function serveMock(answer) {
  const server = createServer(async (request, response) => {
    const { status, body, headers } = await answer(request, new URL(request.url, 'http://mock'), await text(request));
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** A replica's link to the store, which a test can cut. */
function linkTo(store) {
  const link = { failure: undefined };
  const guarded = (part) =>
    new Proxy(part, {
      get: (_, name) => (link.failure && name !== 'watch' ? () => Promise.reject(link.failure) : part[name].bind(part)),
    });
  return Object.assign(link, { store: { ...store, kv: guarded(store.kv), queues: guarded(store.queues) } });
}

/** A real API server and store. The router, the history and the executor are mocks. */
export async function createWorld() {
  const [clock, log] = [new ManualClock(), silentLogger];
  const directory = mkdtempSync(join(tmpdir(), 'isomer-openwhisk-'));
  const api = await startEmbeddedApi({ directory, log });
  const client = createClient({ server: api.url, ca: api.ca, token: api.token });
  await client.create(namespaces, { metadata: { name: HOME } });
  const spaces = new Map();

  const router = await serveMock(async ({ headers }, { pathname }, body) => {
    const [, , namespace, functionName] = pathname.split('/');
    const { behaviours, calls } = spaces.get(namespace);
    const { name, main, own } = behaviours.get(functionName);
    const [envelope, callId] = [JSON.parse(body), mintCallId(clock.now())];
    calls.push({ name, envelope, headers, callId });
    const result = await main(argumentsFor(mergeParameters(envelope.binding, own), envelope.value));
    const id = { 'x-isomer-call-id': callId };
    if (result instanceof RawReply) return { ...result, headers: { ...id, ...result.headers } };
    const statusCode = 'error' in result ? 1 : 0;
    const outcome = { statusCode, result, start: clock.now(), end: clock.now(), logs: [`ran ${name}`] };
    return new RawReply(200, JSON.stringify(outcome), { ...id, [OUTCOME_HEADER]: '1' });
  });
  const observer = await serveMock(({ headers }, { pathname, searchParams }) => {
    const query = Object.fromEntries(searchParams);
    const [, , collection, id, logs] = pathname.split('/');
    const space = spaces.get(collection === 'namespaces' ? id : query.namespace);
    const json = (value) => new RawReply(value ? 200 : 404, JSON.stringify(value));
    if (headers['x-isomer-token'] !== api.token) return new RawReply(401);
    if (collection === 'namespaces') {
      return new RawReply(200, (space.liveLines[query.callId] ?? []).map((line) => JSON.stringify(line)).join('\n'));
    }
    if (space.isHistoryDown) return new RawReply(503);
    if (logs) return json(space.keptLines[id] && { lines: space.keptLines[id] });
    if (id) return json(space.history.find((call) => call.id === id));
    const matches = space.history
      .filter((call) => !query.function || call.function === query.function)
      .filter(({ startedAt }) => startedAt >= query.since && startedAt < query.until)
      .sort((a, b) => (a.id < b.id ? 1 : -1));
    // Short pages, so that every list has to follow the cursor.
    const from = Number(query.cursor || 0);
    return json({ activations: matches.slice(from, from + 2), next: matches[from + 2] && String(from + 2) });
  });

  let toStop = [];
  let store;
  const world = {
    clock,
    client,
    get store() {
      store ??= openStore({ driver: 'memory', clock, sweepMs: 0 });
      return store;
    },
    /** Lets time pass until `check` holds. */
    until: (check) =>
      eventually(async () => {
        await clock.advance(1000);
        return check();
      }),

    async replica(variables = {}) {
      const settings = parseSettings(openwhiskSettings, {
        ...{ ROUTER_INTERNAL_URL: router.url, BILLING_URL: observer.url, EXECUTOR_URL: observer.url },
        ...{ OPENWHISK_HOST: '127.0.0.1', OPENWHISK_PORT: '0', OPENWHISK_DRAIN_SECONDS: '0', OPENWHISK_CACHE_MS: '0' },
        FISSION_TENANCY_MODE: 'cluster',
        ...variables,
      });
      const link = linkTo(world.store);
      const masters = { current: 'm'.repeat(32) };
      const registry = new Registry();
      const service = await start({ client, masters, settings, store: link.store, home: HOME, log, clock, registry });
      toStop.push(service.stop);
      return {
        ...service,
        setStoreDown(isDown) {
          link.failure = isDown ? new StoreError('STORE_UNAVAILABLE', 'It is down.') : undefined;
        },
        /** It hands nothing back. */
        crash() {
          link.failure = new StoreError('STORE_CLOSED', 'It is closed.');
          return service.stop();
        },
      };
    },

    /** A namespace with a credential. Its requests go to `space.replica`. */
    async space(variables, tenantSpec) {
      const namespace = `space-${spaces.size}`;
      const [name, auth] = [`${namespace}@example.org`, newAuth()];
      await client.create(namespaces, { metadata: { name: namespace } });
      if (tenantSpec) {
        await client.create(tenants, { metadata: { name: namespace }, spec: { namespace, ...tenantSpec } });
        const admitted = { type: TENANT_CONDITIONS.admitted, status: 'True', reason: 'Admitted', message: '' };
        const conditions = [{ ...admitted, lastTransitionTime: '2026-01-01T00:00:00Z' }];
        await client.patchStatus(tenants, { name: namespace }, { status: { conditions } });
      }
      await client.create(secrets, credentialObject({ auth, name, namespace, home: HOME }));
      const space = {
        ...{ namespace, name, authorization: `Basic ${btoa(auth)}`, behaviours: new Map(), calls: [] },
        ...{ history: [], keptLines: {}, liveLines: {}, isHistoryDown: false },
        async add(type, entityName, { parameters = {}, annotations = {}, ...more } = {}) {
          const entity = {
            ...{ type, name: entityName, version: '0.0.2', publish: false, updated: 1, limits: DEFAULT_LIMITS },
            ...{ parameters: pairs(parameters), annotations: pairs(annotations), ...more },
          };
          const { head, parts } = toResources(entity, { namespace, name, packageName: 'code' });
          for (const object of [...parts, head]) await client.create(RESOURCES[object.kind], object);
        },
        action(entityName, main, more) {
          space.behaviours.set(resourceName(entityName), {
            name: entityName,
            main,
            own: pairs(more?.parameters ?? {}),
          });
          return space.add('action', entityName, { exec: { kind: 'nodejs:20', binary: false }, ...more });
        },
        async request(method, path, body) {
          const response = await fetch(`${space.replica.url}/api/v1/namespaces/_/${path}`, {
            method,
            headers: { authorization: space.authorization, 'content-type': 'application/json' },
            body: typeof body === 'object' ? JSON.stringify(body) : body,
          });
          const answer = await response.text();
          return { status: response.status, headers: response.headers, body: answer && JSON.parse(answer) };
        },
        post: (path, body) => space.request('POST', path, body),
        get: (path) => space.request('GET', path),
        async record(id) {
          const { status, body } = await space.get(`activations/${id}`);
          expect(status).toBe(200);
          return body;
        },
        called: (count) => eventually(() => expect(space.calls).toHaveLength(count)),
      };
      spaces.set(namespace, space);
      space.replica = await world.replica(variables);
      await eventually(async () => expect((await space.get('activations')).status).toBe(200));
      return space;
    },

    /** Between tests, so that no replica of one takes another's invocations. */
    async reset() {
      await Promise.all(toStop.map((stop) => stop()));
      await store?.close();
      [toStop, store] = [[], undefined];
    },
    async close() {
      router.close();
      observer.close();
      await api.close();
      rmSync(directory, { recursive: true });
    },
  };
  return world;
}
