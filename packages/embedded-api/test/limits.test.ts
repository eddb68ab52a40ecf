import { eventually, ManualClock } from '@isomer/service/testing';
import { afterEach, expect, test } from '@jest/globals';
import { DEFAULT_LIMITS } from '../src/index.ts';
import { JSON_PATCH, MERGE } from './support/client.ts';
import { configMap, environment, NAMESPACES, namesOf, pathsIn, summaryOf } from './support/objects.ts';
import { Fixtures } from './support/server.ts';

const fixtures = new Fixtures();
const { configMaps, environments, events } = pathsIn('default');
const GONE = [{ type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } }];
afterEach(() => fixtures.dispose());

async function createAll(api, names, data?) {
  for (const name of names) await api.create(configMaps, configMap(name, {}, data));
}

test.each([{ historyChanges: 2 }, { historyBytes: 600 }])(
  'past %j, a watch and a next page get 410',
  async (limits) => {
    const { api } = await fixtures.server({ limits });
    await createAll(api, ['a', 'b']);
    const { resourceVersion, continue: token } = (await api.get(`${configMaps}?limit=1`)).metadata;
    await createAll(api, ['c', 'd', 'e']);
    expect(await (await api.watch(configMaps, { resourceVersion })).take()).toMatchObject(GONE);
    expect((await api.send('GET', `${configMaps}?continue=${token}`)).status).toBe(410);

    const quietKind = await api.watch(environments, { resourceVersion });
    await api.create(environments, environment('node'));
    expect(summaryOf(await quietKind.take(1))).toEqual(['ADDED node']);
  },
);

test('a resource version from the future is refused', async () => {
  const { api } = await fixtures.server();
  expect(await (await api.watch(configMaps, { resourceVersion: 1000 })).take()).toMatchObject(GONE);
  expect((await api.send('GET', `${configMaps}?resourceVersion=1000`)).status).toBe(504);
});

test.each([{ pageItems: 2 }, { pageBytes: 1 }])('with %j, a list without a limit is still whole', async (limits) => {
  const { api } = await fixtures.server({ limits });
  const names = ['a', 'b', 'c', 'd', 'e'];
  await createAll(api, names);
  expect(namesOf(await api.get(configMaps))).toEqual(names);
  expect((await api.get(`${configMaps}?limit=4`)).metadata.continue).toBeDefined();
  expect(summaryOf(await (await api.watch(configMaps)).take(5))).toEqual(names.map((name) => `ADDED ${name}`));
  await api.must('DELETE', configMaps);
  expect(namesOf(await api.get(configMaps))).toEqual([]);
});

test('a quiet watch gets bookmarks, and ends at the time limit', async () => {
  const clock = new ManualClock();
  const { api } = await fixtures.server({ clock });
  const [watch, plain] = [await api.watch(environments, { allowWatchBookmarks: true }), await api.watch(environments)];
  const { resourceVersion } = (await api.create(configMaps, configMap('other-kind'))).metadata;
  await clock.advance(DEFAULT_LIMITS.bookmarkMs);
  expect(await watch.take(1)).toMatchObject([{ type: 'BOOKMARK', object: { metadata: { resourceVersion } } }]);
  await clock.advance(DEFAULT_LIMITS.watchMs);
  expect(await plain.take()).toEqual([]);
});

test('close ends open watches cleanly', async () => {
  const { api, server } = await fixtures.server();
  const watch = await api.watch(configMaps, { allowWatchBookmarks: true });
  await server.close();
  expect(await watch.take()).toMatchObject([{ type: 'BOOKMARK' }]);
});

test('watches are counted, and one that hangs up frees its place', async () => {
  const { api } = await fixtures.server({ limits: { watches: 1 } });
  const first = await api.open('GET', `${configMaps}?watch=true`);
  expect(await api.send('GET', `${configMaps}?watch=true`)).toMatchObject({
    status: 429,
    headers: { 'retry-after': '1' },
  });
  first.body.on('error', () => {}).destroy();
  await eventually(() => api.watch(configMaps));
});

test('a watcher that stops reading is dropped, and holds up nobody', async () => {
  const clock = new ManualClock();
  const { api } = await fixtures.server({ clock, limits: { watches: 1 } });
  const stalled = await api.open('GET', `${configMaps}?watch=true`);
  stalled.body.on('error', () => {});
  // More than the socket buffers of both ends can hold.
  await createAll(
    api,
    Array.from({ length: 24 }, (_, index) => `big-${index}`),
    { key: 'x'.repeat(1_000_000) },
  );
  await expect(api.watch(environments)).rejects.toThrow('TooManyRequests');
  await clock.advance(DEFAULT_LIMITS.stalledMs);
  await eventually(() => api.watch(environments));
});

test('Events expire, and the oldest make room for a flood', async () => {
  const clock = new ManualClock();
  const { api } = await fixtures.server({ clock, limits: { events: 3 } });
  for (const name of ['e', 'd', 'c', 'b', 'a']) await api.create(events, { metadata: { name }, involvedObject: {} });
  await clock.advance(DEFAULT_LIMITS.eventMs / 2);
  expect(namesOf(await api.get(events))).toEqual(['a', 'b', 'c']);
  await api.patch(`${events}/c`, { count: 2 });
  await clock.advance(DEFAULT_LIMITS.eventMs * 0.75);
  expect(namesOf(await api.get(events))).toEqual(['c']);
});

test('an object cannot be patched past the size or depth of a request', async () => {
  const { api } = await fixtures.server({ limits: { bodyBytes: 4000 } });
  await createAll(api, ['a'], { one: 'x'.repeat(3000) });
  const patch = (body, type) => api.send('PATCH', `${configMaps}/a`, body, type);
  expect((await patch({ data: { two: 'x'.repeat(3000) } }, MERGE)).status).toBe(413);
  expect((await patch(`${'['.repeat(1500)}${']'.repeat(1500)}`, MERGE)).body.message).toContain('nested');
  const doublings = Array.from({ length: 40 }, (_, index) => ({ op: 'copy', from: '/data', path: `/data/${index}` }));
  expect((await patch(doublings, JSON_PATCH)).body.message).toContain('copies add more than');
});

test('warnings fit in headers, whatever the unknown fields are called', async () => {
  const { api } = await fixtures.server();
  const odd = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`größe\r\n${'x'.repeat(index)}`, 1]));
  const { status, headers } = await api.send('POST', environments, environment('node', {}, odd));
  expect([status, headers.warning.split(', ').at(-1)]).toEqual([201, '299 - "and 480 more unknown fields"']);
});

test.each([
  ['GET', '/api/v1/pods', {}, 404],
  ['GET', `${configMaps}/a/status`, {}, 404],
  ['POST', '/api/v1/configmaps', {}, 405],
  ['DELETE', NAMESPACES, {}, 405],
  ['DELETE', `${NAMESPACES}/fission`, {}, 403],
  ['GET', configMaps, { accept: 'application/yaml' }, 406],
  ['POST', configMaps, { 'content-type': 'text/plain' }, 415],
  ['POST', `${configMaps}?dryRun=yes`, {}, 400],
])('%s %s with %j gets a Status with %i', async (method, path, headers, code) => {
  const { api } = await fixtures.server();
  const answer = await api.send(method, path, method === 'POST' ? configMap('a') : undefined, headers);
  expect(answer).toMatchObject({ status: code, body: { kind: 'Status', code } });
});
