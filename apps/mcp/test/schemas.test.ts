import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { ArgumentChecker } from '../src/schema/checker.ts';
import { mistakesIn } from '../src/schema/explain.ts';
import { schemaProblem } from '../src/schema/read.ts';

const of = (a, more = {}) => ({ type: 'object', properties: { a }, ...more });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test('each mistake has its place, and what would be right', () => {
  const item = of({ type: 'integer', minimum: 1 }, { required: ['a'], additionalProperties: false });
  const schema = {
    type: 'object',
    $defs: { item, sku: { type: 'string', pattern: '^[A-Z]+$' } },
    properties: {
      sku: { $ref: '#/$defs/sku' },
      'a/b c': { enum: ['x', 'y'] },
      items: { type: 'array', items: { $ref: '#/$defs/item' }, maxItems: 1 },
    },
    required: ['constructor'],
  };
  expect(schemaProblem(schema)).toBeUndefined();
  expect(mistakesIn({ sku: 'a', 'a/b c': 1, items: [{ a: 0 }, { a: 1, b: 2 }] }, schema)).toEqual([
    'arguments: The value does not have required property "constructor".',
    'arguments.sku: String does not match the pattern ^[A-Z]+$',
    'arguments["a/b c"]: The value does not match any of ["x","y"].',
    'arguments.items: Array has too many items (2 > 1).',
    'arguments.items[0].a: 0 is less than 1.',
    'arguments.items[1].b: There is no such property. Leave it out, or use one of: a.',
  ]);
  expect(mistakesIn({ a: times(50, String) }, of({ items: { type: 'null' } })).slice(10)).toEqual(['There are more.']);
});

test.each(
  [
    ['needs "type"', { properties: {} }],
    ['#/properties/a/type: expected one of', of({ type: 'text' })],
    ['#/required: expected array', of({}, { required: 'a' })],
    ['#/properties/a: expected an object', of(true)],
    ['nothing is fetched', of({ $ref: 'other.json' })],
    ['nothing is fetched', of({ $ref: '#/hidden' }, { hidden: { pattern: '(' } })],
    ['use $ref', of({ $dynamicRef: '#a' })],
    ['Invalid regular expression', of({ pattern: '(' })],
    ['4096 characters', of({ pattern: 'a'.repeat(4097) })],
    ['65536 bytes', of({ description: 'é'.repeat(33_000) })],
    ['32 deep', times(20_000, Number).reduce((inner) => of(inner), {})],
    ['5000 values', of({ enum: times(5000, Number) })],
    ['names are too long', of({}, { $defs: { ['n'.repeat(20_000)]: { allOf: times(100, () => ({})) } } })],
  ].map(([why, schema]) => [why, () => schema]),
)('a schema is refused: %s', (why, schema) => {
  expect(schemaProblem(schema())).toContain(why);
});

const twice = (level) => [`d${level}`, { allOf: times(2, () => ({ $ref: `#/$defs/d${level + 1}` })) }];

test.each([
  ['a pattern that backtracks', of({ pattern: '^(a+)+$' })],
  [
    'references that double',
    of({ $ref: '#/$defs/d0' }, { $defs: { ...Object.fromEntries(times(60, twice)), d60: {} } }),
  ],
  ['a reference to itself', of({ $ref: '#/properties/a' })],
])('%s ends in an error', (_, schema) => {
  expect(schemaProblem(schema)).toBeUndefined();
  const objection = new ArgumentChecker(new ManualClock()).objectionTo(
    { a: `${'a'.repeat(60)}!` },
    JSON.stringify(schema),
    'x',
  );
  expect(objection).toEqual({ outcome: 'unchecked', text: expect.stringContaining('the function was not called') });
});

test("slow checks use up their own namespace's time, which comes back", async () => {
  const clock = new ManualClock();
  const checker = new ArgumentChecker(clock);
  const check = (a, namespace) =>
    checker.objectionTo({ a }, JSON.stringify(of({ pattern: '^(a+)+$' })), namespace)?.outcome;
  expect(times(5, () => check(`${'a'.repeat(60)}!`, 'slow'))).toContain('busy');
  expect(times(20, () => check('a', 'other'))).not.toContain('busy');
  await clock.advance(10_000);
  expect(check('a', 'slow')).toBeUndefined();
});

test('text in a schema stays text', () => {
  const name = '"]);globalThis.ran=true;//';
  const schema = { type: 'object', properties: { [name]: { const: name } }, required: [name] };
  expect(mistakesIn({ [name]: name }, schema)).toEqual([]);
  expect(globalThis.ran).toBeUndefined();
});

test('whatever schema is accepted can check any arguments', async () => {
  const names = 'type enum const required properties items allOf oneOf not if then pattern format minimum uniqueItems';
  const keyword = fc.constantFrom(
    ...`${names} additionalProperties patternProperties dependencies contains`.split(' '),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 2, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('string', 'a', '__proto__', 1, true, null, ['a']),
      tie('schema'),
      fc.array(tie('schema'), { maxLength: 2 }),
    ),
  }));
  await fc.assert(
    fc.property(schema, fc.json({ maxDepth: 2 }), (inner, value) => {
      const whole = JSON.parse(JSON.stringify(of(inner)));
      if (schemaProblem(whole)) return;
      for (const line of mistakesIn({ a: JSON.parse(value) }, whole))
        expect(line).toMatch(/^arguments|^There are more/);
    }),
    { numRuns: 1000 },
  );
});
