import { parseSettings } from '@isomer/service';
import * as fc from 'fast-check';
import { createEntryReader } from '../src/gateway/entry.ts';
import { createFieldPicker, FIELD_NAMES } from '../src/gateway/fields.ts';
import { gatewaySettings } from '../src/gateway/index.ts';
import { salvage } from '../src/gateway/salvage.ts';
import { MAX_ENTRY_BYTES, Splitter } from '../src/gateway/splitter.ts';
import { BODY_FORMS, createCalls, customEntry, defaultEntry } from './gateway-entries.ts';

const AT = 1_790_000_000_123;
const PREFIXES = ['/fission-function/', '/v1/'];
const PATH = '/fission-function/shop/pay';
const read = createEntryReader([], PREFIXES);

function split(body, chunkSize = Infinity) {
  const [bytes, pieces] = [Buffer.from(body), []];
  const splitter = new Splitter((text, object) => pieces.push({ text, object }));
  for (let at = 0; at < bytes.length; at += chunkSize) splitter.write(bytes.subarray(at, at + chunkSize));
  splitter.end();
  return pieces;
}
const objectsIn = (body, chunkSize) => split(body, chunkSize).map(({ object }) => object);

const awkward = fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n\r\0 aé😀\uFEFF', '\ud800'), maxLength: 8 });
const object = fc
  .record({ a: awkward, query: fc.dictionary(awkward, fc.oneof(awkward, fc.array(awkward), fc.constant(true))) })
  .map((value) => JSON.parse(JSON.stringify(value)));
const objects = fc.array(object, { minLength: 1, maxLength: 4 });
const chunkSize = fc.integer({ min: 1, max: 600 });

describe('a body', () => {
  test('gives the same entries in every form, however it is cut into chunks', async () => {
    const forms = fc.constantFrom(...Object.values(BODY_FORMS));
    await fc.assert(
      fc.property(objects, forms, chunkSize, (all, form, size) => expect(objectsIn(form(all), size)).toEqual(all)),
    );
  });

  test('loses only the line that was cut short', async () => {
    await fc.assert(
      fc.property(objects, object, objects, fc.nat(), chunkSize, (before, broken, after, cut, size) => {
        const whole = JSON.stringify(broken);
        const body = [
          BODY_FORMS.lines(before),
          whole.slice(0, 1 + (cut % (whole.length - 1))),
          BODY_FORMS.lines(after),
        ];
        expect(objectsIn(body.join('\n'), size)).toEqual([...before, undefined, ...after]);
      }),
    );
  });

  test('that is a truncated array keeps its whole entries', async () => {
    await fc.assert(
      fc.property(objects, object, fc.nat(), chunkSize, (whole, last, cut, size) => {
        const body = JSON.stringify([...whole, last]).slice(0, -2 - (cut % (JSON.stringify(last).length - 1)));
        expect(objectsIn(body, size)).toEqual([...whole, undefined]);
      }),
    );
  });

  test("never turns a caller's query into an entry, whichever character is lost", () => {
    const forged = { id: 'f'.repeat(32), end: '1790000000', path: PATH, up_s: '900', x: '}},{' };
    const entry = { request: { uri: '/"}},', querystring: forged }, start_time: AT };
    for (const body of [BODY_FORMS.array([entry, entry]), BODY_FORMS.lines([entry, entry])]) {
      for (let at = 0; at < body.length; at++) {
        expect(objectsIn(body.slice(0, at) + body.slice(at + 1))).not.toContainEqual(forged);
      }
    }
  });

  test.each([
    ['[null,{"a":1},"x,y",7,{"a":nan},{"a":2}]', [undefined, { a: 1 }, undefined, undefined, undefined, { a: 2 }]],
    ['<html>{"a":0}</html>\n{"a":1}{"a":2}', [undefined, { a: 1 }, { a: 2 }]],
    [Buffer.from('{"a":"\xff\xe2","b":"\0"}', 'latin1'), [{ a: '\uFFFD\uFFFD', b: ' ' }]],
    ['\uFEFF \r\n[]\n', []],
  ])('%j', (body, expected) => expect(objectsIn(body)).toEqual(expected));

  test('holds no more of an entry than the bound, and goes on after it', () => {
    const pieces = split(`[{"n":1,"a":"${'x'.repeat(MAX_ENTRY_BYTES)}"},{"a":1}]`, 65_536);
    expect(pieces.map(({ text }) => text.length)).toEqual([MAX_ENTRY_BYTES, 7]);
    expect(salvage(pieces[0].text)).toEqual({ n: 1 });
  });
});

