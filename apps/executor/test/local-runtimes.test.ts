import { expect, test } from '@jest/globals';
import { nodeRuntime } from '../src/drivers/process/local-runtimes.ts';

test("an instance gets the platform's start-up snapshot, and none of its other flags", () => {
  const flags = ['--inspect', '--snapshot-blob=/cache/isomer.snapshot', '--env-file=.env', '--snapshot-blob=relative'];
  const runtime = nodeRuntime('/node', '/runtime.js', flags);
  expect(runtime.command(undefined)).toEqual(['/node', '--snapshot-blob=/cache/isomer.snapshot', '/runtime.js']);
  expect(runtime.command(2 ** 27).slice(0, 3)).toEqual([
    '/node',
    '--snapshot-blob=/cache/isomer.snapshot',
    '--max-old-space-size=89',
  ]);
});
