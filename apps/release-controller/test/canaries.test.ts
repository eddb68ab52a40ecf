// The reconciler keeps nothing in memory, so each look here is also that of a controller that has just started.
import { createServer } from 'node:http';
import { canaryConfigs, endpointSlices, functionAliases, httpTriggers } from '@isomer/api';
import { Tenancy } from '@isomer/controller';
import { findCondition } from '@isomer/k8s-conditions';
import { silentLogger as log, systemClock } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import * as fc from 'fast-check';
import { withCounts } from '../src/canaries/judge.ts';
import { reconcileCanary } from '../src/canaries/reconciler.ts';
import { createCatalog } from '../src/catalog.ts';
import { countsFrom, pendingCallsFrom, routersIn } from '../src/routers.ts';
import { addFunction, openApi } from './support.ts';

const STEP_MS = 60_000;
const stack = new AsyncDisposableStack();
const term = new AbortController();
let client;
let catalog;
let count = 0;

beforeAll(async () => {
  client = await openApi(stack);
  stack.defer(() => term.abort());
  const tenancy = new Tenancy({ client, log, settings: { FISSION_RESOURCE_NAMESPACES: [] } });
  catalog = createCatalog(client, tenancy, { log, clock: systemClock });
  await catalog.start(term.signal);
  await Promise.all([addFunction(client, 'shop', 3), addFunction(client, 'blue'), addFunction(client, 'green')]);
});
afterAll(() => stack.disposeAsync());

class Rollout {
  clock = new ManualClock();
  routers = ['a', 'b'].map((epoch) => ({ epoch, targets: {} }));
  problem;

  static async of(form, changes = {}, annotations = {}) {
    const name = `c${++count}`;
    const [oldfunction, newfunction] = form === 'alias' ? ['shop-v1', 'shop-v2'] : ['blue', 'green'];
    const functionref =
      form === 'alias'
        ? { type: 'name', name: 'shop', alias: name }
        : form === 'workflow'
          ? { type: 'workflow', name: 'blue' }
          : { type: 'function-weights', name: '', functionweights: { blue: 100, green: 0 } };
    const metadata = { name };
    await client.create(functionAliases, { metadata, spec: { functionName: 'shop', version: 'shop-v1' } });
    await client.create(httpTriggers, { metadata, spec: { relativeurl: '/a', methods: ['GET'], functionref } });
    const spec = { trigger: name, oldfunction, newfunction, weightincrement: 30, duration: '1m', failurethreshold: 10 };
    return Object.assign(new Rollout(), { form, newfunction }).add(name, { ...spec, ...changes }, annotations);
  }

  async add(name, spec, annotations) {
    await client.create(canaryConfigs, { metadata: { name, annotations }, spec });
    await eventually(() => expect(catalog.canaries.get(`default/${name}`)).toBeDefined());
    return Object.assign(this, { name, spec });
  }

  serve(calls, errors = 0, router = 0) {
    const { targets } = this.routers[router];
    const before = targets[this.newfunction] ?? { calls: 0, errors: 0 };
    targets[this.newfunction] = { calls: before.calls + calls, errors: before.errors + errors };
  }

  async look(afterMs = 0, through = client) {
    await this.clock.advance(afterMs);
    const readCounts = async () => ({ routers: this.routers, problem: this.problem });
    const context = { client: through, catalog, clock: this.clock, log, readCounts };
    await reconcileCanary(context, `default/${this.name}`, term.signal);
    const { status } = await client.get(canaryConfigs, this);
    const { reason, message } = findCondition(status.conditions, 'Progressing');
    return { ...status.progress, status: status.status, reason, message, share: await this.share() };
  }

  /** What the routers would give the new side. */
  async share() {
    const ref = { name: this.spec.trigger };
    if (this.form !== 'alias') return (await client.get(httpTriggers, ref))?.spec.functionref.functionweights?.green;
    const { version, weight = 100 } = (await client.get(functionAliases, ref))?.spec ?? {};
    return version === this.newfunction ? weight : 100 - weight;
  }
}

