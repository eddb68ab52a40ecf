// Inputs that are nearly right: valid samples, cut into tokens and damaged. Bytes are handled as Latin-1 text.
import { createContext, Script } from 'node:vm';
import * as fc from 'fast-check';

/** Far above what any input here needs, on any machine. It tells a hang from an answer, and measures no speed. */
const HANG_MS = 20_000;
const MAX_PUMPED = 16_384;

const TEXT_TOKEN = /[a-z_]+|\d+|./gisu;
const AWKWARD_TEXT = [
  ...'\0\t\n\r "\'\\%/.,:;=*?!#$&@-+()[]{}<>|é😀\ufeff\u2028',
  ...['\ud800', '0', '-1', '1e999', '4294967296', '9'.repeat(400), '%00', '%ff', '__proto__', 'constructor'],
];
const AWKWARD_BYTES = ['\0', '\x01', '\x7f', '\x80', '\xff', '\xff\xff\xff\xff', '\x7f\xff\xff\xff', '\xff'.repeat(9)];

/** Each gives what replaces a run of tokens. */
const EDITS = {
  drop: () => [],
  insert: (run, token) => [token, ...run],
  replace: (run, token) => [token, ...run.slice(1)],
  reverse: (run) => run.toReversed(),
  double: (run) => [...run, ...run],
  // Long repeats are what make a pattern backtrack, or a recursion run out of stack.
  pump: (run) => [pumped(run.join(''))],
  flood: (run, token) => [pumped(token), ...run],
  nest: (run) => [pumped('['), ...run, pumped(']')],
  group: (run) => ['('.repeat(400), ...run, ')'.repeat(400)],
};

function pumped(text) {
  return text.repeat(text ? Math.max(1, Math.floor(MAX_PUMPED / text.length)) : 0);
}

function mutations(samples, awkward) {
  const edit = fc.record({
    kind: fc.constantFrom(...Object.keys(EDITS), 'insert', 'replace', 'replace', 'cut'),
    place: fc.noBias(fc.nat(9999)),
    length: fc.integer({ min: 1, max: 4 }),
    token: fc.oneof(fc.constantFrom(...samples.flat()), fc.constantFrom(...awkward)),
  });
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([sample, edits]) => {
      const tokens = [...sample];
      for (const { kind, place, length, token } of edits) {
        const at = place % (tokens.length + 1);
        if (kind === 'cut') tokens.length = at;
        else tokens.splice(at, length, ...EDITS[kind](tokens.slice(at, at + length), token));
      }
      return tokens.join('');
    });
}

/** All samples are texts, or all are Buffers, and so is what comes out. */
export function mutationsOf(samples) {
  if (typeof samples[0] === 'string')
    return mutations(
      samples.map((text) => text.match(TEXT_TOKEN)),
      AWKWARD_TEXT,
    );
  const bytes = samples.map((sample) => [...sample.toString('latin1')]);
  return mutations(bytes, AWKWARD_BYTES).map((text) => Buffer.from(text, 'latin1'));
}

const [context, call] = [createContext({}), new Script('work()')];

/** No test timeout can end a loop that never yields. */
export function withoutHanging(work, limitMs = HANG_MS) {
  return call.runInContext(Object.assign(context, { work }), { timeout: limitMs });
}
