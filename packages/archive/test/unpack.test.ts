import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { unpack } from '../src/index.ts';
import { folderWith, treeOf, zipWith } from './support.ts';

/** Unpacks into `out` of a new folder, so that whatever escapes can be seen. */
async function attempt(zip, limits) {
  const base = folderWith();
  const error = await unpack(zip, join(base, 'out'), limits).catch((failure) => failure);
  return { error, base, tree: treeOf(base) };
}

test.each([
  [
    'Windows',
    [
      { name: 'lib\\', host: 0 },
      { name: 'lib\\a.js', text: 'a', host: 0 },
    ],
    { 'out/lib/a.js': 'a' },
  ],
  [
    'macOS',
    [
      { name: 'é.js', text: 'a' },
      { name: '__MACOSX/._é.js', text: 'fork' },
    ],
    { 'out/é.js': 'a' },
  ],
  ['an old code page', [{ name: Buffer.from([0x82]), text: 'a', host: 0 }], { 'out/é': 'a' }],
  ['a tool that lists the root', [{ name: '/' }, { name: './' }, { name: './a', text: 'a' }], { 'out/a': 'a' }],
  [
    'adding to a zip',
    [
      { name: 'a', link: 'b' },
      { name: 'a', text: 'new' },
    ],
    { 'out/a': 'new' },
  ],
])('unpacks a zip from %s', async (_, entries, tree) => {
  const result = await attempt(zipWith(entries));
  expect([result.error, result.tree]).toEqual([undefined, tree]);
});

test.each([
  ['ARCHIVE_UNSAFE', /outside/, [{ name: '../a' }]],
  ['ARCHIVE_UNSAFE', /outside/, [{ name: 'a\\..\\..\\b', host: 0 }]],
  ['ARCHIVE_UNSAFE', /outside/, [{ name: join(folderWith(), 'absolute') }]],
  ['ARCHIVE_UNSAFE', /outside/, [{ name: 'C:\\a', host: 0 }]],
  ['ARCHIVE_UNSAFE', /outside/, [{ name: 'ok' }, { name: 'a', link: '..' }]],
  ['ARCHIVE_UNSAFE', /outside/, [{ name: 'a', link: folderWith() }]],
  ['ARCHIVE_UNSAFE', /outside/, [{ name: 'a', link: '../out/b' }]],
  [
    'ARCHIVE_UNSAFE',
    /"a" leads outside/,
    [
      { name: 'a', link: 'd/up/..' },
      { name: 'd/up', link: '..' },
    ],
  ],
  [
    'ARCHIVE_UNSAFE',
    /under the link/,
    [
      { name: 'a', link: '..' },
      { name: 'a/b', text: 'x' },
    ],
  ],
  [
    'ARCHIVE_UNSAFE',
    /circle/,
    [
      { name: 'a', link: 'b' },
      { name: 'b', link: 'a' },
    ],
  ],
  ['ARCHIVE_UNSAFE', /usable name/, [{ name: 'a\0b' }]],
  ['ARCHIVE_UNSAFE', /too long/, [{ name: 'a'.repeat(300) }]],
  ['ARCHIVE_CORRUPT', /both a file and a folder/, [{ name: 'a' }, { name: 'a/b' }]],
  ['ARCHIVE_CORRUPT', /checksum/, [{ name: 'ok' }, { name: 'a', text: 'a', crc: 1 }]],
  ['ARCHIVE_CORRUPT', /"a" cannot be read/, [{ name: 'a', text: '0'.repeat(100_000), size: 10 }]],
  ['ARCHIVE_UNSUPPORTED', /password/, [{ name: 'a', flags: 1 }]],
  ['ARCHIVE_UNSUPPORTED', /method 12/, [{ name: 'a', method: 12 }]],
])('refuses with %s %s, and leaves nothing', async (code, message, entries) => {
  const { error, tree } = await attempt(zipWith(entries));
  expect(error).toMatchObject({ code, message: expect.stringMatching(message), hint: expect.any(String) });
  expect(tree).toEqual({ out: {} });
});

