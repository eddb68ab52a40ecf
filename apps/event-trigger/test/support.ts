import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { configMaps, functions, namespaces, tenants } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { findCondition } from '@isomer/k8s-conditions';
import { parseSettings, Registry, silentLogger } from '@isomer/service';
import { finishing, ManualClock } from '@isomer/service/testing';
import { openStore, StoreError } from '@isomer/statestore';
import { eventTriggerSettings, start } from '../src/index.ts';

/** It can also leap, without running the timers in between. */
class Clock extends ManualClock {
  leapt = 0;
  now() {
    return super.now() + this.leapt;
  }
}

/** One process's connection to a store. It breaks for good after `stepsLeft` halves of operations: request, and reply. */
export function connection(store) {
  const link = { stepsLeft: Number.POSITIVE_INFINITY, queues: undefined };
  const step = () => {
    if (link.stepsLeft-- <= 0) throw new StoreError('STORE_UNAVAILABLE', 'The database is away.');
  };
  link.queues = new Proxy(store.queues, {
    get(queues, name) {
      if (name === 'watch') return (listener) => queues.watch(listener);
      return async (...args) => {
        step();
        const result = await queues[name](...args);
        step();
        return result;
      };
    },
  });
  return link;
}

/** `answer` returns a status, or [status, headers, body]. Without a call id, an answer is the router's own. */
async function startRouter() {
  const router = { calls: [], answer: (_call) => 204 };
  const server = createServer(async (request, response) => {
    const call = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    router.calls.push(call);
    const [status, headers = { 'x-isomer-call-id': 'c1' }, body = 'why'] = [await router.answer(call)].flat();
    response.writeHead(status, headers).end(status === 204 ? undefined : body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return Object.assign(router, { url: `http://127.0.0.1:${server.address().port}`, close });
}

/** An API server, a store and a router, with function `shop/pay`. ConfigMaps stand in for pods. */
export async function createWorld(limits = {}) {
  const [clock, log] = [new Clock(), silentLogger];
  const directory = mkdtempSync(join(tmpdir(), 'isomer-events-'));
  const api = await startEmbeddedApi({
    directory,
    log,
    limits,
    clock: { now: () => clock.now(), after: () => () => {} },
  });
  const newClient = () => createClient({ server: api.url, ca: api.ca, token: api.token });
  const client = newClient();
  const store = openStore({ driver: 'memory', clock, sweepMs: 0 });
  const router = await startRouter();
  const replicas = new Set();
  const cluster = { home: 'default', openClient: async () => newClient(), kinds: new Map([['pod', configMaps]]) };

  const until = (check, stepMs = 250) => clock.advanceUntil(check, stepMs);

  const world = {
    ...{ clock, client, store, router, until, cluster },
    pass(ms, stepMs = 250) {
      const end = clock.now() + ms;
      return until(() => expect(clock.now()).toBeGreaterThanOrEqual(end), stepMs);
    },
    async replica(variables = {}, more = {}) {
      const settings = parseSettings(eventTriggerSettings, { ROUTER_INTERNAL_URL: router.url, ...variables });
      const [registry, link] = [new Registry(), connection(store)];
      const masters = { current: 'm'.repeat(32) };
      const service = await start({ client, store: link, masters, settings, log, registry, clock, ...more });
      const replica = {
        link,
        metrics: () => registry.metrics(),
        async stop() {
          if (replicas.delete(replica)) await finishing(service.stop(), until);
        },
      };
      replicas.add(replica);
      return replica;
    },
    createFunction: (name, namespace = 'shop') =>
      client.create(functions, {
        metadata: { name, namespace },
        spec: { environment: { name: 'node', namespace }, package: {}, InvokeStrategy: {} },
      }),
    async onboard() {
      await client.create(tenants, { metadata: { name: 'shop' }, spec: { namespace: 'shop' } });
      const admitted = { type: 'Admitted', status: 'True', reason: 'Test', message: '' };
      const conditions = [{ ...admitted, lastTransitionTime: '2026-01-01T00:00:00Z' }];
      await client.patchStatus(tenants, { name: 'shop' }, { status: { conditions } });
    },
    /** Waits for a condition of the trigger as it is now, and gives its status. */
    shows: (resource, name, expected, stepMs = 250) =>
      until(async () => {
        const { metadata, status } = await client.get(resource, { namespace: 'shop', name });
        const condition = findCondition(status?.conditions, expected.type ?? 'Ready');
        expect(condition).toMatchObject({ ...expected, observedGeneration: metadata.generation });
        return status;
      }, stepMs),
    async close() {
      router.close();
      await Promise.all([...replicas].map((replica) => replica.stop()));
      await Promise.all([store.close(), client.close()]);
      await api.close();
      rmSync(directory, { recursive: true });
    },
  };
  await client.create(namespaces, { metadata: { name: 'shop' } });
  await world.createFunction('pay');
  return world;
}
