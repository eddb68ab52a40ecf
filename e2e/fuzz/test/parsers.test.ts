import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { mutationsOf, withoutHanging } from './mutation.ts';
import { PARSERS } from './parsers.ts';

/** False if the parser refuses the input in one of its own ways. */
function accepts({ read, refuses = [], holds }, input) {
  let result;
  try {
    result = read(input);
  } catch (error) {
    if (refuses.some((own) => own === error.code || own === error.constructor)) return false;
    throw error;
  }
  if (result !== undefined) holds?.(result, input);
  return result !== undefined;
}

test.each(Object.keys(PARSERS))('%s: damaged input is read or refused, and never hangs', async (name) => {
  const parser = PARSERS[name];
  expect(parser.samples.filter((sample) => !accepts(parser, sample))).toEqual([]);
  await fc.assert(
    fc.property(mutationsOf(parser.samples), (input) => void withoutHanging(() => accepts(parser, input))),
  );
});

test.each([
  ['spec files', `${'- '.repeat(8000)}a\nb`],
  ['price plans', `${'- '.repeat(8000)}a\nb`],
  ['ignore rules', `keep${'/**'.repeat(300)}/b`],
  ["a spec's exclusions", `keep/**${'.'.repeat(40_000)}`],
])('%s: what longer fuzzing once found stays fixed', (name, input) => {
  expect(() => withoutHanging(() => accepts(PARSERS[name], input))).not.toThrow();
});

test('a loop that never ends is noticed', () => {
  expect(() => withoutHanging(() => /(a+)+$/.test(`${'a'.repeat(64)}!`), 20)).toThrow('timed out');
});
