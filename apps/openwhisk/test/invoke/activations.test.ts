import { mintCallId } from '@isomer/protocol/call-id';
import { eventually } from '@isomer/service/testing';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { resourceName } from '../../src/entities/names.ts';
import { annotationsOf, createWorld, routerFailure } from './support.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterEach(() => world.reset());
afterAll(() => world.close());

const line = (text, stream = 'stdout') => ({ time: '2026-01-01T00:00:00.000Z', stream, text });
const ids = async (space, query = '') =>
  (await space.get(`activations?${query}`)).body.map(({ activationId }) => activationId);

async function invoke(space, name, payload) {
  await world.clock.advance(10);
  return (await space.post(`actions/${name}?blocking=true`, payload)).body.activationId;
}

/** A call as the history has it. */
async function directCall(space, name, more = {}) {
  await world.clock.advance(10);
  const [id, startedAt] = [mintCallId(world.clock.now()), new Date(world.clock.now()).toISOString()];
  const call = { id, startedAt, function: resourceName(name), version: 'v', trigger: 'http', triggerName: 'shop' };
  space.history.push({ ...call, waitMs: 1, runMs: 4.6, status: 200, outcome: 'succeeded', ...more });
  return id.replaceAll('-', '');
}

test('a list merges our records with direct calls, and takes every parameter', async () => {
  const space = await world.space();
  await space.add('package', 'p');
  for (const name of ['a', 'p/a']) await space.action(name, () => ({}));
  const first = await invoke(space, 'a');
  const second = await directCall(space, 'p/a');
  const middle = world.clock.now();
  const third = await invoke(space, 'p/a');
  for (const more of [{ trigger: 'openwhisk' }, { version: '' }, { outcome: 'running' }, { function: 'native' }]) {
    expect((await space.get(`activations/${await directCall(space, 'a', more)}`)).status).toBe(404);
  }
  const fourth = await directCall(space, 'a');
  const cases = {
    '': [fourth, third, second, first],
    'limit=0&since=0&upto=0&name=': [fourth, third, second, first],
    'limit=1': [fourth],
    'skip=1&limit=2': [third, second],
    'name=a': [fourth, first],
    'name=p/a': [third, second],
    [`since=${middle}`]: [fourth, third, second],
    [`upto=${middle}`]: [second, first],
    [`upto=${middle - 10}`]: [first],
    'since=9999999999999999999': [],
  };
  for (const [query, expected] of Object.entries(cases)) {
    expect([query, await ids(space, query)]).toEqual([query, expected]);
  }
  expect((await space.get('activations?count=true&skip=1')).body).toEqual({ activations: 3 });
  const [item] = (await space.get('activations?skip=1')).body;
  expect([item.statusCode, item.response, item.logs]).toEqual([0, undefined, undefined]);
  expect((await space.get('activations?skip=1&docs=true')).body[0]).toEqual(await space.record(third));
  // More than may be under way at once, so each must give its place back.
  for (let n = 0; n < 10; n++) expect(await ids(space, 'docs=true')).toEqual(cases['']);
  expect(await ids(space, 'docs=true&name=none')).toEqual([]);
  expect((await space.get(`activations/${third}/result`)).body).toMatchObject({ status: 'success', result: {} });
  for (const bad of ['?limit=201', '?skip=-1', '?since=x', '?name=a/b/c', '?count=true&docs=true', '/nope']) {
    expect([bad, (await space.get(`activations${bad}`)).status]).toEqual([bad, 400]);
  }
});

test('the logs of a direct or a crashed call come from the history or the executor', async () => {
  const space = await world.space();
  await space.action('a', () => routerFailure(500, 'function_error'));
  const fine = await directCall(space, 'a');
  const failed = await directCall(space, 'a', { status: 502, outcome: 'failed' });
  const crashed = await invoke(space, 'a');
  space.liveLines[space.history[0].id] = [line('live')];
  space.keptLines[space.history[1].id] = [line('kept', 'stderr')];
  space.liveLines[space.calls[0].callId] = [line('x'.repeat(300_000)), line('killed', 'platform')];
  const logs = async (id) => (await space.get(`activations/${id}/logs`)).body.logs;
  expect(await logs(fine)).toEqual(['2026-01-01T00:00:00.000Z       stdout: live']);
  expect(await logs(failed)).toEqual(['2026-01-01T00:00:00.000Z       stderr: kept']);
  expect(await logs(crashed)).toEqual(['2026-01-01T00:00:00.000Z       stderr: killed']);
  const record = await space.record(failed);
  expect([record.response.status, record.duration]).toEqual(['application error', 5]);
  expect(annotationsOf(record).calledBy).toBe('http/shop');
});

test('another namespace sees nothing', async () => {
  const [space, other] = [await world.space(), await world.space()];
  for (const each of [space, other]) await each.action('a', () => ({}));
  for (const id of [await invoke(space, 'a'), await directCall(space, 'a')]) {
    for (const part of ['', '/logs', '/result']) expect((await other.get(`activations/${id}${part}`)).status).toBe(404);
  }
  expect(await ids(other)).toEqual([]);
});

test('without the history, our own records are still listed', async () => {
  const space = await world.space();
  await space.action('a', () => ({}));
  const [own, direct] = [await invoke(space, 'a'), await directCall(space, 'a')];
  const seen = async () => [
    await ids(space),
    (await space.get('activations')).headers.get('x-isomer-history'),
    (await space.get(`activations/${direct}`)).status,
  ];
  space.isHistoryDown = true;
  expect(await seen()).toEqual([[own], 'unavailable', 503]);
  space.replica = await world.replica({ BILLING_URL: '' });
  expect(await seen()).toEqual([[own], 'off', 404]);
});

test.each([
  [{ OPENWHISK_MAX_ACTIVATIONS: '4' }, 0],
  [{ OPENWHISK_MAX_ACTIVATIONS_MIB: '4' }, 1_000_000],
])('past a bound the oldest records go: %j', async (variables, size) => {
  const space = await world.space(variables);
  await space.action('a', () => ({ text: 'x'.repeat(size) }));
  const made = [];
  while (made.length < 6) made.unshift(await invoke(space, 'a'));
  await eventually(async () => expect(await ids(space)).toEqual(made.slice(0, 4)));
  expect((await world.store.namespaces.usage(space.namespace)).keys).toBe(8);
});

test('records expire', async () => {
  const space = await world.space();
  await space.action('a', () => ({}));
  const id = await invoke(space, 'a');
  await space.replica.stop();
  await world.clock.advance(7 * 86_400_000 - 1);
  space.replica = await world.replica();
  expect(await ids(space)).toEqual([id]);
  await world.clock.advance(1);
  expect([await ids(space), (await space.get(`activations/${id}`)).status]).toEqual([[], 404]);
});
