import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, test } from '@jest/globals';
import { expectFlawsRejected, expectLinearizable } from './linearizability/proofs.ts';

const directory = mkdtempSync(join(tmpdir(), 'isomer-histories-'));
afterAll(() => rmSync(directory, { recursive: true }));

test('processes that share a SQLite file see a linearizable store, while they are killed', () =>
  expectLinearizable(
    { driver: 'sqlite', dsn: join(directory, 'sound') },
    { 'a kill': (clients) => clients.killOne() },
  ));

test('the histories of broken drivers are rejected', () =>
  expectFlawsRejected({ driver: 'sqlite', dsn: join(directory, 'flawed') }));
