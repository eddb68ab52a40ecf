import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseEnvFile } from '../src/input/env-file.ts';
import { decodeText } from '../src/input/text.ts';

const read = (bytes) => Object.fromEntries(parseEnvFile(decodeText(Buffer.from(bytes), '.env'), '.env'));

test.each([
  ['', {}],
  ['# note\n\n  A = 1  \nexport B=2\nexport=3', { A: '1', B: '2', export: '3' }],
  ['A=\nB= # none\nC=#fff\nD=a#b # note', { A: '', B: '', C: '#fff', D: 'a#b' }],
  ['URL=postgres://u:p@h/db?a=b&c=$D', { URL: 'postgres://u:p@h/db?a=b&c=$D' }],
  [`A=" x # y " # note\nB='\\n$X'\nC=\`it's "so"\``, { A: ' x # y ', B: '\\n$X', C: `it's "so"` }],
  ['A="1\\n2 \\"q\\" \\\\ \\d"', { A: '1\n2 "q" \\ \\d' }],
  ['KEY="-----BEGIN\nB=not a variable\n-----END"\nC=3', { KEY: '-----BEGIN\nB=not a variable\n-----END', C: '3' }],
  ['JSON={"a": "b"}', { JSON: '{"a": "b"}' }],
  ['A=1\nA=2', { A: '2' }],
])('%j', (text, variables) => {
  expect(read(text)).toEqual(variables);
});

const sample = 'A=é\nB="x\ny"\n';
test.each([
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${sample}`)],
  ['CRLF', Buffer.from(sample.replaceAll('\n', '\r\n'))],
  ['CR', Buffer.from(sample.replaceAll('\n', '\r'))],
  ['UTF-16 as PowerShell writes it', Buffer.from(`\ufeff${sample.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16 big-endian', Buffer.from(`\ufeff${sample}`, 'utf16le').swap16()],
  ['UTF-16 with no BOM', Buffer.from(sample, 'utf16le')],
  ['two files joined', Buffer.from(`\ufeffA=é\n\ufeffB="x\ny"`)],
])('%s reads the same', (_, bytes) => {
  expect(read(bytes)).toEqual({ A: 'é', B: 'x\ny' });
});

test.each([
  ['A=1\nhunter2\n', '.env:2: expected NAME=value.'],
  ['A="x\ny"\nB: hunter2', '.env:3: expected NAME=value.'],
  ['\nA="hunter2\nB=2', '.env:2: the quoted value of A does not end'],
  ['A="hunter2\nB="2"', '.env:1: the quoted value of A does not end'],
  ['A=“hunter2”', '.env:1: the value of A is in curly quotes.'],
  [Buffer.from('A=1\nB=hunter2é', 'latin1'), '.env:2: this is not UTF-8'],
])('%j is refused by line, without its value', (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).not.toThrow('hunter2');
});

test('any value survives being quoted', async () => {
  const name = fc.stringMatching(/^[A-Z][A-Z0-9_]{0,8}$/);
  const value = fc.string({ unit: fc.constantFrom(...'ab #="\'`\\$\n\r\té😀') });
  const quoted = (text) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\r', '\\r')}"`;
  await fc.assert(
    fc.property(fc.array(fc.tuple(name, value)), fc.constantFrom('\n', '\r\n'), (entries, ending) => {
      const text = entries.map(([key, each]) => `${key}=${quoted(each)}`).join('\n');
      expect(read(text.replaceAll('\n', ending))).toEqual(Object.fromEntries(entries));
    }),
  );
});

test('any text is either read or refused with a line number', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'A= #"\'\\\n') }), (text) => {
      try {
        read(text);
      } catch (error) {
        expect(error.message).toMatch(/^\.env:\d+: /);
      }
    }),
  );
});
