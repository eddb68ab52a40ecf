// A Function with state outlives its deletion until its keys are gone.
import { functions } from '@isomer/api';
import { expect, test } from '@jest/globals';
import { findLasting, mustBeFree, save } from '../src/resources/store.ts';

const cart = { metadata: { name: 'cart' } };
const leaving = {
  metadata: { name: 'cart', deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: ['fission.io/state-cleanup'] },
};

function goneAfter(looks) {
  let left = looks;
  const client = { get: async () => (left-- > 0 ? leaving : undefined), create: async (_, object) => object };
  return { namespace: 'shop', client };
}

test('a write waits for the deletion, and then makes a new object', async () => {
  const saved = await save(goneAfter(2), functions, 'cart', (current) => current ?? cart);
  expect(saved).toEqual({ object: cart, change: 'created' });
  await expect(mustBeFree(goneAfter(2), functions, 'cart')).resolves.toBeUndefined();
});

test('a deletion that does not end is named, with what holds it up', async () => {
  await expect(findLasting(goneAfter(Number.POSITIVE_INFINITY), functions, 'cart', 0)).rejects.toMatchObject({
    code: 'TIMED_OUT',
    message: expect.stringContaining('still being deleted, and waits for fission.io/state-cleanup'),
  });
});
