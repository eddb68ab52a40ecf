import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packDirectory } from '@isomer/archive';
import { beforeAll, expect, jest, test } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { awaitRollout, imageOf, kubectl, PLATFORM_NAMESPACE, readyPods, run, upgrade } from './support/index.ts';
import { succeeds, useTenants } from './support/tenants.ts';

jest.setTimeout(300_000);
const longTest = process.env.ISOMER_TEST_SHORT ? test.skip : test;
const [tenant] = useTenants('builds');
const { namespace } = tenant;
const COPY = 'cp -RP "$SRC_PKG" "$DEPLOY_PKG"';
const RUNNING = 'isomer.dev/spare=false';

beforeAll(() => tenant.onboard());

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    const path = join(tenant.folder, folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return join(tenant.folder, folder);
}

const call = async (name) => succeeds(tenant.cli(`fn test --name ${name}`));
const podNames = async (selector) =>
  (await namespace.get('pods', '--selector', selector)).items.map(({ metadata }) => metadata.name);

function addEnvironment(name, builder = {}, language = 'node') {
  const runtime = { image: imageOf(`${language}-env`) };
  const spec = { version: 3, poolsize: 0, runtime, builder: { image: imageOf(`${language}-builder`), ...builder } };
  return namespace.apply({ apiVersion: 'fission.io/v1', kind: 'Environment', metadata: { name }, spec });
}

/** A Package that is built by `script`, and whose function answers with the file `answer`. */
async function submit(name, script, environment = 'scripts') {
  const folder = write(name, {
    'build.sh': `#!/bin/sh\n${script}\n`,
    'index.js': "module.exports = () => ({ status: 200, body: require('fs').readFileSync(__dirname + '/answer') });",
  });
  await packDirectory(folder, {}, `${folder}.zip`);
  const source = { type: 'literal', literal: readFileSync(`${folder}.zip`, 'base64') };
  const spec = { environment: { name: environment, namespace: tenant.name }, source, buildcmd: './build.sh' };
  await namespace.apply({ apiVersion: 'fission.io/v1', kind: 'Package', metadata: { name }, spec });
}

const logOnceIt = (buildstatus, name, limitMs?) =>
  eventually(async () => {
    const { status } = await namespace.get('package', name);
    expect(status).toMatchObject({ buildstatus });
    return status.buildlog;
  }, limitMs);

/** Resolves to the pod, once its command has printed `text`. */
const podThatSays = (text) =>
  eventually(async () => {
    const [pod] = await podNames(RUNNING);
    expect(await namespace.kubectl('logs', pod, '--container=builder')).toContain(text);
    return pod;
  });

test("a tenant's Node.js and Python folders are built with their dependencies, and answer", async () => {
  const library = write('library', {
    'package/package.json': JSON.stringify({ name: 'greeting', version: '1.0.0' }),
    'package/index.js': "module.exports = 'from npm';",
  });
  const node = write('web', {
    'package.json': JSON.stringify({ dependencies: { greeting: 'file:greeting.tgz' } }),
    'index.js': "module.exports = () => ({ status: 200, body: require('greeting') });",
  });
  await run('tar', ['-czf', join(node, 'greeting.tgz'), '-C', library, 'package']);
  const wheel = write('wheel', {
    'greeting.py': "TEXT = 'from pip'\n",
    'greeting-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n',
    'greeting-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'greeting-1.0.dist-info/RECORD': '',
  });
  const python = write('report', {
    'requirements.txt': '--no-index\n--find-links .\ngreeting\n',
    'main.py': 'import greeting\n\ndef main():\n    return greeting.TEXT\n',
  });
  await packDirectory(wheel, {}, join(python, 'greeting-1.0-py3-none-any.whl'));

  // Those that `deploy` would create have pools, whose pods would double this test's time.
  await Promise.all(['node', 'python'].map((language) => addEnvironment(language, {}, language)));
  const deployed = await Promise.all(['web', 'report'].map((folder) => tenant.cli(`deploy ${folder}`)));
  expect(deployed).toMatchObject([
    { code: 0, stderr: expect.stringContaining('added 1 package') },
    { code: 0, stderr: expect.stringContaining('Successfully installed greeting-1.0') },
  ]);
  expect(await Promise.all(['web', 'report'].map(call))).toEqual(['from npm', 'from pip']);

  // What Fission's own tests wait for.
  await eventually(async () => {
    const [spare] = await readyPods('owner=buildermgr,envName=node,isomer.dev/spare=true', tenant.name);
    const { items } = await namespace.get('endpointslices');
    const slice = items.find(({ metadata }) => metadata.labels['kubernetes.io/service-name']?.startsWith('node-'));
    expect(slice.endpoints).toMatchObject([{ addresses: [spare.ip], conditions: { ready: true } }]);
    expect(await podNames(RUNNING)).toEqual([]);
  });
});

