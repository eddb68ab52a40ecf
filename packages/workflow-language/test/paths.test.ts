import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { jsonpath } from 'json-p3';
import { checkPath, INVALID_PATH, readPath, writePath } from '../src/index.ts';

const invalid = (text) => expect.objectContaining({ code: INVALID_PATH, message: expect.stringContaining(text) });
const order = {
  'order-id': 7,
  "it's": null,
  items: [
    { sku: 'a', price: 5, tags: ['new'] },
    { sku: 'b', price: 20, tags: ['old', 'sale'] },
  ],
};

test.each([
  ['', order],
  ['$.order-id', 7],
  ["$['it\\'s']", null],
  ['$["\\u0069tems"][ -1 ].sku', 'b'],
  ['$.items[?(@.price > 10 && !@.gone)].sku', 'b'],
  ["$.items[?(@.tags[*] == 'sale')].sku", 'b'],
  ["$.items[?(@.sku in ['x', 'b'])].price", 20],
  ['$..price', 5],
])('%j finds its value', (path, value) => {
  expect(readPath(path, order)).toEqual({ found: true, value });
});

test.each(['$.constructor', '$.__proto__', '$.items.length', '$.items.0', '$.items[0].sku[0]', '$..toString'])(
  '%s finds nothing that JSON does not hold',
  (path) => expect(readPath(path, order)).toEqual({ found: false, value: null }),
);

test.each([
  ['order', 'needs "$" at character 1'],
  ['$.', 'needs a name or "*" at its end'],
  ['$.a b', "at character 4; write an unusual name as ['a b']"],
  ["$['a", "needs a closing '"],
  ['$[(@.length-1)]', 'at character 3'],
  ['$[?(@.a =~ /(a+)+$/)]', 'a filter has only'],
  ['$[?(@.a-1 > 0)]', 'a filter has only'],
  ['$[?(process.exit())]', 'needs a path or a value'],
  [`$${'.a'.repeat(512)}`, 'is longer than 1024'],
])('malformed path %# is refused', (path, reason) => {
  expect(checkPath(path)).toContain(reason);
  expect(() => readPath(path, order)).toThrow(invalid(reason));
});

const name = fc.constantFrom('a', 'b', 'é');
const scalar = fc.constantFrom(0, 1, 2.5, '', 'a', 'b', true, null);
function documents(depth) {
  if (depth === 0) return scalar;
  const child = documents(depth - 1);
  return fc.oneof(scalar, fc.array(child, { maxLength: 4 }), fc.dictionary(name, child), fc.dictionary(name, child));
}
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const index = fc.integer({ min: -4, max: 4 });
const bound = fc.oneof(index, fc.constant(''));
const query = fc.constantFrom('@', '@.a', '@.b', '@[0]', '@.a.b', '$.a');
const operator = fc.constantFrom('==', '!=', '<', '<=', '>', '>=');
const simple = fc.oneof(
  query,
  joined(
    query,
    operator,
    scalar.map((value) => JSON.stringify(value)),
  ),
);
const filter = fc.oneof(simple, joined('!(', simple, ')'), joined(simple, ' || ', simple, ' && ', simple));
const selector = fc.oneof(
  joined("'", name, "'"),
  index,
  fc.constant('*'),
  joined(bound, ':', bound, ':', bound),
  joined('?', filter),
);
const segment = fc.oneof(
  joined(fc.constantFrom('.', '..'), fc.oneof(name, fc.constant('*'))),
  joined(fc.constantFrom('[', '..['), fc.array(selector, { minLength: 1, maxLength: 2 }), ']'),
);
const paths = fc.array(segment, { maxLength: 3 }).map((segments) => `$${segments.join('')}`);

test('a read gives the first match of an RFC 9535 library', async () => {
  let matches = 0;
  const property = fc.property(paths, documents(3), (path, generated) => {
    const document = JSON.parse(JSON.stringify(generated));
    const values = jsonpath.query(path, document).values();
    if (values.length > 0 && path !== '$') matches++;
    expect(readPath(path, document)).toEqual({ found: values.length > 0, value: values[0] ?? null });
  });
  await fc.assert(property, { numRuns: 3000 });
  expect(matches).toBeGreaterThan(300);
});

test('any text is either read or refused with a reason', async () => {
  const piece = fc.constantFrom(...'$@.[]()?*:,\'"\\!=<&| a1-', '..', '[?', '==', '&&', ' in ');
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const path = `$${pieces.join('')}`;
    const reason = checkPath(path);
    if (reason) expect(() => readPath(path, order)).toThrow(invalid(reason));
    else expect(readPath(path, order)).toHaveProperty('found');
  });
  await fc.assert(property, { numRuns: 400 });
});

const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], { end: 1 });

test.each([
  ['descents', '$..*..*..*..*..*.x', nested(200)],
  ['unions', `$${'[0,0]'.repeat(100)}.x`, nested(200)],
  ['filters in filters', '$[?$[?$[?$[?@.x]]]]', Array(200).fill(0)],
  ['comparisons of long texts', '$[?$[*] < $[*]]', Array(50).fill('x'.repeat(1e6))],
])('the step budget ends %s that multiply', (_, path, document) => {
  expect(() => readPath(path, document)).toThrow(invalid('takes more than 1000000 steps'));
});

test('neither a deep document nor a deep path overflows the stack', () => {
  expect(readPath('$..end', nested(100_000)).value).toBe(1);
  expect(readPath(`$[?${'('.repeat(500)}@${')'.repeat(500)}]`, [1]).value).toBe(1);
  expect(checkPath(`$[?${'('.repeat(1000)}`)).toContain('at its end');
});

test('what is written is read back, and the document stays as it was', async () => {
  const places = fc.array(fc.oneof(joined('.', name), joined('[', index, ']')), { maxLength: 3 });
  const property = fc.property(places, documents(3), (steps, document) => {
    const [path, before] = [`$${steps.join('')}`, JSON.stringify(document)];
    try {
      expect(readPath(path, writePath(path, document, 'new')).value).toBe('new');
    } catch (error) {
      expect(error).toEqual(invalid('cannot be written'));
      expect(readPath(path, document).found).toBe(false);
    }
    expect(JSON.stringify(document)).toBe(before);
  });
  await fc.assert(property, { numRuns: 500 });
});

test('a write makes missing parents, keeps the rest, and reaches no prototype', () => {
  expect(writePath('$.a.b', null, 1)).toEqual({ a: { b: 1 } });
  expect(writePath('$.a[-1].b', { a: [0, { c: 2 }], d: 3 }, 1)).toEqual({ a: [0, { b: 1, c: 2 }], d: 3 });
  expect(JSON.stringify(writePath('$.__proto__.x', {}, 1))).toBe('{"__proto__":{"x":1}}');
  expect(writePath('$.constructor.prototype.x', {}, 1)).toEqual({ constructor: { prototype: { x: 1 } } });
  expect({}.x).toBeUndefined();
});

test.each([
  ['$.items[0].sku.x', 'items[0].sku is a string'],
  ['$.items[2]', 'items is an array of 2'],
  ['$[0]', 'the document is an object'],
  ['$.items[*].x', 'must name one place'],
  ['$..x', 'must name one place'],
])('%s cannot be written', (path, reason) => {
  expect(() => writePath(path, order, 1)).toThrow(invalid(reason));
});
