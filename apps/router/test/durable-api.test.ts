import { Registry, silentLogger, systemClock } from '@isomer/service';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createDurableApi } from '../src/api/durable-api.ts';
import { startAsyncHarness } from './support/async-harness.ts';
import { send } from './support/harness.ts';

let h;
let mine;
let theirs;
let api;
const get = async (uri) => (await h.signed('GET', uri)).json();
const idsIn = async (query) => (await get(`/v1/async/dlq/list?${query}`)).messages.map(({ id }) => id);

async function deadLetters(count, spec) {
  const fn = await h.recorder(() => [422, 'no'], spec);
  const ids = [];
  while (ids.length < count) ids.push(await fn.enqueue({ body: 'in', headers: { 'X-Twice': ['1', '2'] } }, '/a?b=?c'));
  for (const id of ids) await h.becomes(id, 'failed');
  return { ...fn, ids };
}

/** As a user who has rights in the namespace `mine` only. */
const asUser = (uri, body) =>
  api.request(uri, { method: body ? 'POST' : 'GET', body, headers: { 'x-isomer-token': 't' } });

beforeAll(async () => {
  h = await startAsyncHarness();
  theirs = await deadLetters(3, { namespace: 'theirs' });
  mine = await deadLetters(3, { namespace: 'mine' });
  const authorize = async (_, { namespace }) => (namespace === 'mine' ? 'allowed' : 'forbidden');
  const context = { registry: new Registry(), log: silentLogger, clock: systemClock };
  api = createDurableApi({ settings: {}, ...context, store: h.store, masters: { current: 'm' }, authorize });
});
afterAll(() => h.close());

test('dead letters are listed in pages that a filter does not thin out', async () => {
  expect(await idsIn('')).toEqual([...theirs.ids, ...mine.ids]);
  const first = await get('/v1/async/dlq/list?namespace=mine&limit=2');
  expect(first.messages[0]).toEqual({
    id: mine.ids[0],
    namespace: 'mine',
    function: mine.name,
    reason: 'http_4xx',
    attempts: 1,
    enqueuedAt: expect.stringMatching(/Z$/),
    diedAt: expect.stringMatching(/Z$/),
  });
  expect(await idsIn(`namespace=mine&limit=2&token=${first.nextToken}`)).toEqual([mine.ids[2]]);
  expect(await idsIn('namespace=mine&function=other')).toEqual([]);
});

test("one is shown with Fission's envelope, and its last answer", async () => {
  expect(await get(`/v1/async/dlq/show?id=${mine.ids[0]}`)).toMatchObject({
    envelope: {
      namespace: 'mine',
      function: mine.name,
      method: 'POST',
      path: '/a',
      query: 'b=?c',
      headers: { 'X-Twice': '1, 2' },
      body: btoa('in'),
      policy: { maxAttempts: 3, backoffBase: 1e9, backoffCap: 300e9, maxAge: 21_600e9 },
    },
    response: { statusCode: 422, body: btoa('no') },
  });
});

test('events are published and peeked at, byte for byte', async () => {
  const topic = 'namespace=mine&topic=orders';
  for (const payload of ['first', Buffer.of(0, 255)]) {
    const reply = await h.signed('POST', `/v1/eventing/topic/publish?${topic}`, payload, { 'Content-Type': 'a/b' });
    expect(reply.json()).toEqual({ published: true });
  }
  expect(await get(`/v1/eventing/topic/peek?${topic}&limit=1`)).toEqual({
    head: 2,
    events: [{ seq: 2, type: 'a/b', payload: 'AP8=', at: expect.any(String) }],
  });
  const large = Buffer.alloc(1024 * 1024 + 1);
  expect((await h.signed('POST', `/v1/eventing/topic/publish?${topic}`, large)).status).toBe(413);
  expect((await asUser(`/v1/eventing/topic/publish?${topic}`, large)).status).toBe(413);
});

