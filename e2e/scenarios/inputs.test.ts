import { createHash, randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configMaps, packages, secrets } from '@isomer/api';
import { packDirectory } from '@isomer/archive';
import { listen } from '@isomer/service';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { INSTANCE_ID, running, SLEEPER, scaled } from '../support/code.ts';
import { eventually } from '../support/patience.ts';
import { base64, literal } from '../support/resources.ts';
import { scenario, useStage } from '../support/stage.ts';
import { ON_CLUSTER } from '../support/target.ts';

const t = useStage('inputs');

const files = new Map();
const fetched = [];
let origin;
let scratch;
beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'isomer-inputs-'));
  const serveFile = (req, res) =>
    res.writeHead(files.has(req.url) ? 200 : 404).end(files.get(req.url), () => fetched.push(req.url));
  origin = await listen(createServer(serveFile), { host: t.target.testHost, port: 0 });
});
afterAll(() => Promise.all([origin?.close(0), rm(scratch, { recursive: true })]));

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

scenario('a 100 MB package is fetched from its origin once, however often it starts cold', async () => {
  const zip = await zipOf('large', {
    'index.js': running(`return ${INSTANCE_ID} + ' ' + readFileSync('blob').length`),
    blob: randomBytes(1e8),
  });
  const fn = await t.deploy('large', hosted('/large.zip', zip), { onceOnly: true });
  const [first, second] = [(await fn.call()).text.split(' '), (await fn.call()).text.split(' ')];
  expect([first[1], second[1], first[0] === second[0]]).toEqual(['100000000', '100000000', false]);
  expect(fetched.filter((path) => path === '/large.zip')).toHaveLength(1);
});

scenario('Secrets and ConfigMaps are files, at their usual place or their mountPath', async () => {
  const bytes = randomBytes(32);
  await t.client.create(secrets, { metadata: t.ref('tls'), data: { 'key.der': base64(bytes) } });
  await t.client.create(configMaps, {
    metadata: t.ref('site'),
    data: { title: 'Café\n' },
    binaryData: { icon: 'AAE=' },
  });
  const paths = [`/secrets/${t.namespace}/tls/key.der`, '/configs/app/title', '/configs/app/icon'];
  const code = running(`return ${JSON.stringify(paths)}.map((path) => readFileSync(path, 'base64'))`);
  const fn = await t.deploy('mounted', code, {
    secrets: [t.ref('tls')],
    configmaps: [{ ...t.ref('site'), mountPath: 'app' }],
  });
  expect((await fn.call()).text.split(',')).toEqual([base64(bytes), base64('Café\n'), 'AAE=']);
});