test('entries, implied folders and bytes are bounded', async () => {
  const zip = zipWith([{ name: 'a/b/c', text: '12345' }]);
  expect((await attempt(zip, { maxEntries: 3, maxBytes: 5 })).error).toBeUndefined();
  expect((await attempt(zip, { maxEntries: 2 })).error.message).toMatch(/more than 2 entries/);
  expect((await attempt(zip, { maxBytes: 4 })).error.message).toMatch(/more than 4 bytes/);
});

test('entries cannot share their data, which would be read again for each', async () => {
  const text = randomBytes(1000);
  const { error } = await attempt(
    zipWith([
      { name: 'a', text },
      { name: 'b', text, offset: 0 },
    ]),
  );
  expect(error).toMatchObject({ code: 'ARCHIVE_CORRUPT', message: expect.stringMatching(/overlap/) });
});

test('the work of following links is bounded, and so is the length of where they lead', async () => {
  const winding = zipWith([{ name: 'a', link: 'x/../'.repeat(30) }]);
  expect((await attempt(winding, { maxEntries: 20 })).error).toBeUndefined();
  expect((await attempt(winding, { maxEntries: 10 })).error).toMatchObject({ code: 'ARCHIVE_TOO_LARGE' });
  const far = `${'x'.repeat(200)}/`.repeat(3);
  const { error } = await attempt(
    zipWith([
      { name: 'a', link: far },
      { name: 'b', link: `a/${far}` },
    ]),
  );
  expect(error).toMatchObject({ code: 'ARCHIVE_UNSAFE', message: expect.stringMatching(/"b" leads to a name/) });
});

test('entries with thousands of extra fields unpack in a small heap', () => {
  const zip = zipWith(Array.from({ length: 60 }, (_, index) => ({ name: `${index}`, extra: Buffer.alloc(65_532) })));
  const out = folderWith();
  const script = 'await (await import(process.argv[1])).unpack(...process.argv.slice(2))';
  const library = new URL('../src/index.ts', import.meta.url).href;
  execFileSync(process.execPath, ['--max-old-space-size=64', '-e', script, library, zip, out], { stdio: 'pipe' });
  expect(readdirSync(out)).toHaveLength(60);
});

test('a folder with files in it is left alone', async () => {
  const folder = folderWith({ mine: 'mine' });
  await expect(unpack(zipWith([{ name: 'a' }]), folder)).rejects.toMatchObject({ code: 'FOLDER_NOT_EMPTY' });
  expect(treeOf(folder)).toEqual({ mine: 'mine' });
});

test('a zip that is cut or altered anywhere either gives the right bytes or a clear error', async () => {
  const zip = zipWith([{ name: 'lib/a.js', text: 'hello '.repeat(20) }]);
  const whole = readFileSync(zip);
  const damage = async (at, byte, cut) => {
    writeFileSync(zip, cut ? whole.subarray(0, at) : whole.with(at, byte));
    const { error, tree } = await attempt(zip);
    if (error || cut) expect(error.code).toMatch(/^ARCHIVE_/);
    else for (const content of Object.values(tree)) expect([{}, 'hello '.repeat(20)]).toContainEqual(content);
  };
  await fc.assert(fc.asyncProperty(fc.nat(whole.length - 1), fc.nat(255), fc.boolean(), damage), { numRuns: 200 });
});

test('whatever links are accepted, the system resolves none of them to the outside', async () => {
  const target = fc
    .array(fc.constantFrom('..', '.', 'a', 'b', 'd'), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join('/'));
  const links = fc.array(fc.record({ name: fc.constantFrom('a', 'b', 'd/a', 'd/b'), link: target }), {
    minLength: 1,
    maxLength: 3,
  });
  let resolved = 0;
  const holds = async (entries) => {
    const { error, base } = await attempt(zipWith(entries));
    expect(readdirSync(base)).toEqual(['out']);
    if (error) return expect(error.code).toBe('ARCHIVE_UNSAFE');
    for (const path of entries.map(({ name }) => join(base, 'out', name)).filter(existsSync)) {
      expect(realpathSync.native(path)).toContain(join(base, 'out'));
      resolved++;
    }
  };
  await fc.assert(fc.asyncProperty(links, holds), { numRuns: 300 });
  expect(resolved).toBeGreaterThan(0);
});
