import { createHash, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unpack } from '@isomer/archive';
import { expect, test } from '@jest/globals';
import { dry, filesIn, folderWith } from './support.ts';

const folder = folderWith({
  'Hello.TS': 'export default 1',
  'big.js': randomBytes(256 * 1024),
  'app/index.js': '1',
  'app/.babelrc': '2',
  'app/lib/a.js': '3',
});
const create = `fn create --name hello --env node --code ${folder}/Hello.TS`;

async function packedFiles(archive) {
  const scratch = folderWith();
  writeFileSync(join(scratch, 'code.zip'), archive.literal, 'base64');
  await unpack(join(scratch, 'code.zip'), join(scratch, 'out'));
  return filesIn(join(scratch, 'out'));
}

test("fn create has Fission's defaults, and makes the package and the route", async () => {
  const { Function: fn, Package: pkg, HTTPTrigger: route } = await dry(`${create} --url hello -n team`);
  expect(fn.spec).toEqual({
    environment: { name: 'node', namespace: 'team' },
    package: { packageref: { name: pkg.metadata.name, namespace: 'team' } },
    InvokeStrategy: {
      StrategyType: 'execution',
      ExecutionStrategy: { ExecutorType: 'poolmgr', SpecializationTimeout: 120 },
    },
    functionTimeout: 60,
    idletimeout: 120,
    concurrency: 500,
    requestsPerPod: 1,
  });
  expect(pkg.metadata.annotations).toEqual({ 'isomer.dev/filename': 'Hello.ts' });
  expect(pkg.spec.deployment).toEqual({ type: 'literal', literal: btoa('export default 1') });
  expect(route.spec).toEqual({ relativeurl: '/hello', methods: ['GET'], functionref: { type: 'name', name: 'hello' } });
});

test.each([
  [
    '--minmemory 64 --mincpu 50 --maxcpu 200',
    { resources: { requests: { cpu: '50m', memory: '64Mi' }, limits: { cpu: '200m', memory: '64Mi' } } },
  ],
  ['--executortype newdeploy --minscale 2', { InvokeStrategy: { ExecutionStrategy: { MinScale: 2, MaxScale: 2 } } }],
  ['--executortype newdeploy --minscale 0', { InvokeStrategy: { ExecutionStrategy: { MinScale: 0, MaxScale: 1 } } }],
  [
    '--executortype newdeploy --targetcpu 40',
    { InvokeStrategy: { ExecutionStrategy: { hpaMetrics: [{ resource: { target: { averageUtilization: 40 } } }] } } },
  ],
  ['--streamingidletimeout 5', { streaming: { protocol: 'auto', idleTimeoutSeconds: 5 } }],
  ['--secret a --configmap b', { secrets: [{ name: 'a', namespace: 'default' }], configmaps: [{ name: 'b' }] }],
  [
    '--env-from-secret all --env-from-secret db/pw:PASSWORD --env-from-configmap c/MODE',
    {
      envFrom: [{ secretRef: { name: 'all' } }],
      env: [
        { name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'pw' } } },
        { name: 'MODE', valueFrom: { configMapKeyRef: { name: 'c', key: 'MODE' } } },
      ],
    },
  ],
])('fn create %s', async (flags, spec) => {
  expect((await dry(`${create} ${flags}`)).Function.spec).toMatchObject(spec);
});

test.each([
  [`${create} --minscale 2`, 'do not apply to a poolmgr function'],
  [`${create} --executortype newdeploy --minscale 3 --maxscale 2`, 'is below --minscale'],
  [`${create} --minmemory 512 --maxmemory 128`, 'above its limit'],
  [`${create} -e NODE_OPTIONS=x`, 'reserved'],
  [`${create} --url /a --prefix /b`, '--url and --prefix do not go together'],
  [`${create} --url /readyz`, 'relativeurl'],
  [`${create} --deploychecksum ${'0'.repeat(64)}`, createHash('sha256').update('export default 1').digest('hex')],
  ['fn create --name My_Fn --pkg p', 'as in my-fn'],
  ['fn create --name a --env node', 'has no code'],
  [`fn create --name a --code ${folder}/Hello.TS`, 'Give --env'],
  [`pkg create --env node --code ${folder}/big.js`, 'has to be uploaded'],
  [`pkg create --env node --deploy ${folder}/*.rs`, 'No file matches'],
  ['pkg create --env node --code https://example.test/a.js', '--insecure'],
  ['route create --function a', 'Give --url or --prefix'],
  ['route create --url /x --function a --function b', 'adding up to 100'],
  ['route create --url /x --function a --weight 50 --function b --weight 40', 'adding up to 100'],
])('%s is refused', async (line, message) => {
  await expect(dry(line)).rejects.toThrow(message);
});

test('a glob puts its matches at the root of the archive, and a folder keeps its name', async () => {
  const archiveOf = async (flags) => (await dry(`pkg create --env node ${flags}`)).Package.spec.deployment;
  expect(await packedFiles(await archiveOf(`--deploy ${folder}/app/*`))).toEqual(['.babelrc', 'index.js', 'lib/a.js']);
  expect(await packedFiles(await archiveOf(`--deploy ${folder}/app/lib`))).toEqual(['lib/a.js']);
  expect(await packedFiles(await archiveOf(`--code ${folder}/app/lib`))).toEqual(['a.js']);
});

test('a URL is recorded with its checksum and file name', async () => {
  const sum = 'AB'.repeat(32);
  const { Package: pkg } = await dry(
    `pkg create --env node --code https://example.test/a.mjs?v=1 --deploychecksum ${sum}`,
  );
  expect(pkg.spec.deployment).toEqual({
    type: 'url',
    url: 'https://example.test/a.mjs?v=1',
    checksum: { type: 'sha256', sum: sum.toLowerCase() },
  });
  expect(pkg.metadata.annotations).toEqual({ 'isomer.dev/filename': 'a.mjs' });
});

test('route create splits calls by weight', async () => {
  const { HTTPTrigger: route } = await dry(
    'ht create --prefix /s --keepprefix --function a --weight 90 --function b --weight 10',
  );
  expect(route.spec).toMatchObject({
    prefix: '/s',
    relativeurl: '',
    keepPrefix: true,
    functionref: { type: 'function-weights', functionweights: { a: 90, b: 10 } },
  });
});

test('env create keeps an explicit pool size of 0', async () => {
  const { Environment: env } = await dry(
    'env create --name n --image i --poolsize 0 --builder b --runtime-env A=1 --labels a=b,c=d',
  );
  expect(env.metadata.labels).toEqual({ a: 'b', c: 'd' });
  expect(env.spec).toEqual({
    version: 3,
    poolsize: 0,
    terminationGracePeriod: 90,
    runtime: { image: 'i', container: { name: 'n', env: [{ name: 'A', value: '1' }] } },
    builder: { image: 'b', command: 'build' },
  });
});

test("run-container makes Fission's container function", async () => {
  const { Function: fn } = await dry(
    'fn runc web --image a/b:1 --port 80 --command httpd --minscale 0 --maxscale 3 --secret db',
  );
  expect(fn.spec).toMatchObject({
    InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'container', MinScale: 0, MaxScale: 3 } },
    secrets: [{ name: 'db' }],
    podspec: {
      containers: [{ name: 'web', image: 'a/b:1', command: ['httpd'], ports: [{ containerPort: 80 }] }],
      terminationGracePeriodSeconds: 360,
    },
  });
});
