import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { endpointSlices } from '@isomer/api';
import { connect } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { createLogger, listen } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { running, SLEEPER } from '../support/code.ts';
import { addEnvironment, addFunction, updateCode } from '../support/resources.ts';
import { call, callAtOnce, distinct, isAlive, underLoad } from '../support/traffic.ts';

// Storage, the executor and two routers, each as a process of its own.

const HOST = '127.0.0.1';
const mainOf = (app) => fileURLToPath(new URL(`../../apps/${app}/src/main.ts`, import.meta.url));
const children = [];
let home;
let api;
let client;
let shared;
let executor;
let routers;

/** Below the range that the kernel hands out, so that no other test is given it before a service listens there. */
async function freePort() {
  const listener = await eventually(() => listen(createServer(), { host: HOST, port: randomInt(20_000, 32_000) }));
  await listener.close();
  return listener.port;
}

async function run(app, variables = {}) {
  const child = spawn(process.execPath, [mainOf(app)], {
    env: { ...shared, ...variables },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  children.push(child);
  let log = '';
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      log += chunk;
      if (log.includes('"ready"')) resolve();
    });
    child.once('close', () => reject(new Error(`The ${app} did not start:\n${log}`)));
  });
  return child;
}

async function stop(child) {
  if (child.kill('SIGTERM')) await once(child, 'exit');
  return child.exitCode;
}

async function runRouter() {
  const port = await freePort();
  await run('router', { ROUTER_PORT: port });
  return `http://${HOST}:${port}`;
}

/** Resolves to the function's URL on each router, once each knows its route. */
async function deploy(name, code, spec) {
  await addFunction(client, name, code, spec);
  const urls = routers.map((router) => `${router}/${name}`);
  for (const url of urls) await eventually(async () => expect((await call(url)).status).toBe(200));
  return urls;
}

beforeAll(async () => {
  home = await mkdtemp(join(tmpdir(), 'isomer-services-'));
  api = await startEmbeddedApi({ directory: join(home, 'api'), port: 0, log: createLogger({ level: 'silent' }) });
  const kubeconfig = join(home, 'kubeconfig');
  await writeFile(kubeconfig, api.kubeconfig);
  client = await connect({ kubeconfig });
  const [storagePort, executorPort] = [await freePort(), await freePort()];
  const listeners = ['METRICS', 'STORAGE', 'EXECUTOR', 'ROUTER', 'ROUTER_INTERNAL'];
  shared = {
    ...Object.fromEntries(listeners.map((name) => [`${name}_HOST`, HOST])),
    KUBECONFIG: kubeconfig,
    FISSION_INTERNAL_AUTH_SECRET: 'shared by the four',
    SHUTDOWN_DELAY_SECONDS: 0,
    METRICS_PORT: 0,
    ROUTER_INTERNAL_PORT: 0,
    STORAGE_PORT: storagePort,
    STORAGE_URL: `http://${HOST}:${storagePort}`,
    STORAGE_IMPORT_ALLOW_LOOPBACK: true,
    STORAGE_DIRECTORY: join(home, 'archives'),
    EXECUTOR_PORT: executorPort,
    EXECUTOR_URL: `http://${HOST}:${executorPort}`,
    EXECUTOR_WORK_DIRECTORY: join(home, 'work'),
    NODE_RUNTIME_PATH: mainOf('runtime-node'),
  };
  [executor] = await Promise.all([run('executor'), run('storage')]);
  routers = await Promise.all([runRouter(), runRouter()]);
  await addEnvironment(client, 'node', { poolsize: 1 });
});

afterAll(async () => {
  await Promise.all(children.map(stop));
  await client?.close();
  await api?.close();
  await rm(home, { recursive: true });
});

test('requestsPerPod and concurrency hold across two routers, for code that came through storage', async () => {
  const code = `let inside = 0;${running("const seen = ++inside; await sleep(40); inside--; return process.pid + ' ' + seen")}`;
  const origin = await listen(
    createServer((_, response) => response.end(code)),
    { host: HOST, port: 0 },
  );
  const spec = { requestsPerPod: 2, concurrency: 2 };
  const urls = await deploy('shared', { type: 'url', url: `${origin.url}/shared.js` }, spec).finally(origin.close);
  const replies = (await Promise.all(urls.map((url) => callAtOnce(url, 40)))).flat();
  const answers = replies.map(({ text }) => text.split(' '));
  expect(distinct(replies, 'status')).toEqual([200]);
  expect(distinct(answers, 0).length).toBeLessThanOrEqual(2);
  expect(distinct(answers, 1).sort()).toEqual(['1', '2']);
});

test('an update under load fails no call on either router and, once ready, neither gives the old answer', async () => {
  const answering = (text) => running(`await sleep(5); return '${text}'`);
  const [first, second] = await deploy('updated', answering('old'), { concurrency: 2 });
  let readyAt;
  const outer = await underLoad(first, 4, () =>
    underLoad(second, 4, async () => {
      expect(await updateCode(client, 'updated', answering('new'))).toMatchObject({ reason: 'Available' });
      readyAt = performance.now();
    }),
  );
  for (const { replies } of [outer, outer.result]) {
    const after = replies.filter(({ sentAt }) => sentAt > readyAt);
    expect([distinct(replies, 'status'), replies[0].text, distinct(after)]).toEqual([[200], 'old', ['new']]);
  }
});

test('an executor that stops leaves no instance or slice, and a call waits for the next', async () => {
  const [url] = await deploy('patient', SLEEPER);
  const pid = Number((await call(url)).text);
  await eventually(async () =>
    expect(await client.list(endpointSlices, { labelSelector: 'functionName=patient' })).not.toEqual([]),
  );
  expect([await stop(executor), isAlive(pid), await client.list(endpointSlices)]).toEqual([0, false, []]);
  const reply = call(url);
  executor = await run('executor');
  expect((await reply).status).toBe(200);
});
