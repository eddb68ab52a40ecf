import { readlinkSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { unpack } from '@isomer/archive';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Findings } from '../src/specs/findings.ts';
import { matchPattern } from '../src/specs/globs.ts';
import { packArchive } from '../src/specs/pack.ts';
import { filesIn, folderWith } from './support.ts';

const treeOf = (names) => folderWith(Object.fromEntries(names.map((name) => [name, name])));
const document = { placeOf: () => ({ file: 'a', line: 1, column: 1 }) };
const pack = (root, include, exclude = []) =>
  packArchive({ name: 'a', root, include, exclude, document }, join(folderWith(), 'zip'), new Findings());

async function unpacked(code) {
  const folder = join(folderWith(), 'out');
  await unpack(code.file, folder);
  return folder;
}

const NAMES = 'app/a.js app/.rc app/[id].js app/lib/b.js app/lib/b.pyc app/test/c.js app/.git/HEAD top.txt'.split(' ');
const root = treeOf(NAMES);

test.each([
  [['app/*'], [], '.rc [id].js a.js lib/b.js lib/b.pyc test/c.js'],
  [['app/**', 'app/*.js'], ['*.pyc', 'app/test', '.*'], '[id].js a.js lib/b.js'],
  [['app/lib', 'top.txt'], ['./app/lib/*.pyc'], 'lib/b.js top.txt'],
  [['app/**/*.js'], ['app\\test'], '[id].js a.js lib/b.js'],
  [['app/**/b.js'], [], 'lib/b.js'],
  [['app/[id].js', 'app\\lib\\*.js', 'missing'], [], '[id].js b.js'],
  [['app/lib', 'app/**/b.*'], [], 'lib/b.js lib/b.pyc'],
  [[`../${basename(root)}/app/*.js`], ['*.txt'], '[id].js a.js'],
])('include %j, exclude %j', async (include, exclude, expected) => {
  expect(filesIn(await unpacked(await pack(root, include, exclude))).join(' ')).toBe(expected);
});

test('exclude reaches what is outside the root', async () => {
  const code = await pack(join(root, 'app/test'), ['../lib', 'c.js'], ['../lib/b.js']);
  expect(filesIn(await unpacked(code))).toEqual(['c.js', 'lib/b.pyc']);
});

test('one file goes as it is, and none is refused', async () => {
  expect(await pack(root, ['*.txt'])).toMatchObject({ file: join(root, 'top.txt'), filename: 'top.txt' });
  await expect(pack(root, ['*.txt'], ['top.*'])).rejects.toThrow('has no files');
});

test('the bytes depend on neither times, place nor order, and links stay links', async () => {
  const [one, two] = [treeOf(NAMES), treeOf(NAMES.toReversed())];
  for (const tree of [one, two]) symlinkSync('../a.js', join(tree, 'app/lib/run'));
  utimesSync(join(two, 'app/a.js'), 1, 1);
  const code = await pack(one, ['app/*', 'top.txt']);
  expect((await pack(two, ['top.txt', 'app/**'])).sha256).toBe(code.sha256);
  expect(readlinkSync(join(await unpacked(code), 'lib/run'))).toBe('../a.js');
});

test("patterns match what Go's do, and ** any number of folders", async () => {
  const leaves = ['a.js', '.b', 'ab'];
  const files = ['', 'd/', 'd/e/', '.f/'].flatMap((folder) => leaves.map((leaf) => folder + leaf));
  const tree = treeOf(files);
  const steps = { '*': '[^/]*', '?': '[^/]', '??': '[^/]{2}', '*.js': '[^/]*\\.js', '[a-d]*': '[a-d][^/]*' };
  Object.assign(steps, { '[^a]*': '[^a/][^/]*', d: 'd', ab: 'ab', '{d,e}': '\\{d,e\\}' });
  const step = fc.constantFrom(...Object.keys(steps));
  const property = fc.asyncProperty(
    fc.array(fc.oneof(step, fc.constant('**')), { maxLength: 2 }),
    step,
    async (way, last) => {
      fc.pre(!(way.at(-1) === '**' && last === '*'));
      const model = new RegExp(
        `^${way.map((one) => (one === '**' ? '([^/]+/)*' : `${steps[one]}/`)).join('')}${steps[last]}$`,
      );
      const found = await matchPattern(tree, [...way, last].join('/'));
      const expected = [...files, 'd', 'd/e', '.f'].filter((path) => model.test(path));
      expect(found.map(({ path }) => relative(tree, path)).sort()).toEqual(expected.sort());
      const depth = way.indexOf('**');
      for (const { path, name } of found) {
        expect(name).toBe(depth < 0 ? basename(path) : relative(tree, path).split('/').slice(depth).join('/'));
      }
    },
  );
  await fc.assert(property);
});
