import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDnsLabel } from '@isomer/api';
import { unpack } from '@isomer/archive';
import { aborted } from '@isomer/service';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { desiredFunction, desiredRoute, desiredSecret, packageName } from '../src/deploy/objects.ts';
import { runtimes } from '../src/deploy/runtimes.ts';
import { inspectSource, nameFor, snapshot } from '../src/deploy/source.ts';
import { NextChange } from '../src/deploy/watch.ts';
import { parseIgnoreRules } from '../src/input/ignore-rules.ts';
import { toLabel } from '../src/resources/names.ts';
import { filesIn, folderWith } from './support.ts';

const [node] = runtimes;
const code = { sha256: 'a', filename: 'hello.js' };
const deployment = (flags = {}, more = {}) => ({
  name: 'hello',
  namespace: 'default',
  runtime: node,
  environment: 'node',
  code,
  flags,
  ...more,
});

test.each([
  ['My Café_v2.JS', false, 'my-cafe-v2'],
  ['/srv/shop.api/', true, 'shop-api'],
  ['_.hello.test.ts', false, 'hello-test'],
])('%s is named well', (path, isFolder, name) => {
  expect(nameFor({ path, isFolder })).toBe(name);
});

test('a name made from any text is valid or empty, and so is its package name', async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.string({ maxLength: 90, size: 'max' }), fc.string({ unit: 'binary' })), (text) => {
      const name = toLabel(text);
      fc.pre(name !== '');
      expect([isDnsLabel(name), isDnsLabel(packageName(deployment({}, { name })))]).toEqual([true, true]);
    }),
  );
});

test('a package is named by its function, environment, file name and content', () => {
  const long = 'a'.repeat(60);
  const variants = [
    {},
    { name: `${long}1` },
    { name: `${long}2` },
    { environment: 'big' },
    { code: { ...code, sha256: 'b' } },
    { code: { ...code, filename: 'hello.ts' } },
  ];
  expect(new Set(variants.map((more) => packageName(deployment({}, more)))).size).toBe(variants.length);
});

test('a redeploy keeps what it is not given, and a repeated one changes nothing', () => {
  const flags = {
    fntimeout: 5,
    private: true,
    'env-file': '.env',
    'env-from-secret': [{ name: 'db' }, { name: 'api', key: 'KEY' }],
    'env-from-configmap': [{ name: 'modes' }, { name: 'modes', key: 'MODE' }],
    'env-var': [{ name: 'A', value: '1' }],
  };
  const first = desiredFunction(deployment(flags));
  expect(first.spec.requestsPerPod).toBe(100);
  expect(desiredFunction(deployment(flags), structuredClone(first))).toEqual(first);
  expect(desiredFunction(deployment(), structuredClone(first))).toEqual(first);

  const changes = { private: false, 'env-from-secret': [], 'env-var': [{ name: 'A' }, { name: 'B', value: '2' }] };
  const { metadata, spec } = desiredFunction(deployment(changes), first);
  expect(metadata.annotations).toEqual({ 'isomer.dev/prewarm': 'true' });
  expect(spec.functionTimeout).toBe(5);
  expect(spec.env.map(({ name }) => name)).toEqual(['MODE', 'B']);
  expect(spec.envFrom).toEqual([{ configMapRef: { name: 'modes' } }, { secretRef: { name: 'hello-env' } }]);
});

test('the default route is a prefix, with the namespace in it outside default', () => {
  expect(desiredRoute(deployment()).spec.prefix).toBe('/hello');
  const route = desiredRoute(deployment({}, { namespace: 'team' }));
  expect(route.spec.prefix).toBe('/team/hello');
  expect(desiredRoute(deployment({ url: '/x' }), route).spec).not.toHaveProperty('prefix');
});

test('--keepprefix lasts until it is undone', () => {
  const route = desiredRoute(deployment({ keepprefix: true }));
  expect(desiredRoute(deployment(), route).spec.keepPrefix).toBe(true);
  expect(desiredRoute(deployment({ keepprefix: false }), route).spec.keepPrefix).toBe(false);
});

test("deploy takes over neither another function's route nor a Secret made by hand", () => {
  const foreign = desiredRoute(deployment({}, { name: 'other' }));
  expect(() => desiredRoute(deployment(), foreign)).toThrow('leads to other');
  expect(() => desiredSecret(deployment(), new Map(), { metadata: { name: 'hello-env' } })).toThrow('did not make');
});

