import { createHash, randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { configMaps, environments, functions, packages, secrets } from '@isomer/api';
import { packDirectory } from '@isomer/archive';
import { listen } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { addEnvironment, base64, literal, readiness } from '../support/resources.ts';
import { call } from '../support/traffic.ts';
import { running, SLEEPER, usePlatform } from './fixtures.ts';

const t = usePlatform({ FISSION_INTERNAL_AUTH_SECRET: 'the-master', AWS_SECRET_ACCESS_KEY: 'the-users-own' });

const inDefault = (name) => ({ name, namespace: 'default' });
const files = new Map();
const fetched = [];
let origin;
let scratch;
beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'isomer-inputs-'));
  const serveFile = (req, res) =>
    res.writeHead(files.has(req.url) ? 200 : 404).end(files.get(req.url), () => fetched.push(req.url));
  origin = await listen(createServer(serveFile), { host: '127.0.0.1', port: 0 });
});
afterAll(() => Promise.all([origin.close(0), rm(scratch, { recursive: true })]));

async function zipOf(name, contents) {
  await mkdir(join(scratch, name));
  for (const [file, content] of Object.entries(contents)) await writeFile(join(scratch, name, file), content);
  await packDirectory(join(scratch, name), {}, join(scratch, `${name}.zip`));
  return readFile(join(scratch, `${name}.zip`));
}

function hosted(path, bytes, sum = createHash('sha256').update(bytes).digest('hex')) {
  files.set(path, bytes);
  return { type: 'url', url: origin.url + path, checksum: { type: 'sha256', sum } };
}

test('Secrets and ConfigMaps are files, at their usual place or their mountPath', async () => {
  const bytes = randomBytes(32);
  await t.client.create(secrets, { metadata: inDefault('tls'), data: { 'key.der': base64(bytes) } });
  await t.client.create(configMaps, {
    metadata: inDefault('site'),
    data: { title: 'Café\n' },
    binaryData: { icon: 'AAE=' },
  });
  const paths = ['/secrets/default/tls/key.der', '/configs/app/title', '/configs/app/icon'];
  const code = running(`return ${JSON.stringify(paths)}.map((path) => readFileSync(path, 'base64'))`);
  const url = await t.deploy('mounted', code, {
    secrets: [inDefault('tls')],
    configmaps: [{ ...inDefault('site'), mountPath: 'app' }],
  });
  expect((await call(url)).text.split(',')).toEqual([base64(bytes), base64('Café\n'), 'AAE=']);
});

test("a pooled instance gets the function's variables over its Environment's, and none of the platform's", async () => {
  const env = [
    { name: 'SHARED', value: 'environment' },
    { name: 'REGION', value: 'eu' },
  ];
  await addEnvironment(t.client, 'varied', {
    poolsize: 1,
    runtime: { image: 'node-env', container: { name: 'varied', env } },
  });
  await t.client.create(secrets, {
    metadata: inDefault('keys'),
    stringData: { TOKEN: 'a\nb', NODE_OPTIONS: '--inspect' },
  });
  await t.client.create(configMaps, { metadata: inDefault('tuning'), data: { level: '3' } });
  const url = await t.deploy('variables', running('return JSON.stringify(process.env)'), {
    environment: inDefault('varied'),
    envFrom: [
      { secretRef: { name: 'keys' } },
      { prefix: 'T_', configMapRef: { name: 'tuning' } },
      { secretRef: { name: 'absent', optional: true } },
    ],
    env: [
      { name: 'SHARED', value: '$(function)' },
      { name: 'LEVEL', valueFrom: { configMapKeyRef: { name: 'tuning', key: 'level' } } },
    ],
  });
  const { text } = await call(url);
  expect(JSON.parse(text)).toMatchObject({
    SHARED: '$(function)',
    REGION: 'eu',
    TOKEN: 'a\nb',
    T_level: '3',
    LEVEL: '3',
  });
  expect(text).not.toMatch(/the-master|the-users-own|NODE_OPTIONS|CONTROL_TOKEN|ISOMER_HOME/);
});

test('a memory limit gets a pool of that size, for as long as a function has it', async () => {
  const sized = async () =>
    (await t.platform.instances()).filter(({ memoryLimitBytes }) => memoryLimitBytes === 200 * 2 ** 20);
  const url = await t.deploy('limited', SLEEPER, { resources: { limits: { memory: '200Mi' } } });
  await eventually(async () => expect((await sized()).map(({ state }) => state)).toEqual(['spare', 'spare', 'spare']));
  const pids = (await sized()).map(({ pid }) => String(pid));
  expect(pids).toContain((await call(url)).text);
  await t.client.delete(functions, inDefault('limited'));
  await eventually(async () => expect(await sized()).toEqual([]));
});

test.each(['1Ei', '1e30'])('a memory limit of %s is as good as none', async (memory) => {
  const url = await t.deploy(`vast-${memory.toLowerCase()}`, SLEEPER, { resources: { limits: { memory } } });
  expect((await call(url)).status).toBe(200);
});