test.each([
  ['GET', '/v1/async/dlq/list?queue=wf-timers', 400, 'queue'],
  ['GET', '/v1/async/dlq/list?limit=-1', 400, 'limit'],
  ['GET', '/v1/async/dlq/list?token=%00', 400, 'token'],
  ['GET', '/v1/async/dlq/list?namespace=a%00', 400, 'namespace'],
  ['POST', '/v1/async/dlq/purge?function=a', 400, 'needs a namespace'],
  ['GET', '/v1/async/dlq/show', 400, 'id: is required'],
  ['GET', '/v1/async/dlq/show?id=%00', 404, 'no such dead letter'],
  ['GET', '/v1/async/result?id=nothing', 404, 'no such invocation'],
  ['POST', '/v1/async/dlq/redrive', 400, '"ids"'],
  ['POST', '/v1/eventing/topic/publish?namespace=a&topic=a/b', 400, 'topic'],
  ['POST', '/v1/eventing/topic/publish?namespace=a&topic=t&mqtype=kafka', 400, 'Set MESSAGE_QUEUE_URL'],
  ['GET', '/v1/eventing/topic/peek?topic=t', 400, 'namespace'],
])('%s %s is answered with %i', async (method, uri, status, text) => {
  expect(await h.signed(method, uri)).toMatchObject({ status, text: expect.stringContaining(text) });
});

test('a caller that names its namespace never reaches a function of another', async () => {
  const namesake = await h.recorder(undefined, { name: 'mine' });
  const statusIn = async (namespace, name) =>
    (await h.signed('GET', `/fission-function/mine/${name}`, '', { 'x-isomer-namespace': namespace })).status;
  expect([await statusIn('mine', 'absent'), await statusIn('mine', mine.name)]).toEqual([404, 422]);
  expect(await statusIn('default', mine.name)).toBe(200);
  expect(namesake.calls.map(({ url }) => url)).toEqual([`/${mine.name}`]);
});

test('only the internal listener has the API, and only for those who prove who they are', async () => {
  expect((await h.call('/v1/async/dlq/list')).status).toBe(404);
  expect((await send(h.internalUrl, '/v1/async/dlq/list')).status).toBe(401);
  const withToken = (token) =>
    send(h.internalUrl, '/v1/async/dlq/list?namespace=mine', { headers: { 'x-isomer-token': token } });
  expect([(await withToken('wrong')).status, (await withToken(h.api.token)).status]).toEqual([401, 200]);
});

test('the namespace that is checked is the one that is acted on, however its name is spelled', async () => {
  for (const [first, status] of [
    ['theirs', 403],
    ['', 400],
  ]) {
    const query = `n%61mespace=${first}&namespace=mine&topic=t`;
    for (const path of ['async/dlq/list', 'eventing/topic/peek']) {
      expect((await asUser(`/v1/${path}?${query}`)).status).toBe(status);
    }
  }
});

test("a user can neither see nor touch another namespace's calls", async () => {
  const [id] = theirs.ids;
  expect((await asUser('/v1/async/dlq/list')).status).toBe(400);
  expect((await asUser('/v1/async/dlq/list?namespace=theirs')).status).toBe(403);
  expect((await asUser('/v1/eventing/topic/peek?namespace=theirs&topic=t')).status).toBe(403);
  expect((await asUser(`/v1/async/dlq/show?namespace=mine&id=${id}`)).status).toBe(404);
  expect((await asUser(`/v1/async/result?namespace=mine&namespace=theirs&id=${id}`)).status).toBe(404);
  const redriven = await asUser('/v1/async/dlq/redrive?namespace=mine', JSON.stringify({ ids: theirs.ids }));
  expect(await redriven.json()).toEqual({ count: 0 });
  expect(await (await asUser('/v1/async/dlq/purge?namespace=mine&namespace=theirs', '{}')).json()).toEqual({
    count: 3,
  });
  expect(await idsIn('')).toEqual(theirs.ids);
});