test('what comes before the damage is salvaged', () => {
  expect(salvage('{"a":1,"b":{"c":[1,2],"d":"x,\\"y","e":"cu')).toEqual({ a: 1, b: { c: [1, 2], d: 'x,"y' } });
  expect(salvage('{"a":1,"b":nan,"c":3,"d":4}')).toEqual({ a: 1 });
});

describe('an entry', () => {
  test('reads the same in the default and the recommended format', async () => {
    await fc.assert(
      fc.property(fc.nat(1e9), fc.nat(900_000), (later, upMs) => {
        const call = createCalls()(AT + later, { upMs });
        const expected = { problem: undefined, startMs: call.at, upMs, status: 200, callId: call.callId, bytesIn: 612 };
        expect(read(defaultEntry(call))).toMatchObject(expected);
        expect(read(customEntry(call))).toMatchObject({ ...expected, id: call.id });
      }),
    );
  });

  test.each([
    [{ end: '1790000063.004', up_s: 60.31, up_status: '504, 200' }, 1_790_000_002_694, 60_310, 200],
    [{ msec: 1_790_000_001, upstream_response_time: '0.5, - : 0.25', status: '404' }, 1_790_000_000_250, 750, 404],
    [{ time_iso8601: '2026-09-21T16:13:21+02:00', request_time: 1, up_s: 0 }, 1_790_000_000_000, 0, 0],
    [{ start_time: 1_790_000_000.123, upstream_latency: 100.00014305115 }, AT, 100, 0],
    [{ start_time: String(AT), upstream_latency: 0.4, 'response.status': 201 }, AT, 1, 201],
  ])('%j', (fields, startMs, upMs, status) => {
    expect(read({ uri: PATH, ...fields })).toMatchObject({ problem: undefined, startMs, upMs, status });
  });

  test.each([
    [{}, 'no time'],
    [{ end: '2026-09-21T14:13:21' }, 'with a zone'],
    [{ end: AT * 1000 }, 'neither seconds'],
    [{ end: AT, up_s: -1 }, 'from 0'],
    [{ end: AT, up_s: 'fast' }, 'from 0'],
    [{ end: AT, up_status: '200' }, 'no upstream time'],
    [{ end: AT, up_s: 1, path: 7 }, 'no path'],
  ])('%j is invalid', (fields, problem) => expect(read(fields).problem).toContain(problem));

  test('of any shape is read without throwing, into whole numbers', async () => {
    const keys = fc.constantFrom('id', 'end', 'start', 'latency', 'up_s', 'up_status', 'path', 'request', 'response');
    await fc.assert(
      fc.property(fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.constant(AT))), (fields) => {
        const { startMs, endMs, upMs = 0, status } = read(fields);
        expect([startMs, endMs, upMs, status].every((n) => Number.isSafeInteger(n) && n >= 0)).toBe(true);
      }),
    );
  });

  test('may have other keys, and a mapped key loses its usual meaning', () => {
    const variables = { INGEST_FIELDS: 'up_s=upstream_latency, path=req.p end=ts' };
    const mapped = createEntryReader(parseSettings(gatewaySettings, variables).INGEST_FIELDS, PREFIXES);
    expect(mapped({ uri: '/other', req: { p: PATH }, ts: AT, upstream_latency: 1.5 })).toMatchObject({
      upMs: 1500,
      endMs: AT,
      path: { place: { first: 'shop', second: 'pay' } },
    });
    expect(() => parseSettings(gatewaySettings, { INGEST_FIELDS: 'cookie=c' })).toThrow('fields among id, start');
  });
});

test('every field is found under its own name', () => {
  const entry = Object.fromEntries(FIELD_NAMES.map((name) => [name, `the ${name}`]));
  expect(createFieldPicker([])(entry)).toEqual(entry);
});
