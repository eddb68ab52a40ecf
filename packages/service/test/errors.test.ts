import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { describeError, errorCode, PlatformError } from '../src/index.ts';

test('a platform error keeps its code, cause and class name', () => {
  class Missing extends PlatformError {}
  const error = new Missing('MISSING', 'It is gone.', { cause: 'why' });
  expect(error).toMatchObject({ name: 'Missing', code: 'MISSING', cause: 'why' });
});

test('the code of anything thrown is a string or nothing', async () => {
  expect(await readFile('/no/such/file').catch(errorCode)).toBe('ENOENT');
  for (const thrown of [null, undefined, 'text', new Error(), { code: 20 }]) expect(errorCode(thrown)).toBeUndefined();
});

test.each([
  [new PlatformError('X', 'It broke.', { hint: 'Fix it.' }), 'It broke. Fix it.'],
  [new Error('plain'), 'plain'],
  [Object.assign(new AggregateError([]), { code: 'ECONNREFUSED' }), 'ECONNREFUSED'],
  ['text', 'text'],
  [null, 'null'],
])('anything thrown can be described (%#)', (thrown, description) => {
  expect(describeError(thrown)).toBe(description);
});
