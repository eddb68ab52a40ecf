import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { functions, messageQueueTriggers, namespaces } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { createNodeVerifier, keysFromMasters } from '@isomer/hmac-auth';
import { findCondition } from '@isomer/k8s-conditions';
import { egressQueue } from '@isomer/protocol/async-calls';
import { parseSettings, Registry, silentLogger } from '@isomer/service';
import { eventually, finishing, ManualClock } from '@isomer/service/testing';
import { openStore, StoreError } from '@isomer/statestore';
import { Cursors, Topics } from '@isomer/topics';
import { mqTriggerSettings, start } from '../src/index.ts';

export const QUEUE = egressQueue('statestore');
export const textOf = (bytes) => Buffer.from(bytes).toString();

/** It can also leap, without running the timers in between. */
class Clock extends ManualClock {
  leapt = 0;
  now() {
    return super.now() + this.leapt;
  }
}

/** One process's connection to a store. While `lostReplies` lasts, writes to keys and logs land but seem to fail. */
export function connection(store) {
  const link = { isDown: false, lostReplies: 0, isDeaf: false, store: undefined };
  const failure = () => new StoreError('STORE_UNAVAILABLE', 'The database is away.');
  const through = (part) =>
    new Proxy(part, {
      get(_, name) {
        if (name === 'watch') return (listener) => part.watch((hint) => link.isDown || link.isDeaf || listener(hint));
        return async (...args) => {
          if (link.isDown) throw failure();
          const result = await part[name](...args);
          if (!['set', 'append'].includes(name) || link.lostReplies === 0) return result;
          link.lostReplies--;
          throw failure();
        };
      },
    });
  link.store = { kv: through(store.kv), log: through(store.log), queues: through(store.queues) };
  return link;
}

/** Checks signatures and gives call ids as the real one does. `answer` returns a status, or [status, body, headers]. */
async function startRouter(masters, clock) {
  const verify = createNodeVerifier({ keys: keysFromMasters(masters, 'router-internal'), now: () => clock.now() });
  const router = { calls: [], answer: (_call, _response) => 204, bodies: () => router.calls.map(({ text }) => text) };
  const server = createServer(async (request, response) => {
    const verified = await verify(request);
    if (!verified.ok) return void response.writeHead(verified.status).end();
    const bytes = await buffer(verified.body.stream());
    await verified.body.dispose();
    const call = { url: request.url, headers: request.headers, bytes, text: textOf(bytes) };
    router.calls.push(call);
    const [status, body, headers] = [await router.answer(call, response)].flat();
    if (status) response.writeHead(status, headers ?? { 'x-isomer-call-id': 'c1', 'content-type': 'text/x' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return Object.assign(router, { url: `http://127.0.0.1:${server.address().port}`, close });
}

/** An API server, a store and a router, with function `shop/pay`. Time passes only in `until` and `pass`. */
export async function createWorld() {
  const [clock, log, masters] = [new Clock(), silentLogger, { current: 'm'.repeat(32) }];
  const directory = mkdtempSync(join(tmpdir(), 'isomer-mq-'));
  const api = await startEmbeddedApi({ directory, log, clock: { now: () => clock.now(), after: () => () => {} } });
  const client = createClient({ server: api.url, ca: api.ca, token: api.token });
  const store = openStore({ driver: 'memory', clock, sweepMs: 0 });
  const router = await startRouter(masters, clock);
  const topics = new Topics(store);
  const replicas = new Set();
  const ref = (name) => ({ namespace: 'shop', name });

  const until = (check, stepMs = 500) =>
    eventually(async () => {
      try {
        return await check();
      } catch (error) {
        await clock.advance(stepMs);
        throw error;
      }
    });

  const world = {
    ...{ clock, client, store, router, topics, until, cursors: new Cursors(store.kv) },
    async replica(variables = {}, { key = masters, link = connection(store), deps = {} } = {}) {
      const settings = parseSettings(mqTriggerSettings, { ROUTER_INTERNAL_URL: router.url, ...variables });
      const registry = new Registry();
      const service = await start({ client, store: link.store, masters: key, settings, log, registry, clock, ...deps });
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
    trigger: (spec = {}, name = 'billing') =>
      client.create(messageQueueTriggers, {
        metadata: ref(name),
        spec: { messageQueueType: 'statestore', topic: 'orders', functionref: { type: 'name', name: 'pay' }, ...spec },
      }),
    edit: (spec, name = 'billing') => client.patch(messageQueueTriggers, ref(name), { spec }),
    remove: (name = 'billing') => client.delete(messageQueueTriggers, ref(name)),
    /** Waits for a condition of the trigger as it is now. */
    shows: (expected, name = 'billing') =>
      until(async () => {
        const { metadata, status } = await client.get(messageQueueTriggers, ref(name));
        const condition = findCondition(status?.conditions, expected.type ?? 'Ready');
        expect(condition).toMatchObject({ ...expected, observedGeneration: metadata.generation });
      }),
    async publish(texts, topic = 'orders') {
      for (const text of texts) await topics.publish('shop', topic, { payload: Buffer.from(text) });
    },
    held: async (topic) => (await topics.peek('shop', topic, 100)).events.map(({ payload }) => textOf(payload)),
    called: (texts) => until(() => expect(router.bodies()).toEqual([...texts])),
    deadLetters: () => store.queues.deadLetters({ queue: QUEUE }),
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
