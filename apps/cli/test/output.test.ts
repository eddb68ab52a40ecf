import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { callPath } from '../src/commands/function/call.ts';
import { serialize } from '../src/output/formats.ts';
import { formatAge, formatTable } from '../src/output/table.ts';
import { Terminal } from '../src/output/terminal.ts';
import { capture } from './support.ts';

const awkward = fc.string({ unit: fc.constantFrom(...'a :#"\n\r\t\x1b\x07\x7f\x9b\u202e\u2028é') });
const obeyed = /[^\P{Cc}\n]|[\u202e\u2028]/u;

test('a table has one line for each row and no control codes, whatever its cells hold', async () => {
  await fc.assert(
    fc.property(fc.array(awkward), (cells) => {
      const table = formatTable([{ title: 'TEXT', value: (cell) => cell }], cells);
      expect(table).not.toMatch(obeyed);
      expect(table.split('\n')).toHaveLength(cells.length + 1);
    }),
  );
});

test('columns line up, and an empty cell is a dash', () => {
  const columns = ['a', 'b'].map((key) => ({ title: key.toUpperCase(), value: (row) => row[key] }));
  expect(formatTable(columns, [{ a: 'long', b: 0 }, { b: false }])).toBe('A      B\nlong   0\n-      false');
});

test('JSON and YAML keep every value, and hold no control codes', async () => {
  await fc.assert(
    fc.asyncProperty(fc.oneof(awkward, fc.constantFrom('no', 'on', '010', '1e3', '12:30')), async (text) => {
      const [json, yaml] = [await serialize({ text }, 'json'), await serialize({ text }, 'yaml')];
      expect([JSON.parse(json), parse(yaml), parse(yaml, { version: '1.1' })]).toEqual(Array(3).fill({ text }));
      expect((json + yaml).replaceAll('\t', '')).not.toMatch(obeyed);
    }),
  );
});

test.each([
  [false, '\x1b[2Jé'],
  [true, '\\x1b[2Jé\n'],
])('a body copied to a terminal (%s) is %j', async (isTTY, expected) => {
  const stdout = capture({ isTTY });
  const bytes = Buffer.from('\x1b[2Jé');
  await new Terminal({ stdout }).copy(Readable.from([bytes.subarray(0, -1), bytes.subarray(-1)]));
  expect(stdout.text()).toBe(expected);
});

test.each([
  ['body', '\nwarning: a\nwarning: b\n'],
  ['body\n', 'warning: a\nwarning: b\n'],
])('a note after the copied bytes %j starts on its own line', async (body, expected) => {
  const [stdout, stderr] = [capture(), capture()];
  const terminal = new Terminal({ stdout, stderr });
  await terminal.copy(Readable.from([Buffer.from(body)]));
  terminal.warn('a');
  terminal.warn('b');
  expect([stdout.text(), stderr.text()]).toEqual([body, expected]);
});

test('ages use the largest unit that has passed twice', () => {
  const ages = [-5, 119, 120, 7200, 172_800].map((seconds) => formatAge(new Date(0).toISOString(), seconds * 1000));
  expect(ages).toEqual(['0s', '119s', '2m', '2h', '2d']);
});

test.each([
  [{}, '/f'],
  [{ subpath: 'a b/é😀#/x%2Fy/100%' }, '/f/a%20b/%C3%A9%F0%9F%98%80%23/x%2Fy/100%25'],
  [{ query: ['q=a&b', 'q=1=2', 'flag'] }, '/f?q=a%26b&q=1%3D2&flag='],
  [{ subpath: '/x?a=1', query: ['b=2'] }, '/f/x?a=1&b=2'],
])('fn test with %j calls %s', (flags, path) => {
  expect(callPath('/f', flags)).toBe(path);
});
