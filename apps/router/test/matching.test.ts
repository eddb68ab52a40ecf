import { functions, httpTriggers } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { sendRaw, startHarness } from './support/harness.ts';

let h;
beforeAll(async () => {
  h = await startHarness();
});
afterAll(() => h.close());

const says = (text) => (_, res) => res.end(text);
const textOf = async (path, options) => (await h.call(path, options)).text;
const urlSeen = async (path) => (await h.call(path)).json().url;

test('the longest prefix wins, and a prefix ends at a segment', async () => {
  for (const prefix of ['/a', '/b', '/a/b']) await h.serve({ prefix }, says(prefix));
  expect(await Promise.all(['/a', '/a/x', '/b/x', '/a/b', '/a/b/c', '/a/bc'].map((path) => textOf(path)))).toEqual([
    ...['/a', '/a', '/b', '/a/b', '/a/b', '/a'],
  ]);
  expect(await h.call('/ab')).toMatchObject({ status: 404, text: '404 page not found\n' });
});

test('the function sees the path that its kind of route promises, and the query untouched', async () => {
  await h.serve({ relativeurl: '/exact/{id}' });
  await h.serve({ prefix: '/strip' });
  await h.serve({ prefix: '/keep', keepPrefix: true });
  await h.serve({ prefix: '/team/{team}' });
  expect(await urlSeen('/exact/7?q=a+b&q=%20&bad=%')).toBe('/?q=a+b&q=%20&bad=%');
  expect(await urlSeen('/strip')).toBe('/');
  expect(await urlSeen('/strip/x%2Fy//z/../?')).toBe('/x%2Fy//z/../?');
  expect(await urlSeen('/%73trip/%41')).toBe('/%41');
  expect(await urlSeen('/keep/x')).toBe('/keep/x');
  expect(await urlSeen('/team/red/x')).toBe('/team/red/x');
  expect(await urlSeen('http://example.test/strip/absolute?q')).toBe('/absolute?q');
});

test('an annotation puts a path before the whole of the one that was asked for', async () => {
  const { trigger } = await h.serve({ relativeurl: '/before/{id}' });
  const prepend = (path) =>
    h.client.patch(httpTriggers, trigger.metadata, { metadata: { annotations: { 'isomer.dev/prepend-path': path } } });
  await prepend('/.json');
  await eventually(async () => expect(await urlSeen('/before/7?q')).toBe('/.json/before/7?q'));
  const { trigger: other } = await h.serve({ prefix: '/outer', methods: ['GET', 'POST'] });
  await h.client.patch(httpTriggers, other.metadata, {
    metadata: { annotations: { 'isomer.dev/prepend-path': '/v2' } },
  });
  await eventually(async () => expect(await urlSeen('/outer/specialize')).toBe('/v2/outer/specialize'));
  expect((await h.call('/outer/..%2Fspecialize', { method: 'POST' })).status).toBe(403);
  await prepend('/a b');
  await h.verdictOn(trigger, 'InvalidRouteTemplate');
});

test('an escaped slash stays inside a variable only with encoded-path matching', async () => {
  await h.serve({ relativeurl: '/items/{id}' });
  const path = '/items/x%2Fy?q=a+b&q=%20';
  expect((await h.call(path)).status).toBe(404);
  const encoded = await h.startRouter({ USE_ENCODED_PATH: 'true' });
  expect((await encoded.call(path)).json()).toMatchObject({
    url: '/?q=a+b&q=%20',
    headers: { 'x-fission-params-id': 'x%2Fy', 'x-fission-full-url': path },
  });
  await encoded.stop();
});

test('a variable stays one header value, whatever it decodes to', async () => {
  await h.serve({ relativeurl: '/greet/{name}' });
  const { headers } = (await h.call('/greet/Zo%C3%AB%0D%0AX-Evil:%201')).json();
  expect(Buffer.from(headers['x-fission-params-name'], 'latin1').toString()).toBe('Zoë%0D%0AX-Evil: 1');
  expect(headers['x-evil']).toBeUndefined();
});

test('a path that cannot be decoded is a 400', async () => {
  expect(await h.call('/100%')).toMatchObject({ status: 400, text: expect.stringContaining('%25') });
  expect(await sendRaw(h.url, 'OPTIONS * HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n')).toMatch(/^HTTP\/1.1 400/);
});

test('another method is a 405, and GET does not imply HEAD', async () => {
  await h.serve({ relativeurl: '/get-only', methods: ['GET'] });
  const refused = await h.call('/get-only', { method: 'PUT' });
  expect(refused).toMatchObject({ status: 405, text: '405 method not allowed\n' });
  expect(refused.headers.allow).toBeUndefined();
  expect((await h.call('/get-only', { method: 'HEAD' })).status).toBe(405);
});

test('one path on two hosts in two namespaces reaches two functions', async () => {
  await h.serve({ relativeurl: '/shared', host: 'red.test' }, says('red'), { namespace: 'red' });
  await h.serve({ relativeurl: '/shared', host: 'blue.test' }, says('blue'), { namespace: 'blue' });
  expect(await textOf('/shared', { headers: { host: 'red.test' } })).toBe('red');
  expect(await textOf('/shared', { headers: { host: 'blue.test' } })).toBe('blue');
  expect((await h.call('/shared')).status).toBe(404);
});

