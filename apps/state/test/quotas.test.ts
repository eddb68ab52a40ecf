import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { termsOf } from '../src/claims.ts';
import { Room } from '../src/room.ts';
import { createFunction, credentials, deleteFunction, openRequest, patchFunction, startState } from './support.ts';

const MIB = 2 ** 20;
const tooLarge = { status: 413, code: 'quota_value_bytes' };

test.each([
  ['no function', [], [262_144, 10_000, 0]],
  ['zeros', [{ maxValueBytes: 0, maxKeys: 0, defaultTTL: '0s' }], [262_144, 10_000, 0]],
  ['more than the ceilings', [{ maxValueBytes: 2 ** 40, maxKeys: 2 ** 40 }], [MIB, 50_000, 0]],
  ['a sharer with the defaults', [{ maxValueBytes: MIB, maxKeys: 5, defaultTTL: '1h' }, {}], [262_144, 5, 3600_000]],
  ['two TTLs', [{ defaultTTL: '1h' }, { defaultTTL: '1.5ms' }], [262_144, 10_000, 2]],
])('the terms for %s', (_, states, [maxValueBytes, maxKeys, defaultTtlMs]) => {
  const members = states.map((state) => ({ spec: { state } }));
  expect(termsOf(members, { maxValueBytes: MIB, maxKeys: 50_000 })).toEqual({ maxValueBytes, maxKeys, defaultTtlMs });
});

test('of 16 creators through two replicas, a quota of 4 lets in 4', async () => {
  await createFunction('cart', { maxKeys: 4 });
  const services = [await startState(), await startState()];
  const answers = await Promise.all(Array.from({ length: 16 }, (_, n) => services[n % 2].as('cart').put(`k${n}`, '')));
  expect(answers.filter(({ status }) => status === 204)).toHaveLength(4);
  expect(answers.filter(({ status, code }) => status === 429 && code === 'quota_keys')).toHaveLength(12);

  const state = services[0].as('cart');
  const { keys } = await state.list();
  expect(keys).toHaveLength(4);
  expect((await state.put(keys[0], 'overwritten')).status).toBe(204);
  expect((await state.cas('new', 3, '')).code).toBe('version_conflict');
  await state.delete(keys[0]);
  expect((await state.put('new', '')).status).toBe(204);
});

test('a value may be as large as the quota, and no larger', async () => {
  await createFunction('cart', { maxValueBytes: 2 ** 30 });
  const { as, registry } = await startState({ STATE_MAX_VALUE_BYTES: '100000' });
  const [state, most] = [as('cart'), 'x'.repeat(100_000)];
  expect([(await state.put('a', most)).status, (await state.cas('b', 0, most)).status]).toEqual([204, 204]);
  expect(await state.put('a', `${most}x`)).toMatchObject({ ...tooLarge, error: expect.stringContaining('100000') });
  expect(await state.cas('b', 1, `${most}x`)).toMatchObject(tooLarge);
  expect(await state.cas('b', 1, most + most)).toMatchObject(tooLarge);
  expect(await registry.metrics()).toContain('fission_statestore_quota_rejections_total{reason="value_bytes"} 3');
});

test('a body that is too large is refused before it ends', async () => {
  await createFunction('cart', { maxValueBytes: 10 });
  const { url } = await startState();
  const declared = openRequest(url, 'PUT', '/v1/state/a', { ...credentials('cart'), 'content-length': 2 ** 40 });
  const chunked = openRequest(url, 'PUT', '/v1/state/a', credentials('cart'));
  chunked.outgoing.write('eleven bytes');
  expect([await declared.answer, await chunked.answer]).toMatchObject([tooLarge, tooLarge]);
});

test('bodies in progress are bounded, and a caller that hangs up gives its room back', async () => {
  await createFunction('cart', { maxValueBytes: 4 * MIB });
  const { url, as } = await startState();
  const headers = { ...credentials('cart'), 'content-length': 4 * MIB };
  const stalled = Array.from({ length: 8 }, () => openRequest(url, 'PUT', '/v1/state/a', headers));
  expect(await Promise.race(stalled.map(({ answer }) => answer))).toMatchObject({ status: 503 });
  for (const { outgoing } of stalled) outgoing.destroy();
  await eventually(async () => expect((await as('cart').put('a', Buffer.alloc(4 * MIB))).version).toBe(1));
});

test('one tenant cannot take all the room, and all together have a bound', () => {
  const room = new Room();
  const giveBack = room.take('a', 32 * MIB);
  expect(() => room.take('a', 1)).toThrow('Too many');
  for (const tenant of ['b', 'c', 'd']) room.take(tenant, 32 * MIB);
  expect(() => room.take('e', 1)).toThrow('Too many');
  giveBack();
  expect(() => room.take('e', 32 * MIB)).not.toThrow();
});

test('sharers see the same keys, under the smallest quota of those that remain', async () => {
  await createFunction('writer', { keyspace: 'carts', maxKeys: 2 });
  await createFunction('reader', { keyspace: 'carts', maxKeys: 1 });
  await createFunction('other');
  const { as } = await startState();
  const state = as('carts');
  await state.put('a', '');
  expect((await as('other').get('a')).status).toBe(404);
  expect((await state.put('b', '')).status).toBe(429);
  await deleteFunction('reader');
  await eventually(async () => expect((await state.put('b', '')).status).toBe(204));
  expect((await state.put('c', '')).status).toBe(429);
  await patchFunction('writer', { spec: { state: { maxKeys: 3 } } });
  await eventually(async () => expect((await state.put('c', '')).status).toBe(204));
  expect((await state.list()).keys).toEqual(['a', 'b', 'c']);
});