test('a folder goes without its history, env files and ignored paths', async () => {
  const kept = ['index.js', 'keep.log', 'lib/environment.js', 'node_modules/a/index.js'];
  const dropped = [
    '.git/HEAD',
    'lib/.git',
    '.env',
    'lib/.env.local',
    '.ENV',
    'prod.vars',
    'a.log',
    'tmp/x',
    'lib/tmp/y',
  ];
  const files = Object.fromEntries([...kept, ...dropped].map((name) => [name, '1']));
  const folder = folderWith({ ...files, '.isomerignore': '\ufeff*.log\r\n!keep.log\r\n# note\r\ntmp/\r\n!.env\r\n' });
  const out = folderWith();
  const packed = await snapshot(await inspectSource(folder), join(out, 'zip'), join(folder, 'prod.vars'));
  await unpack(packed.file, join(out, 'files'));
  expect(filesIn(join(out, 'files'))).toEqual(kept);
});

test.each(['./keys/id.pem', 'keys\\id.pem', '.\\keys\\', '  keys/ \t', 'KEYS', '*.pem # private'])(
  'the rule %j leaves out keys/id.pem',
  (rule) => {
    const include = parseIgnoreRules(rule);
    expect([include('keys/id.pem', false), include('index.js', false)]).toEqual([false, true]);
  },
);

test.each([
  [`const a = require('./a')`, './a'],
  [`import {\n a\n} from "../a.js"`, '../a.js'],
  [`await import('./b.mjs')`, './b.mjs'],
  [`import type { A } from './a.ts'\n// require('./old')\nimport fs from 'node:fs'`, undefined],
])('a single file with %j needs %s', async (text, imported) => {
  const warning = await node.checkFile(join(folderWith({ 'a.js': text }), 'a.js'));
  expect(warning?.match(/imports (\S+),/)[1]).toBe(imported);
});

const DEPENDENT = { 'package.json': '\ufeff{"dependencies":{"a":"1"}}', 'index.js': '1' };
const INSTALLED = { ...DEPENDENT, 'node_modules/a/index.js': '1' };

test.each([
  [DEPENDENT, 'node', true],
  [INSTALLED, 'node', false],
  [{ ...INSTALLED, '.isomerignore': 'node_modules' }, 'node', true],
  [{ ...DEPENDENT, 'node_modules/.cache/x': '1' }, 'node', true],
  [{ 'package.json': '{"devDependencies":{"a":"1"}}' }, 'node', false],
  [{ 'main.py': '1' }, 'python', false],
  [{ 'main.py': '1', 'requirements.txt': '\ufeff# none yet\r\n\r\n' }, 'python', false],
  [{ 'main.py': '1', 'requirements.txt': '# one\r\nrequests\r\n', 'package.json': '{}' }, 'python', true],
])('a folder with %j is for %s, and needs a build: %s', async (files, language, needsBuild) => {
  expect(await inspectSource(folderWith(files))).toMatchObject({ runtime: { environment: language }, needsBuild });
});

test.each([
  [INSTALLED, ['index.js', 'package.json']],
  [{ 'main.py': '1', 'lib/__pycache__/a.pyc': '1', 'lib/a.py': '1', 'any/pyvenv.cfg': '1' }, ['lib/a.py', 'main.py']],
])('the source of %j goes without what tools have left in it', async (files, kept) => {
  const out = folderWith({});
  const { file } = await snapshot(await inspectSource(folderWith(files), true), join(out, 'source.zip'));
  await unpack(file, join(out, 'files'));
  expect(filesIn(join(out, 'files'))).toEqual(kept);
});

test('Python code that would be missing something is pointed out', async () => {
  const python = runtimes.find(({ environment }) => environment === 'python');
  const folder = folderWith({ 'a.py': 'import os\nfrom util import x', 'util.py': 'import os', 'pyproject.toml': '' });
  expect(await python.checkFile(join(folder, 'a.py'))).toContain('imports util');
  expect(await python.checkFile(join(folder, 'util.py'))).toBeUndefined();
  expect(await python.checkFolder(folder)).toContain('requirements.txt');
});

test('each kind of save is noticed, round after round', async () => {
  const folder = folderWith({ 'app/index.js': '1', 'one.js': '1' });
  const replace = (name) => {
    writeFileSync(join(folder, 'draft'), '2');
    renameSync(join(folder, 'draft'), join(folder, name));
  };
  const saves = [
    () => replace('one.js'),
    () => replace('one.js'),
    () => writeFileSync(join(folder, 'later.env'), 'A=1'),
    () => mkdirSync(join(folder, 'app/lib')),
    () => replace('app/lib/a.js'),
    () => renameSync(join(folder, 'app'), join(folder, 'gone')),
    () => mkdirSync(join(folder, 'app')),
  ];
  for (const save of saves) {
    const change = new NextChange();
    for (const name of ['app', 'one.js', 'later.env']) await change.add(join(folder, name));
    expect(change.signal.aborted).toBe(false);
    save();
    await aborted(change.signal);
    change.close();
  }
});
