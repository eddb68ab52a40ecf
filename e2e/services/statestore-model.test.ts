import { execFile } from 'node:child_process';
import { copyFile, mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';

const MODEL = new URL('../../packages/statestore/model/lease.pml', import.meta.url);

/** Resolves to the verifier's report. It exits with 0 whatever it finds. */
async function search(...flags: string[]): Promise<string> {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'isomer-spin-'));
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd: directory.path }).catch((cause) => {
      const advice = cause.code === 'ENOENT' ? './dev test:services installs it.' : cause.stdout + cause.stderr;
      throw new Error(`Cannot run ${program}. ${advice}`, { cause });
    });
  await copyFile(MODEL, join(directory.path, 'lease.pml'));
  await run('spin', ...flags, '-a', 'lease.pml');
  await run('gcc', '-DSAFETY', '-w', '-o', 'pan', 'pan.c');
  return (await run('./pan', '-w20')).stdout;
}

test('no state of the lease protocol breaks a promise', async () => {
  const report = await search();
  expect(report).toMatch(/errors: 0$/m);
  expect(report).toMatch(/^Full statespace search/m);
  expect(report).toMatch(/assertion violations\s+\+/);
  expect(report).not.toMatch(/Search not completed|too small|out of memory/i);
  expect(Number(/(\d+) states, stored/.exec(report)?.[1])).toBeGreaterThan(10_000);
  // Every step is taken in some run. All that is unreached is the end of the two endless loops.
  expect(report.match(/(?<=, state \d+, ).*/g)).toEqual(['"-end-"', '"-end-"']);
});

test.each([
  ['without fencing, an old receipt is accepted', 'NO_FENCE', '(latest==_pid)'],
  ['if only the epoch is checked, a receipt is used twice', 'NO_STATE_CHECK', '(latest==_pid)'],
  ['if a redrive resets the epoch, an old receipt is good again', 'REWIND_EPOCH', '(latest==_pid)'],
  ['if leases never run out, a crash strands the message', 'NO_EXPIRY', '(leases==6)'],
])('%s', async (_, flag, assertion) => {
  const report = await search(`-D${flag}`);
  expect(/assertion violated .*/.exec(report)?.[0]).toContain(assertion);
});
