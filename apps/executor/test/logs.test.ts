import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { LineSplitter, MAX_LINE_BYTES } from '../src/logs/lines.ts';
import { LogStore } from '../src/logs/log-store.ts';
import { streamLogs } from '../src/logs/log-stream.ts';

const CALL = '0b8f3f0e-7c1d-4a55-9d4e-2f6a1c9b7e10';
const newStore = (limits = {}) =>
  new LogStore({ bytesPerFunction: 1e6, totalBytes: 1e7, ...limits }, new ManualClock());
const textsOf = (entries) => entries.map(({ text }) => text);

function split(chunks) {
  const lines = [];
  const splitter = new LineSplitter((line) => lines.push(line));
  for (const chunk of chunks) splitter.write(Buffer.from(chunk));
  splitter.end();
  return lines;
}

test('lines come out whole wherever their bytes were cut', async () => {
  const line = fc.string({ unit: 'grapheme' });
  await fc.assert(
    fc.property(
      fc.array(line),
      fc.constantFrom('\n', '\r\n'),
      fc.integer({ min: 1, max: 9 }),
      (lines, ending, size) => {
        const bytes = Buffer.from(lines.map((text) => text + ending).join(''));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.subarray(at * size, (at + 1) * size),
        );
        expect(split(chunks)).toEqual(lines);
      },
    ),
  );
});

test('an overlong line is cut and says so, and an unfinished one is kept', () => {
  const full = 'x'.repeat(MAX_LINE_BYTES);
  expect(split([full, 'more', '!\nlast'])).toEqual([`${full}… (5 more bytes)`, 'last']);
});

test('each function keeps its newest lines, within both bounds', async () => {
  const write = fc.record({
    key: fc.constantFrom('a', 'b', 'c', 'd'),
    text: fc.string({ maxLength: 300, size: 'max' }),
  });
  await fc.assert(
    fc.property(fc.array(write, { minLength: 1, maxLength: 200, size: 'max' }), (writes) => {
      const store = newStore({ bytesPerFunction: 2000, totalBytes: 5000 });
      for (const { key, text } of writes) store.append(key, 'i', 'stdout', text);
      const sizes = ['a', 'b', 'c', 'd'].map((key) => {
        const kept = textsOf(store.read(key));
        const all = textsOf(writes.filter((entry) => entry.key === key));
        expect(kept).toEqual(all.slice(all.length - kept.length));
        return kept.reduce((sum, text) => sum + 200 + text.length, 0);
      });
      expect(Math.max(...sizes)).toBeLessThanOrEqual(2000);
      expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(5000);
      expect(store.read(writes.at(-1).key).at(-1).text).toBe(writes.at(-1).text);
    }),
  );
});

async function readAll(stream) {
  return (await new Response(stream).text()).split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

test("a follower gets one call's stored lines and its later ones, until the function is deleted", async () => {
  const store = newStore();
  let closed = 0;
  for (const line of [`[call ${CALL}] one`, `[call ${CALL}] two`, 'other']) store.append('f', 'i', 'stdout', line);
  const stream = streamLogs(
    store,
    'f',
    { follow: true, tail: 1, callId: CALL },
    new AbortController().signal,
    () => closed++,
  );
  store.append('f', 'i', 'stderr', `[call ${CALL}] three`);
  store.forget('f');
  expect([textsOf(await readAll(stream)), closed]).toEqual([['two', 'three'], 1]);
});

test('a follower that does not read misses lines instead of filling memory, and is told', async () => {
  const store = newStore();
  const stopping = new AbortController();
  const reader = streamLogs(store, 'f', { follow: true }, stopping.signal, () => {}).getReader();
  for (let line = 0; line < 1000; line++) store.append('f', 'i', 'stdout', 'x'.repeat(10_000));
  for (let line = 0; line < 10; line++) await reader.read();
  store.append('f', 'i', 'stdout', 'caught up');
  stopping.abort();
  const rest = [];
  for (let next = await reader.read(); !next.done; next = await reader.read())
    rest.push(JSON.parse(Buffer.from(next.value)));
  expect(rest.length).toBeLessThan(500);
  expect(textsOf(rest.slice(-2))).toEqual([expect.stringMatching(/^\d+ lines came too fast/), 'caught up']);
});

test("a namespace that has its share of the store loses its own lines, not another's", () => {
  const store = newStore({ totalBytes: 2000, bytesFor: (namespace) => (namespace === 'loud' ? 1000 : undefined) });
  store.append('quiet/a', 'i', 'stdout', 'kept');
  for (let index = 0; index < 100; index++) store.append(`loud/f${index}`, 'i', 'stdout', 'noise');
  expect(['quiet/a', 'loud/f95', 'loud/f96'].map((key) => textsOf(store.read(key)))).toEqual([['kept'], [], ['noise']]);
});
