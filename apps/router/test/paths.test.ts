import { posix } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { looksLikeSpecialize, parseTarget, withoutPrefix } from '../src/proxy/paths.ts';

const escapeSome = (text, mask) =>
  [...Buffer.from(text)]
    .map((byte, at) => {
      const character = String.fromCharCode(byte);
      return mask[at % mask.length] || !/[\w/.]/.test(character) ? `%${byte.toString(16).padStart(2, '0')}` : character;
    })
    .join('');
const mask = fc.array(fc.boolean(), { minLength: 1 });

test('however a prefix was escaped, removing it leaves the rest as it was sent', async () => {
  const text = fc.string({ unit: 'grapheme' });
  await fc.assert(
    fc.property(text, text, mask, (name, rest, escapes) => {
      const sentRest = `/${escapeSome(rest, escapes)}`;
      const target = parseTarget(`/${escapeSome(name, escapes)}${sentRest}?q=%`, false);
      expect([target.path, target.query]).toEqual([`/${name}/${rest}`, '?q=%']);
      expect(withoutPrefix(target, `/${name}`)).toBe(sentRest);
    }),
  );
});

test('every path that a URL parser or a path normaliser reads as a specialize endpoint is caught', async () => {
  const segment = fc.constantFrom('', '.', '..', 'x', 'v2', 'V2', 'specialize', 'Specialize', 'specialize#x');
  const isEndpoint = (path) => /^(\/v2)?\/specialize\/?$/i.test(path);
  let caught = 0;
  await fc.assert(
    fc.property(fc.array(segment, { maxLength: 5 }), mask, (segments, escapes) => {
      const path = `/${segments.join('/')}`;
      if (!isEndpoint(posix.normalize(path)) && !isEndpoint(URL.parse(path, 'http://instance')?.pathname ?? '')) return;
      caught++;
      expect([path, looksLikeSpecialize(path)]).toEqual([path, true]);
      expect([path, looksLikeSpecialize(escapeSome(path, escapes))]).toEqual([path, true]);
    }),
    { numRuns: 5000 },
  );
  expect(caught).toBeGreaterThan(100);
});

test.each(['/', '/specialized', '/docs/specialize', '/specialize/more', '/v3/specialize', '/100%25'])(
  '%s is let through',
  (path) => {
    expect(looksLikeSpecialize(path)).toBe(false);
  },
);
