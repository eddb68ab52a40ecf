import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { RuntimeProcess } from '../src/drivers/process/runtime-process.ts';
import { environment } from './support/objects.ts';

const root = mkdtempSync(join(tmpdir(), 'isomer-runtime-process-'));
afterAll(() => rmSync(root, { recursive: true }));

test('a process that was killed for its memory does not then pass the check for having none', async () => {
  const template = { environment: environment(), memoryLimitBytes: 1 };
  const runtime = new RuntimeProcess({ template, command: ['/bin/sleep', '60'], root, inherited: {} });
  runtime.enforceMemoryLimit();
  await runtime.ended;
  await expect(runtime.checkMemoryNow()).rejects.toThrow('exceeded its memory limit of 1 bytes');
});
