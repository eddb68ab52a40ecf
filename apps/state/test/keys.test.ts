import { keyProblem } from '@isomer/protocol/state-api';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { createFunction, credentials, openRequest, startState, storeClock, unreliableStore } from './support.ts';

async function cart(state = {}) {
  await createFunction('cart', state);
  const service = await startState();
  return { ...service, state: service.as('cart') };
}

test('a value comes back byte for byte, and each write says its version', async () => {
  const { state } = await cart();
  const value = Buffer.from([0, 255, 128, 10]);
  expect(await state.get('a')).toMatchObject({ status: 404, code: 'not_found' });
  expect(await state.put('a', '')).toMatchObject({ status: 204, version: 1 });
  expect(await state.get('a')).toMatchObject({ status: 200, text: '' });
  expect(await state.put('a', value)).toMatchObject({ status: 204, version: 2 });
  const read = await state.get('a');
  expect([read.bytes(), read.version, read.header('content-type')]).toEqual([value, 2, 'application/octet-stream']);
  expect([(await state.delete('a')).status, (await state.delete('a')).status]).toEqual([204, 204]);
  expect((await state.get('a')).status).toBe(404);
});

test('If-Match and /cas write only over the version that they name', async () => {
  const { state } = await cart();
  const conflict = { status: 412, code: 'version_conflict' };
  expect(await state.put('a', 'one', { 'if-match': '1' })).toMatchObject(conflict);
  expect(await state.put('a', 'one', { 'if-match': '0' })).toMatchObject({ version: 1 });
  expect(await state.put('a', 'lost', { 'if-match': '0' })).toMatchObject(conflict);
  expect(await state.cas('a', 1, 'two')).toMatchObject({ status: 204, version: 2 });
  expect(await state.cas('a', 1, 'lost')).toMatchObject(conflict);
  expect(await state.cas('a', undefined, 'lost')).toMatchObject(conflict);
  expect(await state.delete('a', { 'if-match': '1' })).toMatchObject(conflict);
  expect((await state.get('a')).text).toBe('two');
  expect((await state.delete('a', { 'if-match': '2' })).status).toBe(204);
  expect(await state.delete('a', { 'if-match': '2' })).toMatchObject(conflict);
});

test('counters through two replicas lose no increment', async () => {
  await createFunction('cart');
  const replicas = [(await startState()).as('cart'), (await startState()).as('cart')];
  const versions = [];
  let conflicts = 0;
  async function count(state) {
    for (let left = 10; left > 0; ) {
      const { status, text, version } = await state.get('n');
      const result = await (status === 404 ? state.cas('n', 0, '1') : state.cas('n', version, `${Number(text) + 1}`));
      expect([204, 412]).toContain(result.status);
      if (result.status === 412) conflicts++;
      else {
        versions.push(result.version);
        left--;
      }
    }
  }
  await Promise.all([...replicas, ...replicas, ...replicas].map(count));
  expect(await replicas[0].get('n')).toMatchObject({ text: '60', version: 60 });
  expect(new Set(versions).size).toBe(60);
  expect(conflicts).toBeGreaterThan(0);
});

test('a write takes its own TTL, or else the default', async () => {
  const { state } = await cart({ defaultTTL: '1m' });
  await state.put('default', 'x');
  await state.cas('swapped', 0, 'x');
  for (const ttl of ['0s', '1ns', '1h']) await state.put(ttl, 'x', { 'x-fission-state-ttl': ttl });
  await storeClock.advance(59_999);
  expect((await state.list()).keys).toEqual(['0s', '1h', 'default', 'swapped']);
  await storeClock.advance(1);
  expect((await state.list()).keys).toEqual(['0s', '1h']);
  await storeClock.advance(3600_000);
  expect((await state.list()).keys).toEqual(['0s']);
});

test('a list comes in pages, and the last has no cursor', async () => {
  const { state } = await cart();
  expect((await state.list()).text).toBe('{"keys":[]}');
  for (const key of ['a', 'b/1', 'b/2', 'b/3', 'b/4', 'c']) await state.put(key, '');
  const first = await state.list({ prefix: 'b/', limit: 2 });
  expect(first).toMatchObject({ keys: ['b/1', 'b/2'], cursor: 'b/2' });
  expect((await state.list({ prefix: 'b/', limit: 2, cursor: first.cursor })).text).toBe('{"keys":["b/3","b/4"]}');
  expect((await state.list({ limit: 5000 })).keys).toHaveLength(6);
});