test('an Environment whose runtime cannot be spawned says why, and leaves no folders', async () => {
  const container = { name: 'bloated', env: [{ name: 'BLOB', value: 'x'.repeat(1_100_000) }] };
  const { metadata } = await addEnvironment(t.client, 'bloated', { runtime: { image: 'node-env', container } });
  const url = await t.deploy('unspawned', SLEEPER, { environment: inDefault('bloated') });
  expect((await call(url)).status).toBe(500);
  await eventually(async () =>
    expect((await readiness(t.client, 'unspawned')).message).toMatch(/variables are too large/),
  );
  await t.client.delete(environments, metadata);
  const instances = join(dirname(t.platform.record.kubeconfig), 'work/instances');
  await eventually(async () => expect((await readdir(instances)).join()).not.toContain('bloated'));
});

test('a zip is unpacked, is the working directory, and is entered where the function says', async () => {
  const lib =
    "exports.read = async () => ({ status: 200, body: require('node:fs').readFileSync('data.txt', 'utf8') });";
  const archive = literal(await zipOf('zipped', { 'lib.js': lib, 'index.js': '', 'data.txt': 'beside the code' }));
  const url = await t.deploy('zipped', archive, {
    package: { packageref: inDefault('zipped'), functionName: 'lib.read' },
  });
  expect((await call(url)).text).toBe('beside the code');
  expect((await t.client.get(packages, inDefault('zipped'))).status.buildstatus).toBe('none');
});

test('a version 1 Environment runs a single file', async () => {
  await addEnvironment(t.client, 'v1', { version: 1 });
  expect((await call(await t.deploy('oldest', running('return "v1"'), { environment: inDefault('v1') }))).text).toBe(
    'v1',
  );
});

test('a 100 MB package is fetched from its origin once, however often it starts cold', async () => {
  const zip = await zipOf('large', {
    'index.js': running("return process.pid + ' ' + readFileSync('blob').length"),
    blob: randomBytes(1e8),
  });
  const url = await t.deploy('large', hosted('/large.zip', zip), { onceOnly: true });
  const [first, second] = [(await call(url)).text.split(' '), (await call(url)).text.split(' ')];
  expect([first[1], second[1], first[0] === second[0]]).toEqual(['100000000', '100000000', false]);
  expect(fetched.filter((path) => path === '/large.zip')).toHaveLength(1);
});

test.each([
  ['ConfigMapNotFound', 'ConfigMap "nowhere"', () => [SLEEPER, { configmaps: [inDefault('nowhere')] }]],
  ['SecretNotFound', 'Secret "nowhere"', () => [SLEEPER, { envFrom: [{ secretRef: { name: 'nowhere' } }] }]],
  ['EnvironmentNotFound', 'Environment "nowhere"', () => [SLEEPER, { environment: inDefault('nowhere') }]],
  ['PackageNotFound', 'Package "nowhere"', () => [SLEEPER, { package: { packageref: inDefault('nowhere') } }]],
  ['ChecksumMismatch', 'Package "checksummismatch"', () => [hosted('/other.js', SLEEPER, '0'.repeat(64))]],
  ['PackageUnavailable', '404', () => [{ type: 'url', url: `${origin.url}/missing.zip` }]],
  ['PackageNotBuilt', 'Package "packagenotbuilt"', () => [{}]],
  [
    'KeyNotFound',
    'no key "absent"',
    async () => {
      await t.client.create(secrets, { metadata: inDefault('empty') });
      return [SLEEPER, { env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'empty', key: 'absent' } } }] }];
    },
  ],
  [
    'RuntimeUnavailable',
    'ghcr.io/fission/go-env',
    async () => {
      await addEnvironment(t.client, 'go', { runtime: { image: 'ghcr.io/fission/go-env' } });
      return [SLEEPER, { environment: inDefault('go') }];
    },
  ],
  [
    'InvalidVariable',
    'KEYSTORE',
    async () => {
      await t.client.create(secrets, { metadata: inDefault('binary'), stringData: { KEYSTORE: 'a\0b' } });
      return [SLEEPER, { envFrom: [{ secretRef: { name: 'binary' } }] }];
    },
  ],
  [
    'MountConflict',
    '/configs/app/db',
    async () => {
      await t.client.create(configMaps, { metadata: inDefault('outer'), data: { db: '' } });
      await t.client.create(configMaps, { metadata: inDefault('inner'), data: { url: '' } });
      const configmaps = [
        { ...inDefault('outer'), mountPath: 'app/' },
        { ...inDefault('inner'), mountPath: 'app/db/main' },
      ];
      return [SLEEPER, { configmaps }];
    },
  ],
  [
    'NeedsCluster',
    'container function',
    () => [
      SLEEPER,
      {
        InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'container', MaxScale: 1 } },
        podspec: { containers: [{ name: 'app', image: 'app' }] },
      },
    ],
  ],
])('%s is in the status before any call, and a call fails at once', async (reason, named, arrange) => {
  const name = reason.toLowerCase();
  const url = await t.deploy(name, ...(await arrange()));
  expect(await readiness(t.client, name)).toMatchObject({
    status: 'False',
    reason,
    message: expect.stringContaining(named),
  });
  expect(JSON.parse((await call(url)).text).reason).toBe('specialization_failed');
});
