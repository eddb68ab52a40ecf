import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Clock, openStore } from '@isomer/statestore';
import { storeConformance } from '@isomer/statestore/conformance';
import { afterAll, describe, expect, test } from '@jest/globals';
import { type Flaw, withFlaw } from './conformance/flaws.ts';

const directory = mkdtempSync(join(tmpdir(), 'isomer-conformance-'));
afterAll(() => rmSync(directory, { recursive: true }));

const inMemory = (clock: Clock) => openStore({ driver: 'memory', clock, sweepMs: 0 });
const inFile = (clock: Clock) => openStore({ driver: 'sqlite', dsn: join(directory, randomUUID()), clock, sweepMs: 0 });

describe('memory', () => storeConformance({ test, open: inMemory }));
describe('SQLite', () => storeConformance({ test, open: inFile }));

test.each<[Flaw, string]>([
  ['compare-and-swap as a read and then a write', 'racing writers that name one version'],
  ['a quota as a count and then a write', '16 racing creators'],
  ['an append as a look at the head and then a write', '12 racing appends'],
  ['settling without the epoch', 'the old receipt is stale'],
  ['follow-ups as a second step', 'never seen apart'],
  ['a renewal that changes nothing', 'a renewed lease ends'],
  ['dedup keys ignored', 'racing enqueues'],
  ['a redrive across namespaces', 'a redrive skips'],
  ['keys in the order of UTF-16', 'keys are listed in the order'],
  ['expiry one millisecond late', 'the instant that it expires'],
  ['lone surrogates replaced', 'is not Unicode'],
  ['no sweep', 'a sweep removes'],
])('the suite rejects a driver with %s', async (flaw, catcher) => {
  const runs = [];
  storeConformance({
    test: (name, run) => name.includes(catcher) && runs.push(run),
    open: (clock) => withFlaw(inMemory(clock), flaw),
  });
  expect(runs).toHaveLength(1);
  await expect(runs[0]()).rejects.toMatchObject({ code: 'ERR_ASSERTION' });
});