test('any text is a key of its own', async () => {
  const { state } = await cart();
  const parts = fc.constantFrom('/', '.', '..', '%', '%2F', '%25', '?', '#', '+', ' ', '\n', '\\', 'cas', 'é', '🛒');
  const keys = fc.oneof(fc.string({ unit: parts }), fc.string({ unit: 'binary' })).filter((key) => !keyProblem(key));
  const examples = ['a/cas', '../x', '%2e%2e', 'é'.repeat(512)].map((key) => [key]);
  await fc.assert(
    fc.asyncProperty(keys, async (key) => {
      expect((await state.cas(key, 0, 'v')).status).toBe(204);
      expect((await state.list({ prefix: key })).keys).toEqual([key]);
      expect((await state.get(key)).text).toBe('v');
      expect((await state.delete(key)).status).toBe(204);
    }),
    { numRuns: 40, examples },
  );
});

test('what cannot be a key gets a 400 that says why', async () => {
  const { url, state } = await cart();
  const reasons = {
    '.': 'URLs drop',
    '..': 'URLs drop',
    '': 'not empty',
    'a/b': '%2F',
    '100%': '%25',
    '%ff': 'UTF-8',
    'a%00': 'NUL',
    ['k'.repeat(1025)]: '1024 bytes',
  };
  function put(segment) {
    const { outgoing, answer } = openRequest(url, 'PUT', `/v1/state/${segment}`, credentials('cart'));
    outgoing.end();
    return answer;
  }
  for (const [segment, reason] of Object.entries(reasons)) {
    expect(await put(segment)).toEqual({ status: 400, code: 'bad_request', error: expect.stringContaining(reason) });
  }
  // Node and Hono's adapter refuse these themselves, without a body.
  for (const segment of ['é', '%2e%2E', 'a\\b']) expect((await put(segment)).status).toBe(400);
  expect((await state.list()).keys).toEqual([]);
});

test('a malformed request gets 400 and writes nothing', async () => {
  const { state } = await cart();
  const swap = (body) => state.call('POST', '/v1/state/a/cas', { body });
  const answers = await Promise.all([
    ...['-1', '"1"', '*', '1.5'].map((version) => state.put('a', 'x', { 'if-match': version })),
    ...['5', '-1s', 'soon'].map((ttl) => state.put('a', 'x', { 'x-fission-state-ttl': ttl })),
    state.delete('a', { 'if-match': '0' }),
    ...['', '[]', '{"expectVersion":-1}', '{"expectVersion":"0"}', '{"value":"not base64"}'].map(swap),
    ...['0', '-1', 'ten'].map((limit) => state.list({ limit })),
    state.list({ prefix: '\0' }),
    state.call('POST', '/v1/state/a'),
  ]);
  expect(answers.map(({ status, code }) => `${status} ${code}`)).toEqual(answers.map(() => '400 bad_request'));
  expect((await state.list()).keys).toEqual([]);
});

test('it starts while the store is down, answers 503, and recovers', async () => {
  await createFunction('cart');
  const store = await unreliableStore();
  const { url, as, registry } = await startState({}, { store });
  const state = as('cart');
  const calls = [state.get('a'), state.put('a', 'x'), state.cas('a', 0, 'x'), state.delete('a'), state.list()];
  for (const { status, code, header } of await Promise.all(calls)) {
    expect([status, code, header('retry-after')]).toEqual([503, 'capability_unavailable', '1']);
  }
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  store.down = false;
  expect((await state.put('a', 'x')).status).toBe(204);
  const metrics = await registry.metrics();
  expect(metrics).toContain('fission_statestore_ops_total{capability="kv",op="set"} 3');
  expect(metrics).toContain('fission_statestore_errors_total{capability="kv",op="set"} 2');
  expect(metrics).toContain('http_requests_total{path="/v1/state/:key",method="PUT",server="state",code="503"} 1');
});