test('of two triggers for one URL the later is in conflict, on every router, until the first goes', async () => {
  const first = await h.serve({ name: 'z-first', relativeurl: '/contested', methods: ['GET'] }, says('first'));
  const fn = await h.addFunction();
  await h.executor.announce(fn, [await h.instance(says('second'))]);
  const second = await h.addTrigger(fn, { name: 'a-second', relativeurl: '/contested' }, 'RouteConflict');
  expect((await h.verdictOn(second, 'RouteConflict')).message).toContain('"z-first" already serves GET /contested');
  expect(await textOf('/contested')).toBe('first');
  expect(await textOf('/contested', { method: 'POST' })).toBe('second');

  const restarted = await h.startRouter();
  expect((await restarted.call('/contested')).text).toBe('first');
  await restarted.stop();

  await h.client.delete(httpTriggers, first.trigger.metadata);
  await h.verdictOn(second, 'RouteAdmitted');
  expect(await textOf('/contested')).toBe('second');
});

test('a trigger that is pointed at another function does not conflict with itself', async () => {
  const { trigger } = await h.serve({ relativeurl: '/moved' }, says('old'));
  const { fn } = await h.serve({ relativeurl: '/elsewhere' }, says('new'));
  await h.client.patch(httpTriggers, trigger.metadata, { spec: { functionref: { name: fn.metadata.name } } });
  await h.verdictOn(trigger, 'RouteAdmitted');
  expect(await textOf('/moved')).toBe('new');
});

test('a route follows its function into and out of existence', async () => {
  const absent = { metadata: { name: 'late', namespace: 'default' } };
  const trigger = await h.addTrigger(absent, { relativeurl: '/late' }, 'FunctionNotFound');
  expect((await h.call('/late')).status).toBe(404);
  const fn = await h.addFunction({ name: 'late' });
  await h.executor.announce(fn, [await h.instance(says('here'))]);
  await h.verdictOn(trigger, 'RouteAdmitted');
  expect(await textOf('/late')).toBe('here');
  expect(await h.metrics()).toMatch(
    /fission_function_calls_total\{function_name="late".*path="\/late".*code="200"\} 1/,
  );

  await h.client.delete(functions, fn.metadata);
  await h.verdictOn(trigger, 'FunctionNotFound');
  expect((await h.call('/late')).status).toBe(404);
  expect(await h.metrics()).not.toMatch(/"\/?late"/);
});

test.each([
  [{ relativeurl: '/bad/{x:(}' }, 'InvalidRouteTemplate'],
  [{ relativeurl: '/bad-origin', corsConfig: { allowOrigins: ['https://a.test/'] } }, 'InvalidCorsConfig'],
  [{ relativeurl: '/bad-age', corsConfig: { maxAge: '600' } }, 'InvalidCorsConfig'],
  [{ relativeurl: '/bad-name', corsConfig: { allowHeaders: ['a\r\nb: c'] } }, 'InvalidCorsConfig'],
])('%j gets no route', async (spec, reason) => {
  await h.addTrigger(await h.addFunction(), spec, reason);
  expect((await h.call(spec.relativeurl)).status).toBe(404);
});

test('weights share the calls, and a weight of 0 gets none', async () => {
  const served = [];
  for (const text of ['x', 'y', 'z']) served.push(await h.serve({ relativeurl: `/${text}` }, says(text)));
  const functionweights = Object.fromEntries(served.map(({ fn }, at) => [fn.metadata.name, [50, 50, 0][at]]));
  await h.addTrigger(served[0].fn, {
    relativeurl: '/split',
    functionref: { type: 'function-weights', name: '', functionweights },
  });
  const answers = await Promise.all(Array.from({ length: 60 }, () => textOf('/split')));
  expect(new Set(answers)).toEqual(new Set(['x', 'y']));
});

test('a pattern that would backtrack for ever is simply no match', async () => {
  await h.serve({ relativeurl: '/slow/{v:(a+)+b}' }, says('matched'), { namespace: 'hostile' });
  expect((await h.call(`/slow/${'a'.repeat(5000)}`)).status).toBe(404);
  expect(await textOf('/slow/aab')).toBe('matched');
});

test('no spelling of a specialize path is forwarded', async () => {
  const seen = [];
  await h.serve({ prefix: '/app' }, (req, res) => res.end(String(seen.push(req.url))));
  for (const path of ['/specialize', '/v2/specialize?x', '/V2//Specialize/', '/x/../specialize', '/%73pecialize']) {
    expect([path, (await h.call(`/app${path}`, { method: 'POST' })).status]).toEqual([path, 403]);
  }
  await h.call('/app/docs/specialize');
  expect(seen).toEqual(['/docs/specialize']);
});

test("the router's own paths answer, and a template can take only / from it", async () => {
  for (const path of ['/', '/router-healthz', '/readyz'])
    expect(await h.call(path)).toMatchObject({ status: 200, text: '' });
  const { trigger } = await h.serve({ relativeurl: '/{rest:.*}' }, says('caught'));
  expect(await textOf('/')).toBe('caught');
  expect(await textOf('/readyz')).toBe('');
  expect((await h.call('/fission-function/anything')).status).toBe(404);
  const version = await h.call('/_version');
  expect(version.json()).toMatchObject({
    Build: { Version: expect.stringMatching(/^v\d/) },
    ServerTime: { Timezone: 'UTC' },
  });
  expect(version.headers['x-fission-request-id']).toBeTruthy();
  await h.client.delete(httpTriggers, trigger.metadata);
  await eventually(async () => expect(await textOf('/')).toBe(''));
});

test('an async call is refused rather than run in the foreground', async () => {
  await h.serve({ relativeurl: '/job' });
  await h.serve({ relativeurl: '/queued', invocationMode: 'async' });
  expect((await h.call('/job', { headers: { 'X-Fission-Invoke-Mode': 'ASYNC' } })).status).toBe(501);
  expect((await h.call('/queued')).status).toBe(501);
});
