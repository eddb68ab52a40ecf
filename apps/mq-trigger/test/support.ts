import { buffer } from 'node:stream/consumers';
import { messageQueueTriggers } from '@isomer/api';
import { createNodeVerifier, keysFromMasters } from '@isomer/hmac-auth';
import { findCondition } from '@isomer/k8s-conditions';
import { egressQueue } from '@isomer/protocol/async-calls';
import { parseSettings } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { StoreError } from '@isomer/statestore';
import { Cursors, Topics } from '@isomer/topics';
import { LeapingClock, MASTERS, startWorld } from '../../../e2e/support/world.ts';
import { mqTriggerSettings, start } from '../src/index.ts';

export const QUEUE = egressQueue('statestore');
export const textOf = (bytes) => Buffer.from(bytes).toString();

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
function fakeRouter(clock) {
  const verify = createNodeVerifier({ keys: keysFromMasters(MASTERS, 'router-internal'), now: () => clock.now() });
  const router = { calls: [], answer: (_call, _response) => 204, bodies: () => router.calls.map(({ text }) => text) };
  async function route(request, response) {
    const verified = await verify(request);
    if (!verified.ok) return void response.writeHead(verified.status).end();
    const bytes = await buffer(verified.body.stream());
    await verified.body.dispose();
    const call = { url: request.url, headers: request.headers, bytes, text: textOf(bytes) };
    router.calls.push(call);
    const [status, body, headers] = [await router.answer(call, response)].flat();
    if (status) response.writeHead(status, headers ?? { 'x-isomer-call-id': 'c1', 'content-type': 'text/x' }).end(body);
  }
  return { router, route };
}

/** An API server, a store and a router, with function `shop/pay`. Time passes only in `until` and `pass`. */
export async function createWorld() {
  const clock = new LeapingClock();
  const until = (check, stepMs = 500) =>
    eventually(async () => {
      try {
        return await check();
      } catch (error) {
        await clock.advance(stepMs);
        throw error;
      }
    });
  const { router, route } = fakeRouter(clock);
  const base = await startWorld({ clock, until, route });
  const { client, store } = base;
  const topics = new Topics(store);
  const ref = (name) => ({ namespace: 'shop', name });

  const world = {
    ...{ ...base, router, topics, cursors: new Cursors(store.kv) },
    async replica(variables = {}, { key = MASTERS, link = connection(store), deps = {} } = {}) {
      const settings = parseSettings(mqTriggerSettings, { ROUTER_INTERNAL_URL: base.routerUrl, ...variables });
      const own = { store: link.store, masters: key, settings, ...deps };
      return { link, ...(await base.addReplica((given) => start({ ...given, ...own }))) };
    },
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
  };
  await world.createFunction('pay');
  return world;
}
