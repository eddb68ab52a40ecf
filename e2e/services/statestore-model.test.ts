import { expect, test } from '@jest/globals';
import { expectSound, violationWith } from './spin.ts';

const MODEL = new URL('../../packages/statestore/model/lease.pml', import.meta.url);

test('no state of the lease protocol breaks a promise', () => expectSound(MODEL, { endlessLoops: 2 }));

test.each([
  ['without fencing, an old receipt is accepted', 'NO_FENCE', '(latest==_pid)'],
  ['if only the epoch is checked, a receipt is used twice', 'NO_STATE_CHECK', '(latest==_pid)'],
  ['if a redrive resets the epoch, an old receipt is good again', 'REWIND_EPOCH', '(latest==_pid)'],
  ['if leases never run out, a crash strands the message', 'NO_EXPIRY', '(leases==6)'],
])('%s', async (_, flag, assertion) => {
  expect(await violationWith(MODEL, flag)).toContain(assertion);
});