describe.each(['weights', 'alias'])('by %s', (form) => {
  test('a good version takes over, one step in each window, however late the controller looks', async () => {
    const rollout = await Rollout.of(form);
    rollout.serve(500, 500);
    expect(await rollout.look()).toMatchObject({ status: 'pending', step: 1, share: 30, calls: 0 });
    rollout.serve(10, 1, 0);
    rollout.serve(10, 1, 1);
    expect(await rollout.look(STEP_MS - 1)).toMatchObject({ share: 30, weight: 30, calls: 20, failures: 2 });
    expect(await rollout.look(1)).toMatchObject({ step: 2, share: 60, calls: 0 });
    rollout.serve(99);
    expect(await rollout.look(10 * STEP_MS)).toMatchObject({ step: 3, share: 90 });
    rollout.serve(20);
    expect(await rollout.look()).toMatchObject({ step: 3, share: 90 });
    expect(await rollout.look(STEP_MS)).toMatchObject({ status: 'succeeded', reason: 'Succeeded', share: 100 });
    if (form === 'alias') {
      expect((await client.get(functionAliases, rollout)).spec).toEqual({ functionName: 'shop', version: 'shop-v2' });
    }
  });

  test('a plain failure is rolled back inside the window, even with a router missing', async () => {
    const rollout = await Rollout.of(form);
    await rollout.look();
    rollout.serve(4, 4);
    expect(await rollout.look(1000)).toMatchObject({ status: 'pending', share: 30 });
    rollout.serve(1, 1, 1);
    rollout.problem = 'One is away.';
    const message = expect.stringContaining('At 30%, 5 of 5 calls');
    expect(await rollout.look(1000)).toMatchObject({ status: 'failed', share: 0, message });
  });

  test.each([1, 2, 3])('a controller that dies before write %i of each step repeats and skips none', async (fatal) => {
    const rollout = await Rollout.of(form);
    const shares = [];
    while (shares.length < 4) {
      let writes = 0;
      const dying = new Proxy(client, {
        get:
          (_, method) =>
          (...args) =>
            method.startsWith('patch') && ++writes === fatal
              ? Promise.reject(new Error('killed'))
              : client[method](...args),
      });
      rollout.serve(20);
      await expect(rollout.look(STEP_MS, dying)).rejects.toThrow('killed');
      shares.push((await rollout.look()).share);
    }
    expect([shares, (await rollout.look()).status]).toEqual([[30, 60, 90, 100], 'succeeded']);
  });

  test("a user's own change of the traffic ends it, and stands", async () => {
    const rollout = await Rollout.of(form);
    await rollout.look();
    const functionref = { functionweights: { blue: 95, green: 5 } };
    if (form === 'alias') await client.patch(functionAliases, rollout, { spec: { weight: 95 } });
    else await client.patch(httpTriggers, rollout, { spec: { functionref } });
    rollout.serve(20);
    expect(await rollout.look(STEP_MS)).toMatchObject({ status: 'aborted', share: 5, weight: 5 });
  });
});

test('a share of failures just above the threshold is rolled back at the end of the window', async () => {
  const rollout = await Rollout.of('weights');
  await rollout.look();
  rollout.serve(100, 11);
  expect(await rollout.look(1000)).toMatchObject({ status: 'pending' });
  expect(await rollout.look(STEP_MS)).toMatchObject({ status: 'failed', share: 0, calls: 100, failures: 11 });
});

test('a step waits for its sample, and without one the canary is rolled back', async () => {
  const rollout = await Rollout.of('alias', {}, { 'isomer.dev/min-calls': '5', 'isomer.dev/max-wait': '10m' });
  await rollout.look();
  rollout.serve(4);
  expect(await rollout.look(STEP_MS)).toMatchObject({ share: 30, message: expect.stringContaining('has had 5') });
  rollout.serve(1);
  expect(await rollout.look(1)).toMatchObject({ share: 60 });
  expect(await rollout.look(11 * STEP_MS - 1)).toMatchObject({ share: 60 });
  expect(await rollout.look(1)).toMatchObject({
    status: 'failed',
    share: 0,
    message: expect.stringContaining('only 0 of the 5'),
  });
});

test("nothing moves forward without every router's counts", async () => {
  const rollout = Object.assign(await Rollout.of('weights', { weightincrement: 100 }), { problem: 'One is away.' });
  expect(await rollout.look()).toMatchObject({ reason: 'CountsUnavailable', share: 0 });
  rollout.problem = undefined;
  expect(await rollout.look()).toMatchObject({ status: 'pending', share: 100 });
  rollout.serve(50);
  rollout.problem = 'One is away.';
  expect(await rollout.look(STEP_MS)).toMatchObject({ status: 'pending', reason: 'CountsUnavailable' });
  rollout.problem = undefined;
  expect(await rollout.look()).toMatchObject({ status: 'succeeded' });
});

test('a second canary waits for the first, which an edit of its sides rolls back', async () => {
  const first = await Rollout.of('alias');
  await first.look();
  const second = await Object.assign(new Rollout(), first).add('second', first.spec);
  expect(await second.look()).toMatchObject({ reason: 'Queued', share: 30 });
  await client.patch(canaryConfigs, first, { spec: { newfunction: 'shop-v3' } });
  expect(await first.look()).toMatchObject({ status: 'aborted', share: 0 });
  await eventually(async () => expect(await second.look()).toMatchObject({ step: 1, share: 30 }));
});

