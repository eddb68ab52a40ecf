import { configMaps } from '@isomer/api';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { MAX_EVENT_BYTES, watchEvents } from '../src/watch-stream.ts';

async function* arriving(chunks: Uint8Array[]) {
  yield* chunks;
}

const parse = (...chunks: Uint8Array[]) => Array.fromAsync(watchEvents(arriving(chunks), 'the server', configMaps));
const added = (value: string) => ({ type: 'ADDED', object: { metadata: { resourceVersion: '1' }, data: { value } } });
const line = (event: unknown) => Buffer.from(`${JSON.stringify(event)}\n`);

test('events survive any split into chunks, even within a character', async () => {
  const values = fc.array(fc.string({ unit: 'grapheme' }));
  await fc.assert(
    fc.asyncProperty(values, fc.array(fc.nat()), async (values, positions) => {
      const bytes = Buffer.concat(values.map(added).map(line));
      const cuts = [0, ...positions.map((at) => at % (bytes.length + 1)).sort((a, b) => a - b)];
      const events = await parse(...cuts.map((from, index) => bytes.subarray(from, cuts[index + 1])));
      expect(JSON.stringify(events)).toBe(JSON.stringify(values.map(added)));
    }),
  );
});

test('an event that was cut off is not delivered', async () => {
  expect(await parse(line(added('a')), line(added('b')).subarray(0, 20))).toEqual([added('a')]);
});

test.each([
  [{ code: 410, reason: 'Expired' }, 'EXPIRED'],
  [{ code: 504, details: { causes: [{ reason: 'ResourceVersionTooLarge' }] } }, 'EXPIRED'],
  [{ code: 500 }, 'SERVER_ERROR'],
])('the error event %j is thrown as %s', async (status, code) => {
  await expect(parse(line({ type: 'ERROR', object: { kind: 'Status', ...status } }))).rejects.toMatchObject({ code });
});

test.each(['<html>\n', 'null\n', '{"type":"ADDED"}\n'])('%j is refused', async (text) => {
  await expect(parse(Buffer.from(text))).rejects.toMatchObject({ code: 'BAD_RESPONSE' });
});

test('an endless line is refused', async () => {
  await expect(parse(Buffer.alloc(MAX_EVENT_BYTES), Buffer.from('x'))).rejects.toMatchObject({ code: 'BAD_RESPONSE' });
});