longTest("`deploy` gives a new Environment the release's own images", async () => {
  await namespace.kubectl('delete', 'environment', 'python');
  await succeeds(tenant.cli('deploy report'));
  const { runtime, builder } = (await namespace.get('environment', 'python')).spec;
  expect([runtime.image, builder.image]).toEqual([imageOf('python-env'), imageOf('python-builder')]);
  await namespace.kubectl('delete', 'environments', 'node', 'python');
  await eventually(async () => expect(await podNames('owner=buildermgr')).toEqual([]));
});

longTest('a build has no token and no key, and a failed one leaves the function serving', async () => {
  await addEnvironment('scripts');
  await submit('kept', `id -u; env; ls /var/run/secrets; echo first >answer; ${COPY}`);
  const log = await logOnceIt('succeeded', 'kept');
  expect(log).toMatch(/^10001$/m);
  expect(log).toContain('/var/run/secrets: No such file');
  expect(log).not.toMatch(/FISSION_/);
  await succeeds(tenant.cli('fn create --name kept --env scripts --pkg kept'));
  expect(await call('kept')).toBe('first');

  await submit('kept', 'echo it broke >&2; exit 7');
  expect(await logOnceIt('failed', 'kept')).toContain('it broke\n./build.sh ended with code 7');
  await namespace.kubectl('delete', 'pods', '--selector=functionName=kept');
  expect(await call('kept')).toBe('first');
});

longTest.each([
  ['the builder service', () => kubectl('delete', 'pods', '-n', PLATFORM_NAMESPACE, '-l', 'svc=buildermgr', '--now')],
  ['its pod', (pod) => namespace.kubectl('delete', 'pod', pod, '--wait=false')],
])('a build starts again in a new pod when %s is killed', async (what, kill) => {
  const name = `again-${what.length}`;
  await addEnvironment('scripts');
  await submit(name, `echo ${name} waits; until [ -e /tmp/go ]; do sleep 0.1; done; ${COPY}`);
  const first = await podThatSays(`${name} waits`);
  await kill(first);
  await eventually(async () => expect(await podNames(RUNNING)).not.toContain(first));
  await namespace.kubectl('exec', await podThatSays(`${name} waits`), '--container=builder', '--', 'touch', '/tmp/go');
  await logOnceIt('succeeded', name);
  await awaitRollout('buildermgr');
});

longTest('each build sees the Secret as it then is', async () => {
  const setToken = (token) =>
    namespace.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'npm' }, stringData: { TOKEN: token } });
  await setToken('old');
  await addEnvironment('secret', { container: { name: 'builder', envFrom: [{ secretRef: { name: 'npm' } }] } });
  await eventually(async () => expect(await readyPods('envName=secret', tenant.name)).toHaveLength(1));
  await setToken('new');
  await submit('secret', `echo "token $TOKEN"; ${COPY}`, 'secret');
  expect(await logOnceIt('succeeded', 'secret')).toContain('token new');
});

longTest.each([
  ['an image that is no builder', 'plain', { image: imageOf('node-env') }, 'The builder cannot start'],
  ['too little memory', 'small', { container: { name: '', resources: { limits: { memory: '96Mi' } } } }, 'of memory'],
])('%s fails the build with the reason', async (_, name, builder, reason) => {
  await addEnvironment(name, builder);
  await submit(name, `node -e 'Buffer.alloc(2e8, 1)' && ${COPY}`, name);
  expect(await logOnceIt('failed', name)).toContain(reason);
  await namespace.kubectl('delete', 'environment', name);
});

longTest.each([
  ['hangs', { timeoutSeconds: 30 }, 'echo thinking', /thinking\n.*30 s/s],
  ['fills its disk', { maxDiskMib: 64 }, 'head -c 100000000 /dev/zero >large', /wrote more than it may/],
])(
  'a build that %s ends, and its pod with it',
  async (_what, buildermgr, command, expected) => {
    await addEnvironment('scripts');
    const undo = await upgrade({ buildermgr });
    try {
      await eventually(async () => expect(await readyPods('svc=buildermgr')).toHaveLength(1));
      const name = Object.keys(buildermgr)[0].toLowerCase();
      await submit(name, `${command}; sleep 9999`);
      // The kubelet may take two minutes to measure a volume.
      expect(await logOnceIt('failed', name, 200_000)).toMatch(expected);
      await eventually(async () => expect(await podNames(RUNNING)).toEqual([]));
    } finally {
      await undo();
    }
  },
  400_000,
);

longTest('a tenant keeps two spares however many builders it has, and none while it is suspended', async () => {
  for (const name of ['one', 'two', 'three']) await addEnvironment(name);
  await eventually(async () => expect(await readyPods('owner=buildermgr', tenant.name)).toHaveLength(2));
  expect((await namespace.get('deployments', '--selector=owner=buildermgr')).items).toHaveLength(2);
  await tenant.manage('suspend');
  await tenant.podsGone();
});
