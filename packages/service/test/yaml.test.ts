import { expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { createYamlExpander, parseYaml, parseYamlDocuments } from '../src/yaml.ts';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const tower = (base, wrap, floors = 12) =>
  [`a0: &a0 ${base}`, ...times(floors, (at) => `a${at + 1}: &a${at + 1} ${wrap(times(9, () => `*a${at}`))}`)].join(
    '\n',
  );

test.each([
  ['aliases of text', tower('lol', (all) => `[${all}]`)],
  ['aliases of empty lists', tower('[]', (all) => `[${all}]`)],
  ['merges', tower('{}', (all) => `{<<: [${all}]}`)],
  ['two wide levels', `a: &a []\nb: &b [${times(1000, () => '*a')}]\nc: [${times(1000, () => '*b')}]`],
  ['one long text', `a: &a ${'x'.repeat(10_000)}\nb: [${times(4000, () => '*a')}]`],
  ['a list that holds itself', '&a [*a]'],
  ['a mapping that merges itself', '&a {<<: *a}'],
  ['deep lists', '['.repeat(102) + ']'.repeat(102)],
  ['lists that aliases make deep', ['- &a0 []', ...times(101, (at) => `- &a${at + 1} [*a${at}]`)].join('\n')],
])('a bomb of %s is refused', (_, text) => {
  expect(() => parseYaml(text, { merge: true })).toThrow('too large or too deep');
});

test.each([
  ['- ', /too deep/],
  ['[', /too deep/],
  ['a: ', /too deep/],
  [']', /Unexpected/],
  [',', /Unexpected ,/],
])('a flood of %j gives one error', (piece, message) => {
  const documents = [...parseYamlDocuments(`${piece === ',' ? '[' : ''}${piece.repeat(5000)}\nb`, {})];
  expect(documents.flatMap(({ errors }) => errors.map((error) => error.message))).toEqual([
    expect.stringMatching(message),
  ]);
});

test('the documents of a file share one bound', () => {
  const one = `a: &a [${times(1000, () => 1)}]\nb: [${times(600, () => '*a')}]\n`;
  const [expand, [first, second]] = [createYamlExpander(), parseAllDocuments(`${one}---\n${one}`)];
  expect(expand(first).b).toHaveLength(600);
  expect(() => expand(second)).toThrow('too large');
});

test.each(['', 'a: &a {x: 1}\nb: {<<: *a, y: &a 2}\nc: *a', '- &a [&a 1, *a]\n- *a', '[a: 1, a: 2]'])(
  '%j is read as the library reads it',
  (text) => expect(parseYaml(text, { merge: true })).toEqual(parse(text, { merge: true })),
);

test('a repeated key, and an alias of nothing, are errors', () => {
  expect(() => parseYaml('a: [{b: 1, b: 2}]')).toThrow('must be unique');
  expect(parseYaml('b: 1\nb: 2', { uniqueKeys: false })).toEqual({ b: 2 });
  expect(() => parseYaml('a: *b')).toThrow('Unresolved alias');
});

test('a key that is given twice is named by its line', () => {
  expect(() => parseYaml('a: 1\nb:\n  c: 1\n  c: 2\n')).toThrow('Map keys must be unique at line 4, column 3');
});
