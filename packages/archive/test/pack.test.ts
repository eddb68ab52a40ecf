import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { isZip, packDirectory, packFiles, sha256File, unpack } from '../src/index.ts';
import { folderWith, treeOf, zipWith } from './support.ts';

async function packed(directory, options = {}) {
  const zip = join(folderWith(), 'out.zip');
  await packDirectory(directory, options, zip);
  return zip;
}

async function unpacked(zip) {
  const out = folderWith();
  await unpack(zip, out);
  return out;
}

const roundTrip = async (directory, options) => treeOf(await unpacked(await packed(directory, options)));

test('the same files give the same bytes, whatever their order, times, permissions and time zone', async () => {
  const first = folderWith({ 'a.js': 'a', 'lib/b.js': 'b' });
  const second = folderWith({ 'lib/b.js': 'b', 'a.js': 'a' });
  utimesSync(join(second, 'a.js'), 1e9, 1e9);
  chmodSync(join(second, 'a.js'), 0o600);
  const script = `import { packDirectory } from '${new URL('../src/index.ts', import.meta.url)}'; await packDirectory('.', {}, 'out.zip');`;
  execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: second,
    env: { TZ: 'Pacific/Auckland' },
  });
  expect(await sha256File(join(second, 'out.zip'))).toBe(await sha256File(await packed(first)));
});

test('a pnpm layout keeps its links, empty folders and executable bits', async () => {
  const tree = {
    'node_modules/.pnpm/tool@1/node_modules/tool/cli.js': 'cli',
    'node_modules/tool': { link: '.pnpm/tool@1/node_modules/tool' },
    'node_modules/.bin/gone': { link: '../gone/cli.js' },
    'lib/root': { link: '..' },
    uploads: {},
    'é ü.js': '',
  };
  const source = folderWith({ ...tree, 'node_modules/.bin/tool': { link: '../tool/cli.js' } });
  chmodSync(join(source, 'node_modules/tool/cli.js'), 0o700);
  const out = await unpacked(await packed(source));
  expect(treeOf(out)).toEqual({
    ...tree,
    'node_modules/.bin/tool': { link: '../.pnpm/tool@1/node_modules/tool/cli.js' },
  });
  expect(statSync(join(out, 'node_modules/.bin/tool')).mode & 0o100).toBe(0o100);
  expect(statSync(join(out, 'é ü.js')).mode & 0o111).toBe(0);
});

test('a link that leaves is followed once, even when the outside links back', async () => {
  const base = folderWith({
    'app/main.js': 'main',
    'app/a': { link: '../common' },
    'app/b': { link: '../common' },
    'app/note': { link: '../note' },
    'common/util.js': 'util',
    'common/app': { link: '../app' },
    'common/self': { link: '.' },
    note: 'note',
  });
  symlinkSync(join(base, 'app/main.js'), join(base, 'app/absolute'));
  expect(await roundTrip(join(base, 'app'))).toEqual({
    'main.js': 'main',
    absolute: { link: 'main.js' },
    note: 'note',
    'a/util.js': 'util',
    'a/app': { link: '..' },
    'a/self': { link: '.' },
    b: { link: 'a' },
  });
});

test.each([
  [{ 'app/up': { link: '..' } }, /up.*which contains it/],
  [{ 'app/a': { link: 'b' }, 'app/b': { link: 'a' } }, /leads nowhere/],
  [{ 'app/a': { link: '../missing' } }, /leads nowhere/],
  [{ 'app/a\\b': '' }, /a name in a zip/],
  [{}, /app.*does not exist/],
])('refuses %j', async (tree, message) => {
  await expect(packed(join(folderWith(tree), 'app'))).rejects.toMatchObject({
    code: 'CANNOT_PACK',
    message: expect.stringMatching(message),
  });
});

test('what is left out is not read, and no link brings it in', async () => {
  const asked = [];
  const include = (path, isDirectory) => asked.push([path, isDirectory]) && !path.startsWith('.');
  const source = folderWith({ '.git/config': '', '.env': 'secret', 'src/a.js': 'a', vars: { link: '.env' } });
  expect(await roundTrip(source, { include })).toEqual({ 'src/a.js': 'a', vars: { link: '.env' } });
  expect(asked).toEqual([
    ['.env', false],
    ['.git', true],
    ['src', true],
    ['src/a.js', false],
    ['vars', false],
  ]);
});

test('neither a pipe nor an earlier zip at the same path is packed', async () => {
  const source = folderWith({ 'a.js': 'a', 'out.zip': 'old' });
  execFileSync('mkfifo', [join(source, 'pipe')]);
  await packDirectory(source, {}, join(source, 'out.zip'));
  expect(treeOf(await unpacked(join(source, 'out.zip')))).toEqual({ 'a.js': 'a' });
});

test('a file that vanishes midway is named, and leaves no zip', async () => {
  const source = folderWith({ a: 'a', b: 'b', c: 'c' });
  const zip = join(folderWith(), 'out.zip');
  const include = (path) => path !== 'c' || rmSync(join(source, 'b'));
  await expect(packDirectory(source, { include }, zip)).rejects.toThrow(/\/b": it does not exist/);
  expect(existsSync(zip)).toBe(false);
});

test('the number of entries is bounded', async () => {
  await expect(packed(folderWith({ a: '', b: '' }), { maxEntries: 1 })).rejects.toMatchObject({
    code: 'ARCHIVE_TOO_LARGE',
  });
});

test('packFiles takes files and folders, and refuses one name twice', async () => {
  const base = folderWith({ 'x/a.js': 'x', 'y/a.js': 'y' });
  const [zip, file] = [join(base, 'out.zip'), { path: join(base, 'x/a.js'), name: 'a.js' }];
  await packFiles([file, { path: join(base, 'y'), name: 'lib' }], zip);
  expect(treeOf(await unpacked(zip))).toEqual({ 'a.js': 'x', 'lib/a.js': 'y' });
  await expect(packFiles([file, { path: join(base, 'y/a.js'), name: 'a.js' }], zip)).rejects.toThrow(
    /also named "a.js"/,
  );
});

test('any tree of files comes back as it was', async () => {
  const name = fc
    .tuple(fc.array(fc.constantFrom('a', 'b c', '..d', '日本'), { maxLength: 3 }), fc.nat(9))
    .map(([folders, n]) => [...folders, `f${n}`].join('/'));
  const trees = fc.dictionary(name, fc.string({ unit: 'grapheme' }));
  await fc.assert(
    fc.asyncProperty(trees, async (tree) => expect(await roundTrip(folderWith(tree))).toEqual(tree)),
    { numRuns: 25 },
  );
});

test('isZip and sha256File', async () => {
  const base = folderWith({ empty: '', 'code.zip': 'PK is not enough', abc: 'abc' });
  const files = [zipWith([{ name: 'a' }]), zipWith([]), join(base, 'empty'), join(base, 'code.zip')];
  expect(await Promise.all(files.map(isZip))).toEqual([true, true, false, false]);
  expect(await sha256File(join(base, 'abc'))).toBe('ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
});
