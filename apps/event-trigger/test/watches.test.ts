import { configMaps, watchTriggers } from '@isomer/api';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { startTracing } from '../../../e2e/support/tracing.ts';
import { knownAfter, MAX_KNOWN } from '../src/watches/changes.ts';
import { MAX_STORED } from '../src/watches/recorder.ts';
import { createWorld } from './support.ts';

let world;
beforeEach(async () => {
  world = await createWorld({ historyChanges: 8 });
});
afterEach(() => world.close());

const ref = (name) => ({ namespace: 'shop', name });
const lead = () => world.replica({}, { cluster: world.cluster });
const create = (name = 'pods', spec = {}) =>
  world.client.create(watchTriggers, {
    metadata: ref(name),
    spec: { namespace: 'shop', type: 'Pod', functionref: { type: 'name', name: 'pay' }, ...spec },
  });
const add = (name, labels = {}, namespace = 'shop') =>
  world.client.create(configMaps, { metadata: { name, namespace, labels } });
const edit = (name, value) => world.client.patch(configMaps, ref(name), { data: { value } });
const remove = (name) => world.client.delete(configMaps, ref(name));
const shows = (expected) => world.shows(watchTriggers, 'pods', expected);

function heard(trigger = 'pods') {
  const calls = world.router.calls.filter(({ headers }) => headers['x-isomer-trigger'] === `watch/${trigger}`);
  return calls.map(({ headers, body }) => {
    const { metadata, data } = JSON.parse(body);
    return [headers['x-kubernetes-event-type'], metadata.name, data?.value].filter(Boolean).join(' ');
  });
}
const hears = (expected, trigger) => world.until(() => expect(heard(trigger)).toEqual(expected));

test("only the namespace's objects with the labels arrive, in Fission's form", async () => {
  const old = await add('old', { app: 'shop' });
  await Promise.all([add('plain'), lead(), create('pods', { labelselector: { app: 'shop' } })]);
  await shows({ status: 'True', reason: 'Subscribed' });
  await add('foreign', { app: 'shop' }, 'default');
  await add('other', { app: 'bank' });
  await add('new', { app: 'shop' });
  await edit('new', '1');
  await remove('new');
  const expected = ['ADDED old', 'ADDED new', 'MODIFIED new 1', 'DELETED new 1'];
  await hears(expected);
  const [{ method, url, headers, body }] = world.router.calls;
  expect([method, url, JSON.parse(body)]).toEqual(['POST', '/fission-function/shop/pay', old]);
  expect(body).toBe(`${JSON.stringify(JSON.parse(body), null, 4)}\n`);
  expect(headers).toMatchObject({
    'content-type': 'application/json',
    'x-kubernetes-object-type': 'ConfigMap',
    'ce-id': `${old.metadata.uid}/${old.metadata.resourceVersion}/ADDED`,
    'ce-subject': 'old',
  });
  await world.client.patch(watchTriggers, ref('pods'), { spec: { labelselector: { app: 'bank' } } });
  await hears([...expected, 'ADDED other']);
});

test('each attempt at a change begins a trace, which the router is told of', async () => {
  await using tracing = await startTracing('event-trigger');
  world.router.answer = () => (world.router.calls.length === 1 ? 500 : 204);
  await Promise.all([add('old'), world.replica({}, { cluster: world.cluster, tracer: tracing.tracer }), create()]);
  await world.until(() =>
    expect(tracing.spans).toMatchObject([
      { name: 'watch pods', parentId: '', attributes: { 'isomer.attempt': 1, 'error.type': '500' } },
      { name: 'watch pods', parentId: '', attributes: { 'isomer.attempt': 2 }, hasFailed: false },
    ]),
  );
  expect(world.router.calls.map(({ headers }) => headers.traceparent)).toEqual(
    tracing.spans.map(({ traceId, spanId }) => `00-${traceId}-${spanId}-01`),
  );
});

test('a change waits for the alias that its trigger names, and an edit of that replays nothing', async () => {
  const urls = () => world.router.calls.map(({ url }) => url);
  world.router.answer = () => [404, { 'x-fission-route-miss': '1' }];
  await Promise.all([
    add('old'),
    lead(),
    create('pods', { functionref: { type: 'name', name: 'pay', alias: 'live' } }),
  ]);
  await shows({ type: 'Delivered', reason: 'FunctionNotFound', message: expect.stringContaining('"pay:live"') });
  world.router.answer = () => 204;
  await shows({ type: 'Delivered', reason: 'Succeeded' });
  expect(new Set(urls())).toEqual(new Set(['/fission-function/shop/pay:live']));

  world.router.calls.length = 0;
  await world.client.patch(watchTriggers, ref('pods'), { spec: { functionref: { alias: null, version: 'pay-v2' } } });
  await shows({ status: 'True', reason: 'Subscribed' });
  await add('new');
  await hears(['ADDED new']);
  expect(urls()).toEqual(['/fission-function/shop/pay:pay-v2']);
});

