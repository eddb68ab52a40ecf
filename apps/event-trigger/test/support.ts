import { text } from 'node:stream/consumers';
import { configMaps, tenants } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { parseSettings } from '@isomer/service';
import { StoreError } from '@isomer/statestore';
import { LeapingClock, startWorld } from '../../../e2e/support/world.ts';
import { eventTriggerSettings, start } from '../src/index.ts';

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
function fakeRouter() {
  const router = { calls: [], answer: (_call) => 204 };
  async function route(request, response) {
    const call = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    router.calls.push(call);
    const [status, headers = { 'x-isomer-call-id': 'c1' }, body = 'why'] = [await router.answer(call)].flat();
    response.writeHead(status, headers).end(status === 204 ? undefined : body);
  }
  return { router, route };
}

/** An API server, a store and a router, with function `shop/pay`. ConfigMaps stand in for pods. */
export async function createWorld(limits = {}) {
  const clock = new LeapingClock();
  const until = (check, stepMs = 250) => clock.advanceUntil(check, stepMs);
  const { router, route } = fakeRouter();
  const base = await startWorld({ clock, until, route, limits });
  const { client } = base;
  const cluster = { home: 'default', openClient: async () => base.newClient(), kinds: new Map([['pod', configMaps]]) };

  const world = {
    ...{ ...base, router, cluster },
    pass(ms, stepMs = 250) {
      const end = clock.now() + ms;
      return until(() => expect(clock.now()).toBeGreaterThanOrEqual(end), stepMs);
    },
    async replica(variables = {}, more = {}) {
      const settings = parseSettings(eventTriggerSettings, { ROUTER_INTERNAL_URL: base.routerUrl, ...variables });
      const link = connection(base.store);
      return { link, ...(await base.addReplica((given) => start({ ...given, store: link, settings, ...more }))) };
    },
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
  };
  await world.createFunction('pay');
  return world;
}
