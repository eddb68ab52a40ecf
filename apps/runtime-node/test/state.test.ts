import { keyProblem } from '@isomer/protocol/state-api';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { StateClient } from '../src/services/state.ts';
import { failure, refuseState, stubState } from './stub-services.ts';

async function open() {
  const stub = await stubState();
  return { stub, state: new StateClient(stub.grant) };
}

test('any key and any JSON value come back as they were, over one connection', async () => {
  const { stub, state } = await open();
  const keys = fc.string({ unit: 'binary' }).filter((key) => !keyProblem(key));
  const roundTrip = async (key, value) => {
    await state.set(key, value);
    expect(stub.entries.has(key)).toBe(true);
    expect(JSON.stringify(await state.get(key))).toBe(JSON.stringify(value));
  };
  await fc.assert(fc.asyncProperty(keys, fc.jsonValue(), roundTrip), { numRuns: 50 });
  expect(stub.connections).toBe(1);
  expect(stub.seen[0].headers).toMatchObject({
    authorization: 'Bearer secret',
    'x-fission-state-namespace': 'shop',
    'x-fission-state-keyspace': 'carts',
  });
});

test('bytes and text are stored as they are', async () => {
  const { stub, state } = await open();
  const bytes = Uint8Array.of(9, 0, 255, 9);
  const writing = state.set('b', bytes.subarray(1, 3));
  bytes.fill(1);
  await Promise.all([writing, state.set('t', 'é', { as: 'text' }), state.set('empty', '', { as: 'text' })]);
  expect([...(await state.get('b', { as: 'bytes' }))]).toEqual([0, 255]);
  expect([`${stub.entries.get('t').value}`, await state.get('empty', { as: 'text' })]).toEqual(['é', '']);
  await expect(state.get('t')).rejects.toMatchObject(failure('STATE_NOT_JSON', "{ as: 'text' }"));
});

test('versions guard writes and deletions', async () => {
  const { state } = await open();
  expect(await state.getWithVersion('k')).toBeUndefined();
  expect(await state.set('k', null, { ifVersion: 0 })).toEqual({ version: 1 });
  expect(await state.getWithVersion('k')).toEqual({ value: null, version: 1 });
  await expect(state.set('k', 2, { ifVersion: 0 })).rejects.toMatchObject(failure('STATE_CONFLICT', 'state.update'));
  await expect(state.delete('k', { ifVersion: 2 })).rejects.toMatchObject(failure('STATE_CONFLICT'));
  await state.delete('k', { ifVersion: 1 });
  expect(await state.get('k')).toBeUndefined();
});

test('a TTL is seconds or a duration, and a short one never becomes none', async () => {
  const { stub, state } = await open();
  for (const ttl of [undefined, 0, 1e-9, 1.5, '1h30m']) await state.update('k', () => 1, { ttl });
  const sent = stub.seen.filter(({ method }) => method === 'PUT').map(({ headers }) => headers['x-fission-state-ttl']);
  expect(sent).toEqual([undefined, '0ms', '1ms', '1500ms', '1h30m']);
});

test('list asks for one page', async () => {
  const { stub, state } = await open();
  stub.answer = ({ url }, response) =>
    response.end(url.endsWith('?') ? '{"keys":null}' : '{"keys":["a"],"cursor":"a"}');
  expect(await state.list()).toEqual({ keys: [] });
  expect(await state.list({ prefix: 'a&b/', cursor: '+', limit: 1 })).toEqual({ keys: ['a'], cursor: 'a' });
  expect(stub.seen[1].url).toBe('/v1/state?prefix=a%26b%2F&cursor=%2B&limit=1');
});

test('updates from several instances lose nothing, and one whose function throws holds no other up', async () => {
  const { stub, state } = await open();
  const instances = [state, new StateClient(stub.grant), new StateClient(stub.grant)];
  const failing = state.update('n', () => Promise.reject(new Error('mine'))).catch(({ message }) => message);
  const counts = await Promise.all(
    Array.from({ length: 90 }, (_, n) => instances[n % 3].update('n', (old = 0) => old + 1)),
  );
  expect([await failing, new Set(counts).size, await state.get('n')]).toEqual(['mine', 90, 90]);
  expect(stub.seen.filter(({ method }) => method === 'PUT').length).toBeGreaterThan(90);
});