scenario(
  "a pooled instance gets the function's variables over its Environment's, and none of the platform's",
  async () => {
    const env = [
      { name: 'SHARED', value: 'environment' },
      { name: 'REGION', value: 'eu' },
    ];
    await t.addEnvironment('varied', {
      poolsize: 1,
      runtime: { image: t.target.image, container: { name: 'varied', env } },
    });
    await t.client.create(secrets, {
      metadata: t.ref('keys'),
      stringData: { TOKEN: 'a\nb', NODE_OPTIONS: '--inspect' },
    });
    await t.client.create(configMaps, { metadata: t.ref('tuning'), data: { level: '3' } });
    const fn = await t.deploy('variables', running('return JSON.stringify(process.env)'), {
      environment: t.ref('varied'),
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
    const { text } = await fn.call();
    expect(JSON.parse(text)).toMatchObject({
      SHARED: '$(function)',
      REGION: 'eu',
      TOKEN: 'a\nb',
      T_level: '3',
      LEVEL: '3',
    });
    expect(text).not.toMatch(
      /the-master|the-users-own|NODE_OPTIONS|CONTROL_TOKEN|ISOMER_HOME|FISSION_\w+_(KEY|SECRET)/,
    );
  },
);

scenario('a memory limit gets a pool of that size, for as long as a function has it', async () => {
  const sized = async () => (await t.instances()).filter(({ memoryLimitBytes }) => memoryLimitBytes === 200 * 2 ** 20);
  const fn = await t.deploy('limited', SLEEPER, { resources: { limits: { memory: '200Mi' } } });
  await eventually(async () => expect((await sized()).map(({ state }) => state)).toEqual(['spare']));
  const ids = (await sized()).map(({ id }) => id);
  expect(ids).toContain((await fn.call()).text);
  await fn.delete();
  await eventually(async () => expect(await sized()).toEqual([]));
  await t.ended(ids);
});

scenario('a zip is unpacked, is the working directory, and is entered where the function says', async () => {
  const lib =
    "exports.read = async () => ({ status: 200, body: require('node:fs').readFileSync('data.txt', 'utf8') });";
  const archive = literal(await zipOf('zipped', { 'lib.js': lib, 'index.js': '', 'data.txt': 'beside the code' }));
  const fn = await t.deploy('zipped', archive, { package: { packageref: t.ref('zipped'), functionName: 'lib.read' } });
  expect((await fn.call()).text).toBe('beside the code');
  await eventually(async () => expect((await t.client.get(packages, fn.ref)).status.buildstatus).toBe('none'));
});

scenario('a version 1 Environment runs a single file', async () => {
  await t.addEnvironment('v1', { version: 1, poolsize: 1 });
  const fn = await t.deploy('oldest', running('return "v1"'), { environment: t.ref('v1') });
  expect((await fn.call()).text).toBe('v1');
});

const reasonOf = ({ text }) => JSON.parse(text).reason;

/** Each run of the CLI takes a second, and it has one way of showing a reason. */
const ASKED_OF_THE_CLI = ['ConfigMapNotFound', 'ChecksumMismatch'];

scenario.each([
  ['ConfigMapNotFound', 'ConfigMap "nowhere"', () => [SLEEPER, { configmaps: [t.ref('nowhere')] }]],
  ['SecretNotFound', 'Secret "nowhere"', () => [SLEEPER, { envFrom: [{ secretRef: { name: 'nowhere' } }] }]],
  ['EnvironmentNotFound', 'Environment "nowhere"', () => [SLEEPER, { environment: t.ref('nowhere') }]],
  ['PackageNotFound', 'Package "nowhere"', () => [SLEEPER, { package: { packageref: t.ref('nowhere') } }]],
  ['ChecksumMismatch', 'Package "checksummismatch"', () => [hosted('/other.js', SLEEPER, '0'.repeat(64))]],
  ['PackageUnavailable', '404', () => [{ type: 'url', url: `${origin.url}/missing.zip` }]],
  ['PackageNotBuilt', 'Package "packagenotbuilt"', () => [{}]],
  [
    'KeyNotFound',
    'no key "absent"',
    async () => {
      await t.client.create(secrets, { metadata: t.ref('empty') });
      return [SLEEPER, { env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'empty', key: 'absent' } } }] }];
    },
  ],
  [
    'InvalidVariable',
    'KEYSTORE',
    async () => {
      await t.client.create(secrets, { metadata: t.ref('binary'), stringData: { KEYSTORE: 'a\0b' } });
      return [SLEEPER, { envFrom: [{ secretRef: { name: 'binary' } }] }];
    },
  ],
  [
    'MountConflict',
    '/configs/app/db',
    async () => {
      await t.client.create(configMaps, { metadata: t.ref('outer'), data: { db: '' } });
      await t.client.create(configMaps, { metadata: t.ref('inner'), data: { url: '' } });
      const configmaps = [
        { ...t.ref('outer'), mountPath: 'app/' },
        { ...t.ref('inner'), mountPath: 'app/db/main' },
      ];
      return [SLEEPER, { configmaps }];
    },
  ],
])('%s is in the status before any call, and a call fails at once', async (reason, named, arrange) => {
  const fn = await t.deploy(reason.toLowerCase(), ...(await arrange()));
  expect(await fn.readiness()).toMatchObject({ status: 'False', reason, message: expect.stringContaining(named) });
  expect(reasonOf(await fn.call())).toBe('specialization_failed');
  if (ASKED_OF_THE_CLI.includes(reason)) expect(await t.cli('fn', 'test', fn.name)).toContain(named);
});

// No registry is asked for it.
const ABSENT = { image: 'localhost/isomer-absent:none', imagePullPolicy: 'Never' };

scenario.each(ON_CLUSTER ? ['poolmgr', 'newdeploy', 'container'] : ['poolmgr', 'newdeploy'])(
  'an image that cannot be had fails a call on %s, and the status and the CLI name it',
  async (type) => {
    const name = `imageless-${type}`;
    const container = { name, ...ABSENT };
    const spec = type === 'poolmgr' ? {} : scaled(type, 0, 1);
    if (type === 'container') {
      spec.podspec = { containers: [{ ...container, ports: [{ containerPort: 8080 }] }] };
    } else {
      await t.addEnvironment(name, {
        poolsize: type === 'poolmgr' ? 1 : 0,
        runtime: { image: ABSENT.image, container },
      });
      spec.environment = t.ref(name);
    }
    const fn = await t.deploy(name, SLEEPER, spec);
    // Not `function_timeout` or any other reason that comes of waiting.
    expect(reasonOf(await fn.call())).toBe('specialization_failed');
    await fn.readinessBecomes({ status: 'False', message: expect.stringContaining(ABSENT.image) });
    expect(await t.cli('fn', 'describe', name)).toContain(ABSENT.image);
  },
);
