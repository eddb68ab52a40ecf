import { expect, test } from '@jest/globals';
import { expectSound, violationWith } from './spin.ts';

const MODEL = new URL('../../apps/workflow/model/log.pml', import.meta.url);

test("no state of a run's log breaks a promise", () => expectSound(MODEL, { endlessLoops: 1 }));

test.each([
  ['without compare-and-swap, an event follows the ending', 'NO_CAS', '(phase=='],
  ['if a cancellation is appended blindly, a run ends twice', 'BLIND_CANCEL', '(phase=='],
  ['without tickets, the reply to an old claim counts', 'NO_TICKET', 'isLatest[b]'],
  ['if a branch that awaits a retry counts as done, the join lacks a result', 'EARLY_JOIN', 'hasResult[0]'],
  ['if a resume reopens every branch, a recorded step runs again', 'RESUME_ALL', '!(hasResult[b])'],
  ['without take-over, a crash strands the run', 'NO_TAKE_OVER', '(phase!='],
])('%s', async (_, flag, assertion) => {
  expect(await violationWith(MODEL, flag)).toContain(assertion);
});
