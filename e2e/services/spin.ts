// Checks a Promela model with Spin.
import { execFile } from 'node:child_process';
import { copyFile, mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from '@jest/globals';

/** Resolves to the verifier's report. It exits with 0 whatever it finds. */
async function search(model: URL, ...flags: string[]): Promise<string> {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'isomer-spin-'));
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd: directory.path }).catch((cause) => {
      const advice = cause.code === 'ENOENT' ? './dev test:services installs it.' : cause.stdout + cause.stderr;
      throw new Error(`Cannot run ${program}. ${advice}`, { cause });
    });
  await copyFile(model, join(directory.path, 'model.pml'));
  await run('spin', ...flags, '-a', 'model.pml');
  await run('gcc', '-DSAFETY', '-w', '-o', 'pan', 'pan.c');
  return (await run('./pan', '-w20')).stdout;
}

/** Every step must be taken in some run: all that may be unreached is the end of each endless loop. */
export async function expectSound(model: URL, { endlessLoops }: { endlessLoops: number }): Promise<void> {
  const report = await search(model);
  expect(report).toMatch(/errors: 0$/m);
  expect(report).toMatch(/^Full statespace search/m);
  expect(report).toMatch(/assertion violations\s+\+/);
  expect(report).not.toMatch(/Search not completed|too small|out of memory/i);
  expect(Number(/(\d+) states, stored/.exec(report)?.[1])).toBeGreaterThan(10_000);
  expect(report.match(/(?<=, state \d+, ).*/g)).toEqual(Array(endlessLoops).fill('"-end-"'));
}

/** The first assertion that fails once the flag has broken the model. */
export async function violationWith(model: URL, flag: string): Promise<string | undefined> {
  return /assertion violated .*/.exec(await search(model, `-D${flag}`))?.[0];
}
