import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { configMaps, endpointSlices } from '@isomer/api';
import { packDirectory } from '@isomer/archive';
import { eventually } from '@isomer/service/testing';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { running, SLEEPER } from '../support/code.ts';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction, literal, readiness, updateCode } from '../support/resources.ts';
import { call, isAlive } from '../support/traffic.ts';

let home;
beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), 'isomer home '));
});
afterEach(() => rm(home, { recursive: true }));

test('kubectl applies, waits for, lists and deletes a function', async () => {
  await using platform = await Platform.start({ home });
  const manifest = fileURLToPath(new URL('../../examples/manifests/hello.yaml', import.meta.url));
  const env = { PATH: process.env.PATH, HOME: home, KUBECONFIG: join(home, 'kubeconfig') };
  const kubectl = async (...args) => (await promisify(execFile)('kubectl', args, { env })).stdout;
  await kubectl('apply', '-f', manifest);
  await kubectl('wait', '--for=condition=Ready', 'function/hello-manifest', 'httptrigger/hello-manifest');
  expect((await call(`${platform.url}/hello-manifest`)).text).toBe('Hello, world!\n');
  expect(await kubectl('get', 'fn')).toMatch(/^hello-manifest .*True/m);
  expect(await kubectl('apply', '-f', manifest)).not.toMatch(/configured|created/);
  await kubectl('delete', '-f', manifest);
  await eventually(async () => expect((await call(`${platform.url}/hello-manifest`)).status).toBe(404));
  await eventually(async () => expect(await platform.instances()).toEqual([]));
});

test('after kill -9 no process is left, not even a stuck one or its child, and all that was stored is served', async () => {
  await using first = await Platform.start({ home });
  await addEnvironment(first.client);
  await addFunction(first.client, 'kept', running('return "kept"'));
  await addFunction(first.client, 'broken', 'module.exports = (;');
  await addFunction(
    first.client,
    'stuck',
    running("console.log(require('node:child_process').spawn('sleep', ['600']).pid); for (;;);"),
  );
  await call(`${first.url}/broken`);
  await eventually(async () => expect((await readiness(first.client, 'broken')).reason).toBe('LoadFailed'));
  void call(`${first.url}/stuck`);
  const child = await eventually(async () => Number((await first.logsOf('stuck'))[0].text));
  await eventually(async () => expect(await first.client.list(endpointSlices)).toHaveLength(1));
  const pids = [child, ...(await first.instances()).map(({ pid }) => pid)];
  await first.client.create(configMaps, { metadata: { name: 'last-write', namespace: 'default' } });
  await first.signal('SIGKILL');
  await eventually(() => expect(pids.filter(isAlive)).toEqual([]));

  await using second = await Platform.start({ home });
  expect(await second.client.list(endpointSlices)).toEqual([]);
  expect((await call(`${second.url}/kept`)).text).toBe('kept');
  expect(await second.client.get(configMaps, { name: 'last-write', namespace: 'default' })).toBeDefined();
  expect((await readiness(second.client, 'broken')).reason).toBe('LoadFailed');
  expect(second.client.server).toBe(first.client.server);
});

test('SIGTERM lets running calls and their later work finish, and leaves nothing behind', async () => {
  await using platform = await Platform.start({ home });
  const marker = join(home, 'done');
  await addEnvironment(platform.client);
  const later = `ctx.waitUntil(sleep(2000).then(() => require('node:fs').writeFileSync(${JSON.stringify(marker)}, '')))`;
  await addFunction(
    platform.client,
    'slow',
    running(`${later}; console.log('begun'); await sleep(1000); return "finished"`),
  );
  const reply = call(`${platform.url}/slow`);
  await eventually(async () => expect(await platform.logsOf('slow')).toHaveLength(1));
  const pids = (await platform.instances()).map(({ pid }) => pid);
  expect(await platform.signal('SIGTERM')).toBe(0);
  expect([(await reply).text, pids.filter(isAlive)]).toEqual(['finished', []]);
  expect(await readdir(home)).toContain('done');
  expect(await readdir(home)).not.toContain('platform.json');
});

test("a data directory has one platform at a time, and its keys are its user's alone", async () => {
  await using platform = await Platform.start({ home });
  await expect(Platform.start({ home })).rejects.toThrow(`already running on ${home} (pid ${platform.record.pid}`);
  await addEnvironment(platform.client);
  await addFunction(platform.client, 'unharmed', SLEEPER);
  expect((await call(`${platform.url}/unharmed`)).status).toBe(200);
  for (const name of ['kubeconfig', 'master-key', 'api', 'work']) {
    expect([name, (await stat(join(home, name))).mode & 0o077]).toEqual([name, 0]);
  }
});

test('a package.json around the data directory has no say in how code is read', async () => {
  await writeFile(join(home, 'package.json'), '{ "type": "module" }');
  await mkdir(join(home, 'app'));
  await writeFile(
    join(home, 'app/index.js'),
    "import body from './body.js'; export default () => ({ status: 200, body });",
  );
  await writeFile(join(home, 'app/body.js'), "module.exports = 'from CommonJS';");
  await packDirectory(join(home, 'app'), {}, join(home, 'app.zip'));
  await using platform = await Platform.start({ home });
  await addEnvironment(platform.client);
  await addFunction(platform.client, 'mixed', literal(await readFile(join(home, 'app.zip'))));
  expect((await call(`${platform.url}/mixed`)).text).toBe('from CommonJS');
});

test('every bad setting is reported at once', async () => {
  const variables = { ROUTER_MAX_WAITING: 'lots', EXECUTOR_MAX_INSTANCES: '0' };
  await expect(Platform.start({ home, variables })).rejects.toThrow(/ROUTER_MAX_WAITING.*EXECUTOR_MAX_INSTANCES/s);
});

test('a folder named "work" that is not the platform\'s is left alone', async () => {
  await mkdir(join(home, 'work'));
  await writeFile(join(home, 'work/thesis.txt'), '');
  const outcome = await Platform.start({ home }).then((platform) => platform[Symbol.asyncDispose](), String);
  expect([await readdir(join(home, 'work')), outcome]).toEqual([
    ['thesis.txt'],
    expect.stringContaining('other files'),
  ]);
});

test('after a restart, the status no longer says that the previous code serves', async () => {
  await using first = await Platform.start({ home });
  await addEnvironment(first.client);
  await addFunction(first.client, 'fallen', SLEEPER);
  await call(`${first.url}/fallen`);
  expect((await updateCode(first.client, 'fallen', 'module.exports = (;')).message).toContain('keeps serving');
  await first.signal('SIGTERM');
  await using second = await Platform.start({ home });
  await eventually(async () =>
    expect(await readiness(second.client, 'fallen')).toMatchObject({
      reason: 'LoadFailed',
      message: expect.not.stringContaining('keeps serving'),
    }),
  );
});
