import { randomBytes } from 'node:crypto';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { replying, textAt, UNLOADABLE, User } from './cli-support.ts';

const user = new User({ resident: true });
let router: string;
beforeAll(async () => {
  router = (await user.up()).url;
});
afterAll(() => user.leave());

const failing = (message: string) => ({ code: 1, stdout: '', stderr: expect.stringContaining(message) });

async function packagesOf(name: string): Promise<{ metadata: object; spec: { deployment: object } }[]> {
  const all = await user.json('pkg list');
  return all.filter((pkg: { metadata: { name: string } }) => pkg.metadata.name.startsWith(`${name}-`));
}

test('a file is served as soon as its URL is printed, and a redeploy changes only what is new', async () => {
  user.write({
    'My App.TS': 'export default async (ctx: any) => ({ status: 200, body: ctx.request.method + ctx.request.url })',
  });
  const url = await user.ok(['deploy', 'My App.TS', '--ft', '7']);
  expect(url).toBe(`${router}/my-app`);
  expect(await textAt(`${url}/a?b`, { method: 'PATCH' })).toBe('PATCH/a?b');

  const before = await user.json('fn getmeta --name my-app');
  const again = await user.run(['deploy', 'My App.TS']);
  expect(again).toEqual({ code: 0, stdout: `${url}\n`, stderr: '"my-app" is unchanged.\n' });
  expect(await user.json('fn getmeta --name my-app')).toEqual(before);

  user.write({ 'next.js': replying("'next'") });
  await user.ok('deploy next.js --name my-app');
  expect(await textAt(url)).toBe('next');
  const { metadata, spec } = await user.json('fn getmeta --name my-app');
  expect([metadata.generation, spec.functionTimeout, spec.requestsPerPod]).toEqual([2, 7, 100]);
  expect(await packagesOf('my-app')).toHaveLength(1);
});

test('code that cannot load is reported by file and line, while the old code goes on serving', async () => {
  user.write({ 'shop.js': replying("'old'") });
  const url = await user.ok('deploy shop.js');
  user.write({ 'shop.js': UNLOADABLE });
  expect(await user.run('deploy shop.js')).toEqual(failing('shop.js:2'));
  expect(await user.run('deploy shop.js')).toEqual(failing('shop.js:2'));
  expect(await textAt(url)).toBe('old');
  expect(await user.run('fn test --name shop')).toEqual({
    code: 0,
    stdout: 'old',
    stderr: expect.stringMatching(/Older code answered.*shop\.js:2/),
  });

  user.write({ 'shop.js': replying("'mended'") });
  expect(await textAt(await user.ok('deploy shop.js'))).toBe('mended');
});

test('a large folder goes through storage, with its modules and without its secrets', async () => {
  user.write({
    'site/index.js': replying("[require('greeting'), require('node:fs').readdirSync('.').sort()]"),
    'site/node_modules/greeting/index.js': "module.exports = 'hi'",
    'site/blob': randomBytes(300_000),
    'site/.env': 'A=1',
    'site/.git/HEAD': 'x',
    'site/notes.md': 'x',
    'site/.isomerignore': '\ufeff*.md\r\n',
  });
  const url = await user.ok('deploy site');
  expect(JSON.parse(await textAt(url))).toEqual(['hi', ['blob', 'index.js', 'node_modules']]);
  expect(await packagesOf('site')).toMatchObject([{ spec: { deployment: { type: 'url' } } }]);

  user.write({ 'site/blob2.md': 'ignored', 'site/node_modules/greeting/index.js': "module.exports = 'hi'" });
  expect((await user.run('deploy site/')).stderr).toBe('"site" is unchanged.\n');
});

