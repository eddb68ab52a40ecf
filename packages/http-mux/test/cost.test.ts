import { describe, expect, test } from '@jest/globals';
import { Pattern } from '../src/pattern.ts';
import { compileProgram } from '../src/program.ts';
import { muxOf, outcome, prefix, times } from './support.ts';

const Instruction = compileProgram('a').instructions[0].constructor;

/** Counts, while `work` runs, the calls of each method. */
function countCalls(methods, work) {
  let calls = 0;
  const originals = methods.map(([owner, name]) => owner[name]);
  for (const [index, [owner, name]] of methods.entries()) {
    owner[name] = function (...args) {
      calls++;
      return originals[index].apply(this, args);
    };
  }
  try {
    work();
  } finally {
    for (const [index, [owner, name]] of methods.entries()) owner[name] = originals[index];
  }
  return calls;
}

const CHARACTER_TESTS = [[Instruction.prototype, 'matchRune']];
const OPERATIONS = [
  ...CHARACTER_TESTS,
  [Map.prototype, 'get'],
  [Map.prototype, 'set'],
  [Array.prototype, 'includes'],
  [Pattern.prototype, 'match'],
];

test.each([
  ['/literal/#', '/literal/#'],
  ['/t#/items/{id}', '/t#/items/7'],
  ['/{tenant}/x#', '/acme/x#'],
  ['/r#/{id:[0-9]+}', '/r#/7'],
  ['/{id:[0-9]+}/r#', '/7/r#'],
  ['/r#-{id}.download.json', '/r#-7.download.json'],
  ['/{path:.*}/x#', '/a/b/x#'],
  ['/p#', '/p#/more', { kind: 'prefix' }],
  ['/hosted', '/hosted', { host: 'h#' }],
])('%s takes as many operations among 10,000 routes as among 10', (template, path, fields = {}) => {
  const [few, many] = [10, 10_000].map((count) => {
    const fill = (text, index = count - 1) => text?.replace('#', String(index).padStart(4, '0'));
    const routeAt = (index) => ({
      id: `#${index}`,
      path: fill(template, index),
      kind: fields.kind ?? 'exact',
      host: fill(fields.host, index),
      methods: ['GET'],
    });
    const mux = muxOf(times(count, routeAt));
    const found = [];
    const operations = countCalls(OPERATIONS, () => {
      mux.remove(`#${count - 1}`);
      mux.add({ ...routeAt(count - 1), value: 'last' });
      for (const method of ['GET', 'PUT']) found.push(outcome(mux, fill(path), { method, host: fill('h#') }));
    });
    expect(found).toEqual(['last', 'method-not-allowed']);
    return operations;
  });
  expect(many).toBe(few);
});

test('long routes that all fit one path cost no more to look through than short ones', () => {
  const [short, long] = [8, 400].map((length) => {
    const start = (index) => times(6, (bit) => ((index >> bit) & 1 ? '/{x}' : '/a')).join('');
    const mux = muxOf(times(64, (index) => ({ id: `#${index}`, path: start(index) + '/a'.repeat(length) })));
    return countCalls([[Map.prototype, 'get']], () => expect(outcome(mux, '/a'.repeat(6 + length))).toBe('#0'));
  });
  expect(long).toBeLessThan(2 * short);
});

test('a literal match makes no new result', () => {
  const mux = muxOf(['/a']);
  expect(mux.match('GET', '', '/a')).toBe(mux.match('GET', '', '/a'));
});

test('(a+)+b takes linear work on 5,000 characters', () => {
  const mux = muxOf(['/{v:(a+)+b}']);
  const path = `/${'a'.repeat(5000)}`;
  expect(countCalls(CHARACTER_TESTS, () => mux.match('GET', '', path))).toBeLessThan(4 * path.length);
  expect([outcome(mux, path), outcome(mux, `${path}b`)]).toEqual(['not-found', '/{v:(a+)+b}']);
});

test.each(['/{v:.*}', '/{name}.{ext}', '/{v:[a-z.]+}/{rest:.*}'])('%s works on the longest path', (template) => {
  const path = `/${'a'.repeat(16_000)}.b${template.includes('rest') ? '/c' : ''}`;
  expect(outcome(muxOf([template]), path)).toBe(template);
});

describe('costly patterns', () => {
  const costly = (owner, index) => ({ id: `${owner}${index}`, path: `/{v:(?:.*){100}[!${index}]!}`, owner });
  const allowance = (path) => 10_000 + 32 * Math.min(path.length, 4096);
  const ordinary = ['/plain', '/items/{id}', '/n/{id:[0-9]+}', '/{name}.{ext}'];
  const overBudget = [];
  const mux = muxOf(
    [...times(200, (index) => costly('greedy', index)), ...ordinary.map((path) => ({ path, owner: 'modest' }))],
    { onOverBudget: (owner) => overBudget.push(owner) },
  );

  test.each([
    ['/plain', '/plain'],
    ['/items/{id}', '/items/7'],
    ['/n/{id:[0-9]+}', '/n/7'],
    ['/{name}.{ext}', `/${'a'.repeat(5000)}.txt`],
  ])("stop at their owner's allowance, and leave another's %s reachable", (template, path) => {
    overBudget.length = 0;
    expect(countCalls(CHARACTER_TESTS, () => expect(outcome(mux, path)).toBe(template))).toBeLessThan(allowance(path));
    expect(overBudget).toEqual(['greedy']);
  });

  test('do not run when they could not win', () => {
    const older = muxOf(['/plain', '/n/{id:[0-9]+}', costly('greedy', 0), prefix('/{v:(?:.*){100}!}')]);
    expect(countCalls([[Pattern.prototype, 'match']], () => older.match('GET', '', '/plain'))).toBe(0);
    expect(countCalls([[Pattern.prototype, 'match']], () => older.match('GET', '', '/n/7'))).toBe(1);
  });

  test('of many owners stop at eight allowances, and leave routes without patterns reachable', () => {
    const crowded = muxOf([...times(100, (index) => costly(`owner${index}-`, 0)), '/{v}']);
    const path = `/${'a'.repeat(100)}`;
    const work = countCalls(CHARACTER_TESTS, () => expect(outcome(crowded, path)).toBe('/{v}'));
    expect(work).toBeGreaterThan(allowance(path));
    expect(work).toBeLessThan(8 * allowance(path));
  });
});