test('a restart goes on where it was, and after a 410 only what changed is sent', async () => {
  for (const name of ['edited', 'gone', 'remade', 'same']) await add(name);
  await create();
  const first = await lead();
  await hears(['ADDED edited', 'ADDED gone', 'ADDED remade', 'ADDED same']);
  await first.stop();
  world.router.calls.length = 0;
  for (const value of '12') await edit('edited', value);
  const second = await lead();
  await hears(['MODIFIED edited 1', 'MODIFIED edited 2']);
  await second.stop();

  world.router.calls.length = 0;
  for (const value of '3456789') await edit('edited', value);
  for (const name of ['gone', 'remade']) await remove(name);
  await add('remade');
  const third = await lead();
  const expected = ['DELETED gone', 'DELETED remade', 'MODIFIED edited 9', 'ADDED remade'];
  await hears(expected);
  await remove('same');
  await hears([...expected, 'DELETED same']);
  expect(await third.metrics()).toContain('isomer_event_relists_total 1');
});

test('a bookmark keeps a quiet watch from losing its place', async () => {
  const bookmark = Promise.withResolvers();
  async function openClient() {
    const client = await world.cluster.openClient();
    jest.spyOn(client, 'watch').mockImplementationOnce(async function* () {
      yield { type: 'BOOKMARK', object: await bookmark.promise };
    });
    return client;
  }
  await Promise.all([create('pods', { labelselector: { app: 'shop' } }), add('busy')]);
  const replica = await world.replica({}, { cluster: { ...world.cluster, openClient } });
  await shows({ status: 'True' });
  for (const value of '123456789') await edit('busy', value);
  bookmark.resolve(await edit('busy', 'last'));
  await add('new', { app: 'shop' });
  await hears(['ADDED new']);
  expect(await replica.metrics()).toContain('isomer_event_relists_total 0');
});

test('order holds through retries and a change of leader, and a slow function holds up no other trigger', async () => {
  const { router } = world;
  await world.createFunction('slow');
  await Promise.all([create(), create('stuck', { functionref: { type: 'name', name: 'slow' } }), add('a')]);
  const statuses = [500, [503, {}], 204, 400];
  const hang = () => new Promise(() => {});
  router.answer = ({ url }) => (url.endsWith('slow') ? hang() : (statuses.shift() ?? 204));
  const first = await lead();
  await shows({ status: 'True' });
  await Promise.all([lead(), hears(['ADDED a'], 'stuck')]);
  for (const value of '12') await edit('a', value);
  await hears(['ADDED a', 'ADDED a', 'ADDED a', 'MODIFIED a 1', 'MODIFIED a 2']);
  expect(await world.store.queues.deadLetters({ queue: 'watch' })).toMatchObject([
    { lane: 'pods', reason: 'http_4xx' },
  ]);
  expect(heard('stuck')).toEqual(['ADDED a']);

  router.answer = () => 204;
  first.link.stepsLeft = 0;
  await first.stop();
  await hears(['ADDED a', 'ADDED a', 'MODIFIED a 1', 'MODIFIED a 2'], 'stuck');
});

test('a full backlog stops the reading, says so, and loses nothing', async () => {
  const { queues } = world.store;
  const lane = { queue: 'watch', namespace: 'shop', lane: 'pods' };
  for (const _ of [1, 2, 3, 4]) await queues.enqueue({ ...lane, body: Buffer.alloc(MAX_STORED.bytes / 4) });
  await Promise.all([create(), add('a'), lead()]);
  await shows({ status: 'False', reason: 'BacklogFull' });
  await world.until(async () => expect(await queues.deadLetters(lane)).toHaveLength(4));
  expect(heard()).toEqual([]);
  await queues.purge(lane);
  await hears(['ADDED a']);
  await shows({ status: 'True' });

  const many = Array.from({ length: MAX_KNOWN + 1 }, (_, n) => ({
    type: 'ADDED',
    object: { metadata: { uid: `u${n}` } },
  }));
  expect(Object.keys(knownAfter({}, many))).toHaveLength(MAX_KNOWN);
});

test.each([
  ['standalone', () => undefined],
  ['a server without pods', () => ({ ...world.cluster, kinds: undefined })],
])('in %s, the status says that it needs a cluster', async (_, cluster) => {
  await Promise.all([create(), world.replica({}, { cluster: cluster() })]);
  await shows({ status: 'False', reason: 'NeedsCluster' });
});

test("a workflow's input says what became of the object, and each change has its own key", async () => {
  world.router.answer = () => 202;
  const object = await add('one');
  await Promise.all([lead(), create('pods', { functionref: { type: 'workflow', name: 'audit' } })]);
  const inputs = () => world.router.calls.map(({ body }) => JSON.parse(body));
  await world.until(() => expect(inputs()).toEqual([{ type: 'ADDED', object }]));
  await remove('one');
  await world.until(() => expect(inputs()).toMatchObject([{}, { type: 'DELETED' }]));
  expect(new Set(world.router.calls.map(({ headers }) => headers['idempotency-key'])).size).toBe(2);
});