test('variables come from flags, an env file and secrets, and follow their changes', async () => {
  user.write({
    'vars.js': replying("['A', 'B', 'C', 'PW'].map((name) => process.env[name] ?? '-').join()"),
    '.env': Buffer.from('\ufeffB="x\r\ny"\r\nexport C=3\r\nNODE_OPTIONS=--x\r\n', 'utf16le'),
  });
  expect(await user.run('deploy vars.js -e A=1 --env-file .env --env-from-secret db')).toEqual(
    failing('no Secret "db"'),
  );
  await user.ok('secret set db PW', { input: 'hunter2\n' });
  expect(await textAt(`${router}/vars`)).toBe('1,x\ny,3,hunter2');

  await user.ok('secret set db PW=changed OTHER=1');
  expect(await textAt(`${router}/vars`)).toBe('1,x\ny,3,changed');
  user.write({ '.env': 'B=2' });
  expect(await textAt(await user.ok('deploy vars.js --env-file .env -e A-'))).toBe('-,2,-,changed');

  for (const format of ['wide', 'json', 'yaml']) {
    const listed = await user.ok(`secret list -o ${format}`);
    expect(listed).toContain('PW');
    expect(listed).not.toMatch(new RegExp(`changed|${btoa('changed')}`));
  }
  await user.ok('secret rm db PW');
  expect(await textAt(`${router}/vars`)).toBe('-,2,-,-');
  expect(await user.run('secret rm db')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('refer to it: vars'),
  });
});

test('bad input is refused before anything is written', async () => {
  user.write({ 'ok.js': replying("'ok'"), 'empty.js': '', 'bad.env': 'A=1\noops\n' });
  expect(await user.run('deploy ok.js -n untouched --env-file bad.env')).toEqual(failing('bad.env:2'));
  expect(await user.run('deploy ok.js -n untouched --url /readyz')).toEqual(failing('relativeurl'));
  expect(await user.run('deploy ok.js -n untouched --env ruby')).toEqual(failing('"ruby" not found'));
  expect(await user.run('deploy empty.js -n untouched')).toEqual(failing('empty.js is empty'));
  expect(await user.json('env list -n untouched')).toEqual([]);
  expect(await user.json('pkg list -n untouched')).toEqual([]);
});

test('another namespace works at once, and a URL that is taken is a failure', async () => {
  user.write({ 'a.js': replying("'first'"), 'b.js': replying("'second'") });
  const url = await user.ok('deploy a.js -n team');
  expect(url).toBe(`${router}/team/a`);
  expect(await user.run('deploy b.js -n team --prefix /team/a')).toEqual(failing('RouteConflict'));
  expect(await textAt(await user.ok('deploy b.js -n team --prefix /b'))).toBe('second');
  expect(await user.run('deploy a.js -n team --prefix /b')).toEqual(failing('team/b already serves /b'));
  expect(await textAt(url)).toBe('first');
});

test('a private function has no route until it is made public', async () => {
  user.write({ 'inner.js': replying("'inner'") });
  const url = await user.ok('deploy inner.js');
  expect(await user.ok('deploy inner.js --private')).toBe('');
  expect(await user.ok('deploy inner.js')).toBe('');
  await eventually(async () => expect((await fetch(url)).status).toBe(404));
  expect(await user.ok('fn test --name inner')).toBe('inner');
  expect(await textAt(await user.ok('deploy inner.js --private=false'))).toBe('inner');
});

test('--watch follows atomic saves and the env file, and outlives a failed deploy', async () => {
  const save = (code: string) => {
    user.write({ draft: code });
    renameSync(join(user.folder, 'draft'), join(user.folder, 'live.js'));
  };
  const serves = (text: string) => eventually(async () => expect(await textAt(`${router}/live`)).toBe(text));
  save(replying("'one'"));
  user.write({ 'live.env': 'A=1' });
  const { child, output, ended } = user.start('deploy live.js --watch --env-file live.env');
  await serves('one');
  save(UNLOADABLE);
  await eventually(() => expect(output.stderr).toContain('live.js:2'));
  save(replying('process.env.A'));
  await serves('1');
  user.write({ 'live.env': 'A=2' });
  await serves('2');
  child.kill('SIGINT');
  expect((await ended).code).toBe(0);
});

test('an env file is for the function: the Node that runs the command does not act on it', async () => {
  user.write({ 'options.js': replying("'hello'"), 'options.env': 'NODE_OPTIONS=--require ./absent.js\n' });
  expect(await user.run('secret set options --env-file options.env')).toMatchObject({ code: 0, stderr: '' });
  expect(await user.run('deploy options.js --env-file absent.env')).toMatchObject(
    failing('Cannot read absent.env: it does not exist.'),
  );
});