test('an update that never ends does not block its key', async () => {
  const { state } = await open();
  void state.update('k', () => new Promise(() => {}));
  expect(await state.update('k', () => 'next')).toBe('next');
});

test('an update gives up after its attempts, and never repeats a write that may have been made', async () => {
  const { stub, state } = await open();
  let runs = 0;
  const losing = state.update('k', () => state.set('k', ++runs), { attempts: 3 });
  await expect(losing).rejects.toMatchObject(failure('STATE_CONFLICT', 'each of 3 attempts'));
  const { answer } = stub;
  stub.answer = (request, response) => (request.method === 'PUT' ? response.destroy() : answer(request, response));
  await expect(state.update('k', () => ++runs)).rejects.toMatchObject(
    failure('STATE_UNAVAILABLE', 'may have been made'),
  );
  expect([runs, stub.seen.slice(-2).map(({ method }) => method)]).toEqual([4, ['GET', 'PUT']]);
});

test('a read whose connection breaks is sent once more', async () => {
  const { stub, state } = await open();
  await state.set('k', 1);
  const { answer } = stub;
  stub.answer = (request, response) => (stub.seen.length === 2 ? response.destroy() : answer(request, response));
  expect([await state.get('k'), stub.seen.length]).toEqual([1, 3]);
});

test('a connection that the service has just closed is not used for a write', async () => {
  const { stub, state } = await open();
  for (let version = 1; version <= 5; version++) {
    expect(await state.set('k', 1)).toEqual({ version });
    stub.server.closeIdleConnections();
  }
  expect(stub.connections).toBe(5);
});

test.each([
  ['quota_keys', 'STATE_TOO_MANY_KEYS', 'It was quota_keys.'],
  ['quota_stored_bytes', 'STATE_FULL', 'It was quota_stored_bytes.'],
  ['quota_value_bytes', 'STATE_VALUE_TOO_LARGE', 'It was quota_value_bytes.'],
  ['forbidden', 'NOT_AUTHORIZED', 'It was forbidden.'],
  ['capability_unavailable', 'STATE_UNAVAILABLE', 'Try again'],
])("the service's %s is %s", async (theirs, code, words) => {
  const { stub, state } = await open();
  stub.answer = (_, response) => refuseState(response, theirs);
  await expect(state.set('k', 1)).rejects.toMatchObject(failure(code, words));
});

test('the remedy for a quota, which the service names, is not said twice', async () => {
  const { stub, state } = await open();
  stub.answer = (_, response) => refuseState(response, 'quota_keys');
  await expect(state.set('k', 1)).rejects.toHaveProperty('message', 'It was quota_keys.');
});

test("neither another server's 404 nor a closed port passes for an absent key", async () => {
  const { stub, state } = await open();
  stub.answer = (_, response) => response.writeHead(404).end('<html>');
  await expect(state.get('k')).rejects.toMatchObject(failure('STATE_UNAVAILABLE', 'answered 404'));
  stub.server.close().closeAllConnections();
  await expect(state.get('k')).rejects.toMatchObject(failure('STATE_UNAVAILABLE', 'ECONNREFUSED'));
  await expect(state.set('k', 1)).rejects.toMatchObject({ message: expect.not.stringContaining('may have') });
});

test('a mistake is refused with its fix, and nothing is written', async () => {
  const { stub, state } = await open();
  const mistakes = {
    'must be a string': () => state.get(7),
    'cannot be "."': () => state.set('..', 1),
    'it is undefined': () => state.set('k'),
    BigInt: () => state.set('k', 1n),
    'it has a Map': () => state.set('k', { items: new Map() }),
    'await it': () => state.set('k', Promise.resolve(1)),
    'no option "ifversion"': () => state.set('k', 1, { ifversion: 1 }),
    'Options are an object': () => state.set('k', 1, 60),
    '"ttl" is': () => state.set('k', 1, { ttl: '1d' }),
    '1 or more': () => state.delete('k', { ifVersion: 0 }),
    '"prefix" is': () => state.list({ prefix: 'k'.repeat(30_000) }),
    '"as" is': () => state.get('k', { as: 'buffer' }),
    'must return the new value': () => state.update('k', () => {}),
  };
  for (const [words, make] of Object.entries(mistakes)) {
    await expect(make()).rejects.toMatchObject(failure('INVALID_ARGUMENT', words));
  }
  expect(stub.seen.map(({ method }) => method)).toEqual(['GET']);
});
