import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { replying, textAt, UNLOADABLE, User } from './cli-support.ts';

const user = new User({ resident: true });
let router: string;
beforeAll(async () => {
  router = (await user.up()).url;
});
afterAll(() => user.leave());

const EXAMPLE = fileURLToPath(new URL('../../examples/shop/specs', import.meta.url));
const UP_TO_DATE = 'Everything up to date.';
const config = (uid: string) => `kind: DeploymentConfig\nname: ${uid}\nuid: ${uid}\n`;

/** A function, its code and its route, as Fission's CLI of 2020 wrote them. */
const specOf = (name: string, part: string, include: string) => `
include: [${include}]
kind: ArchiveUploadSpec
name: ${name}
---
kind: Package
metadata: {creationTimestamp: null, name: ${name}, namespace: default}
spec:
  environment: {name: ${part}, namespace: default}
  ${part}: {checksum: {}, type: url, url: "archive://${name}"}
status: {buildstatus: pending}
---
kind: Function
metadata: {name: ${name}, namespace: default}
spec:
  environment: {name: ${part}, namespace: default}
  package: {packageref: {name: ${name}, namespace: default}}
  secrets: null
---
kind: HTTPTrigger
metadata: {name: ${name}, namespace: default}
spec: {relativeurl: /${part}, method: GET, host: "", functionref: {type: name, name: ${name}, functionweights: null}}
`;
const environment = (name: string, builder = '') =>
  `kind: Environment\nmetadata: {name: ${name}}\nspec: {version: 3, poolsize: 1, runtime: {image: node-env}, builder: {${builder}}}\n`;

test('the example applies and answers', async () => {
  await user.ok(['spec', 'apply', '--wait', '--specdir', EXAMPLE]);
  expect(JSON.parse(await textAt(`${router}/shop/prices/tea`))).toEqual({ item: 'tea', cents: 250, currency: 'EUR' });
});

test('edited source is built and served, and then nothing changes or is uploaded', async () => {
  const apply = () => user.run('spec apply --wait --specdir built/specs');
  user.write({
    'built/specs/config.yaml': config('built'),
    'built/specs/env.yaml': environment('source', 'image: node-builder, command: sh build.sh'),
    'built/specs/fn.yaml': specOf('built', 'source', 'app/*'),
    'built/app/build.sh': 'echo compiling; mkdir -p "$DEPLOY_PKG"; cp "$SRC_PKG/main.src" "$DEPLOY_PKG/index.js"\n',
    'built/app/large.bin': randomBytes(300_000),
  });
  for (const version of ['one', 'two']) {
    user.write({ 'built/app/main.src': replying(`'${version}'`) });
    expect(await apply()).toMatchObject({ code: 0, stderr: expect.stringMatching(/Uploading.*compiling/s) });
    expect(await textAt(`${router}/source`)).toBe(version);
  }
  expect(await apply()).toEqual({ code: 0, stdout: `${UP_TO_DATE}\n`, stderr: 'Everything is ready.\n' });

  user.write({ 'built/app/build.sh': 'echo no such module; exit 1\n' });
  expect(await apply()).toMatchObject({ code: 1, stderr: expect.stringMatching(/no such module.*failed to build/s) });
  expect(await textAt(`${router}/source`)).toBe('two');
});

test('--wait fails on code that cannot load, though no call has asked for it', async () => {
  const apply = () => user.run('spec apply --wait -n cold --force-namespace --specdir cold/specs');
  user.write({
    'cold/specs/config.yaml': config('cold'),
    'cold/specs/env.yaml': environment('deployment'),
    'cold/specs/fn.yaml': specOf('cold', 'deployment', 'cold.js').replace('/deployment', '/cold'),
    'cold/cold.js': UNLOADABLE,
  });
  for (const _ of ['changed', 'unchanged']) {
    expect(await apply()).toMatchObject({ code: 1, stderr: expect.stringContaining('cold.js:2') });
  }
  user.write({ 'cold/cold.js': replying("'mended'") });
  expect((await apply()).code).toBe(0);
  const listed = await user.ok('fn list -n cold -o json');
  expect(listed).toContain('The code has loaded.');
  expect(listed).not.toContain('prewarm');
});

test('--watch follows code and specs, outlives mistakes, and a rename deletes only its own', async () => {
  user.write({
    'specs/config.yaml': config('watched'),
    'specs/env.yaml': environment('deployment'),
    'specs/fn.yaml': specOf('before', 'deployment', 'hello.js'),
    'hello.js': replying("'first'"),
  });
  const { child, output, ended } = user.start('spec apply --watch --wait --delete');
  async function after(files: Record<string, string>, message: string): Promise<void> {
    const seen = output.stderr.length;
    user.write(files);
    await eventually(() => expect(output.stderr.slice(seen)).toMatch(new RegExp(`${message}.*Watching`, 's')), 30_000);
  }
  await after({}, 'Everything is ready');
  expect(await textAt(`${router}/deployment`)).toBe('first');
  await after({ 'hello.js': UNLOADABLE }, 'hello.js:2');
  const good = readFileSync(join(user.folder, 'specs/fn.yaml'), 'utf8');
  await after({ 'specs/fn.yaml': `${good}\t[` }, String.raw`specs/fn.yaml:\d+:\d+: error`);
  expect(await textAt(`${router}/deployment`)).toBe('first');

  await after({ 'hello.js': replying("'second'"), 'specs/fn.yaml': good.replaceAll('before', 'after') }, 'is ready');
  expect(await textAt(`${router}/deployment`)).toBe('second');
  const deleted = output.stdout.split('\n').filter((line) => line.endsWith(' deleted'));
  expect(deleted).toEqual(['HTTPTrigger', 'Function', 'Package'].map((kind) => `${kind} default/before deleted`));
  expect((await fetch(`${router}/shop/prices/tea`)).status).toBe(200);
  child.kill('SIGINT');
  expect((await ended).code).toBe(0);
});
