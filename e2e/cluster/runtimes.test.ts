import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configMaps, secrets } from '@isomer/api';
import { packDirectory } from '@isomer/archive';
import { beforeAll, expect } from '@jest/globals';
import type { Deployed } from '../support/deployed.ts';
import { eventually } from '../support/patience.ts';
import { base64, literal } from '../support/resources.ts';
import { scenario, useStage } from '../support/stage.ts';
import { CHECKOUT, get } from './support/index.ts';

/** Under Fission's name the platform takes the image for a stock one. The command makes it behave as one. */
const STOCK_RUNTIME = {
  image: 'ghcr.io/fission/node-env',
  container: {
    name: 'runtime',
    command: ['node', '--eval', readFileSync(`${CHECKOUT}apps/fetcher/test/fixtures/contract-runtime.cjs`, 'utf8')],
    // Not the fetcher's user, and with no capability that would let it read that user's files anyway.
    securityContext: { runAsUser: 4321, runAsGroup: 4321, capabilities: { drop: ['ALL'] } },
  },
};

// With no spares, a test starts only the pods that it calls. Versions 1 and 2 always have three.
const stage = useStage('runtimes', { poolsize: 0 });
let zip: Buffer;

beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), 'isomer-runtimes-'));
  writeFileSync(join(folder, 'main.py'), 'packed');
  await packDirectory(folder, {}, `${folder}.zip`);
  zip = readFileSync(`${folder}.zip`);
  for (const path of [folder, `${folder}.zip`]) rmSync(path, { recursive: true });
});

async function stockEnvironment(name: string, spec = {}) {
  await stage.addEnvironment(name, { runtime: STOCK_RUNTIME, poolsize: 0, ...spec });
  return { environment: stage.ref(name) };
}

/** What the fixture runtime has been given. */
async function seenBy(fn: Deployed, query = '') {
  const { status, text } = await fn.call(query);
  if (status !== 200) throw new Error(`${fn.name} answered ${status}: ${text}`);
  return JSON.parse(text);
}

scenario('version 1 gets an empty request and /userfunc/user, and a restarted runtime is replaced', async () => {
  const fn = await stage.deploy('one', 'plain', await stockEnvironment('one', { version: 1 }));
  const loads = [{ path: '/specialize', type: 'text/plain', code: 'plain' }];
  const first = await seenBy(fn, '?exit');
  expect(first.loads).toEqual(loads);
  await stage.ended([first.env.HOSTNAME]);
  const second = await seenBy(fn);
  expect([second.loads, second.env.HOSTNAME === first.env.HOSTNAME]).toEqual([loads, false]);
});

scenario('version 2 gets a zip unpacked, with its entry point, Secrets and ConfigMaps', async () => {
  await stage.client.create(secrets, { metadata: stage.ref('db'), data: { password: base64('hunter2') } });
  await stage.client.create(configMaps, { metadata: stage.ref('app'), data: { colour: 'green' } });
  const fn = await stage.deploy('two', literal(zip), {
    ...(await stockEnvironment('two', { version: 2 })),
    package: { packageref: stage.ref('two'), functionName: 'main.run' },
    secrets: [stage.ref('db')],
    configmaps: [stage.ref('app')],
  });
  const sent = {
    filepath: '/userfunc/deployarchive',
    functionName: 'main.run',
    envVersion: 2,
    FunctionMetadata: fn.ref,
  };
  expect(await seenBy(fn)).toMatchObject({
    loads: [{ path: '/v2/specialize', sent, code: { 'main.py': 'packed' } }],
    secrets: { [stage.namespace]: { db: { password: 'hunter2' } } },
    configs: { [stage.namespace]: { app: { colour: 'green' } } },
  });
});

scenario('keeparchive leaves a zip as one file, also in a Deployment', async () => {
  const fn = await stage.deploy('kept', literal(zip), {
    ...(await stockEnvironment('kept', { keeparchive: true })),
    InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'newdeploy', MinScale: 1, MaxScale: 1 } },
  });
  expect((await seenBy(fn)).loads).toMatchObject([
    { sent: { filepath: '/userfunc/deployarchive', envVersion: 3 }, code: zip.toString('latin1') },
  ]);
});

scenario('with allowedFunctionsPerContainer: infinite, one pod loads each function under its UID', async () => {
  const spec = await stockEnvironment('many', { allowedFunctionsPerContainer: 'infinite', poolsize: 1 });
  const [a, b] = await Promise.all([stage.deploy('many-a', 'a', spec), stage.deploy('many-b', 'b', spec)]);
  await seenBy(a);
  const { loads } = await seenBy(b);
  expect(loads.map(({ code }) => code)).toEqual(['a', 'b']);
  for (const { sent } of loads) expect(sent.filepath).toBe(`/userfunc/${sent.FunctionMetadata.uid}`);
});

scenario('a Function with env gets a pool of its own, whose variables no other function sees', async () => {
  const spec = await stockEnvironment('vars');
  const [own, plain] = await Promise.all([
    stage.deploy('vars-own', 'own', { ...spec, env: [{ name: 'GREETING', value: 'hello' }] }),
    stage.deploy('vars-plain', 'plain', spec),
  ]);
  const seen = await Promise.all([seenBy(own), seenBy(plain)]);
  expect(seen.map(({ env }) => env.GREETING)).toEqual(['hello', undefined]);
  expect(seen.flatMap(({ env }) => Object.keys(env)).filter((name) => name.endsWith('_KEY'))).toEqual([]);
  const pools = await get('deployments', '--namespace', stage.namespace, '--selector=environmentName=vars');
  expect(pools.items).toHaveLength(2);
});

scenario("a stock runtime's reason for refusing the code reaches the Function's status", async () => {
  const fn = await stage.deploy('broken', 'refuse no module named main', await stockEnvironment('broken'));
  expect((await fn.call()).status).toBe(500);
  await fn.readinessBecomes({ status: 'False', message: expect.stringContaining('no module named main') });
});

scenario('our runtime serves as first process under a read-only root, and tags its log lines', async () => {
  const container = { name: 'own', securityContext: { readOnlyRootFilesystem: true } };
  await stage.addEnvironment('own', { poolsize: 0, runtime: { image: stage.target.image, container } });
  const code = `module.exports = async () => {
    console.log('to stdout');
    console.error('to stderr');
    return { status: 200, body: { pid: process.pid, isRoot: process.getuid() === 0 } };
  }`;
  const fn = await stage.deploy('own', code, { environment: stage.ref('own') });
  const { text, callId } = await fn.call();
  expect(JSON.parse(text)).toEqual({ pid: 1, isRoot: false });
  await eventually(async () => {
    const lines = (await fn.logs()).filter((entry) => entry.callId === callId);
    expect(lines.map(({ text }) => text).toSorted()).toEqual(['to stderr', 'to stdout']);
  });
});
