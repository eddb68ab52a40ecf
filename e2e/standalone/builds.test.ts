import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packDirectory } from '@isomer/archive';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { replying, textAt, User } from './cli-support.ts';

const inCheckout = (path: string) => realpathSync(fileURLToPath(new URL(`../../${path}`, import.meta.url)));
const user = new User({ resident: true });
const TOKEN = 'registry-token';

// A private registry that has one package: the `yaml` that these tests use themselves.
cpSync(inCheckout('e2e/node_modules/yaml'), join(user.folder, 'package'), { recursive: true });
const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: user.folder });
const { version } = JSON.parse(readFileSync(join(user.folder, 'package/package.json'), 'utf8'));
const dist = () => ({
  tarball: `${registryUrl}/yaml.tgz`,
  integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}`,
});
const registry = createServer(({ url, headers }, response) => {
  if (headers.authorization !== `Bearer ${TOKEN}`) return void response.writeHead(401).end();
  if (url === '/yaml.tgz') return void response.end(tarball);
  const versions = { [version]: { name: 'yaml', version, dist: dist() } };
  response.writeHead(url === '/yaml' ? 200 : 404).end(JSON.stringify({ name: 'yaml', versions }));
});
let registryUrl: string;
let platform: Awaited<ReturnType<User['up']>>;
// All tests share the one Python that has been set up on this machine.
const python = execFileSync('sh', [inCheckout('apps/runtime-python/src/setup.sh')], { encoding: 'utf8' });
const variables = { ISOMER_CACHE_DIR: join(python, '../../..') };

beforeAll(async () => {
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  registryUrl = `http://127.0.0.1:${registry.address().port}`;
  platform = await user.up('', { variables });
  const access = `--builder-env NPM_REGISTRY=${registryUrl} --builder-env NPM_TOKEN=${TOKEN}`;
  await user.ok(`env create --name node --image node-env --poolsize 1 ${access}`);
});
afterAll(() => Promise.all([user.leave(), registry.close()]));

test('the example is built from a private registry, and goes on serving when its next build fails', async () => {
  cpSync(inCheckout('examples/yaml-to-json'), join(user.folder, 'app'), { recursive: true });
  const { stdout, stderr } = await user.run('deploy app');
  expect(stderr).toMatch(/Gave environment "node" the builder.*npm install.*added 1 package.*Built in.*Deployed/s);
  const convert = () => textAt(stdout.trim(), { method: 'POST', body: 'a: [1, 2]' });
  expect(await convert()).toBe('{"a":[1,2]}');
  expect((await user.run('deploy app')).stderr).toBe('"app" is unchanged.\n');

  // The lockfile counts: this one names a version that package.json does not allow.
  const packages = { '': { dependencies: { yaml: '^1' } }, 'node_modules/yaml': { version: '1.0.0' } };
  user.write({ 'app/package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }) });
  const failed = await user.run('deploy app');
  expect(failed).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/npm ci\n.*does not satisfy.*failed to build/s),
  });
  user.write({ 'app/another-try.txt': '' });
  expect((await user.run('deploy app')).code).toBe(1);
  const statuses = (await user.json('pkg list')).map(({ status }) => status.buildstatus);
  expect(statuses.sort()).toEqual(['failed', 'succeeded']);
  expect(await convert()).toBe('{"a":[1,2]}');
});

test("a Python folder's requirements are installed into its package", async () => {
  const info = 'wheel/shout-1.dist-info';
  user.write({
    'wheel/shout.py': 'WORD = "HELLO"\n',
    [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: shout\nVersion: 1\n',
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: '',
    'py/main.py': 'import shout\n\ndef main():\n    return shout.WORD\n',
    'py/requirements.txt': '\ufeff--no-index\r\n--find-links .\r\nshout==1\r\n',
  });
  await packDirectory(join(user.folder, 'wheel'), {}, join(user.folder, 'py/shout-1-py3-none-any.whl'));
  expect(await textAt(await user.ok('deploy py'))).toBe('HELLO');
});

test('a result that a tenant has no room for fails the build', async () => {
  user.write({ 'fat/build.sh': '#!/bin/sh\nhead -c 50000 /dev/urandom >"$DEPLOY_PKG"\n', 'fat/index.js': '' });
  await user.ok('tenant enable small --stored-bytes 20Ki');
  await user.ok('env create --name node --image node-env --builder node-builder --poolsize 0 -n small');
  const { stderr } = await user.run(
    'pkg create --name fat --env node --src fat/* --buildcmd ./build.sh --wait -n small',
  );
  expect(stderr).toMatch(/failed to build.*its quota storedBytes is 20480 bytes/);
});

test('a log is live, a killed platform leaves no process and builds again, and the old code serves meanwhile', async () => {
  const [gate, pidFile] = [join(user.folder, 'gate'), join(user.folder, 'pid')];
  const script = (steps: string) => `#!/bin/sh\n${steps}\nbuild\n`;
  user.write({ 'own/index.js': replying("'first'"), 'own/build.sh': script('') });
  await user.ok('fn create --name own --env node --pkg own --src own/* --buildcmd ./build.sh --url /own --wait');

  const waiting = `echo $$ >${pidFile}; echo halfway; until [ -e ${gate} ]; do sleep 0.05; done; exit 7`;
  user.write({ 'own/index.js': replying("'second'"), 'own/build.sh': script(waiting) });
  const update = user.start('pkg update own --src own/* --wait');
  await eventually(() => expect(update.output.stderr).toContain('halfway'));
  const pid = readFileSync(pidFile, 'utf8').trim();
  platform.child.kill('SIGKILL');
  expect(await update.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('has stopped') });
  const stateOf = () => spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout;
  await eventually(() => expect(stateOf()).toMatch(/^\s*(Z|$)/));

  platform = await user.up('', { variables });
  const follower = user.start('pkg logs own -f');
  await eventually(() => expect(follower.output.stdout).toBe('halfway\n'));
  expect(await textAt(`${platform.url}/own`)).toBe('first');
  user.write({ gate: '' });
  expect(await follower.ended).toMatchObject({
    code: 1,
    stdout: 'halfway\nThe command "./build.sh" exited with status 7.\n',
  });
  expect(await textAt(`${platform.url}/own`)).toBe('first');
  expect(await user.run('pkg rebuild own --wait')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('halfway'),
  });
});