test.each([
  ['weights', { duration: '1d' }, 'pending', 'InvalidSpec', 'spec.duration'],
  ['weights', { weightincrement: 0, failurethreshold: 101 }, 'pending', 'InvalidSpec', /increment.*threshold/],
  ['weights', { newfunction: 'blue' }, 'pending', 'InvalidSpec', 'must differ'],
  ['weights', { trigger: 'nowhere' }, 'pending', 'TriggerNotFound', '"nowhere"'],
  ['weights', { oldfunction: 'shop' }, 'pending', 'TriggerUnsuitable', 'weights for just'],
  ['workflow', {}, 'pending', 'TriggerUnsuitable', 'starts a workflow'],
  ['weights', { newfunction: 'absent' }, 'pending', 'FunctionNotFound', '"absent"'],
  ['alias', { newfunction: 'shop-v9' }, 'failed', 'Failed', 'no version "shop-v9"'],
  ['alias', { oldfunction: 'shop-v3' }, 'failed', 'Failed', 'stands for shop-v1'],
])('by %s, %j is %s (%s) and moves nothing', async (form, changes, status, reason, message) => {
  const found = await (await Rollout.of(form, changes)).look();
  expect(found).toMatchObject({ status, reason, message: expect.stringMatching(message) });
  expect([found.step, found.share ?? 0]).toEqual([undefined, 0]);
});

test('each call that a router has reported counts once, through restarts and absences', async () => {
  const router = fc.record({ calls: fc.nat(9), errors: fc.nat(9), restarts: fc.boolean(), answers: fc.boolean() });
  await fc.assert(
    fc.property(fc.array(fc.tuple(router, router, router), { maxLength: 20 }), (rounds) => {
      const routers = [0, 1, 2].map((at) => ({ epoch: `${at}`, calls: 0, errors: 0 }));
      const reported = new Map();
      let progress = { newfunction: 'constructor', calls: 0, failures: 0, routers: [] };
      for (const round of rounds) {
        const answers = round.flatMap(({ calls, errors, restarts, answers }, at) => {
          const last = restarts ? { epoch: `${routers[at].epoch}'`, calls: 0, errors: 0 } : routers[at];
          const now = { epoch: last.epoch, calls: last.calls + calls + errors, errors: last.errors + errors };
          routers[at] = now;
          if (!answers) return [];
          reported.set(now.epoch, now);
          return [{ epoch: now.epoch, targets: now.calls > 0 ? { constructor: now } : {} }];
        });
        progress = withCounts(progress, answers);
      }
      const total = (field) => [...reported.values()].reduce((sum, reading) => sum + reading[field], 0);
      expect([progress.calls, progress.failures]).toEqual([total('calls'), total('errors')]);
    }),
  );
});

test("every ready router of the Service is asked, and one's refusal is named", async () => {
  const read = countsFrom(routersIn(client, 'default'), { current: 'master' });
  expect(await read('default', 'a', term.signal)).toEqual({ routers: [], problem: 'No router is ready.' });
  for (const [name, status, ready] of [
    ['good', 200, true],
    ['locked', 401, true],
    ['unready', 200, false],
  ]) {
    const server = stack.use(
      createServer((_, reply) => reply.writeHead(status).end(JSON.stringify({ epoch: name, targets: {} }))),
    );
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    await client.create(endpointSlices, {
      metadata: { name, labels: { 'kubernetes.io/service-name': 'router-internal' } },
      addressType: 'IPv4',
      endpoints: [{ addresses: ['127.0.0.1'], conditions: { ready } }],
      ports: [{ port: server.address().port }],
    });
  }
  expect(await read('default', 'a', term.signal)).toEqual({
    routers: [{ epoch: 'good', targets: {} }],
    problem: expect.stringContaining('FISSION_INTERNAL_AUTH_SECRET'),
  });
});

test('any router may tell of queued calls, one without a store has none, and silence is no answer', async () => {
  const server = stack.use(
    createServer(({ url }, reply) => reply.writeHead(Number(url.slice(1, 4))).end('{"pending":true}')),
  );
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  const urlOf = (status) => `http://127.0.0.1:${server.address().port}/${status}`;
  const ask = (...statuses) => pendingCallsFrom(async () => statuses.map(urlOf))('default', 0, term.signal);
  expect([await ask(503, 200), await ask(501)]).toEqual([true, false]);
  await expect(ask(503)).rejects.toThrow('503');
  await expect(ask()).rejects.toThrow('No router');
});
