import { createServer } from 'node:http';
import { endpointSlices } from '@isomer/api';
import { listen } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { running, SLEEPER } from '../support/code.ts';
import { addEnvironment, addFunction, updateCode } from '../support/resources.ts';
import { Services, stopProcess } from '../support/services.ts';
import { call, callAtOnce, distinct, isAlive, underLoad } from '../support/traffic.ts';

// Storage, the executor and two routers, each as a process of its own.

const HOST = '127.0.0.1';
let services;
let client;
let executor;
let routers;

const runRouter = async () => (await services.runRouter()).url;

/** Resolves to the function's URL on each router, once each knows its route. */
async function deploy(name, code, spec) {
  await addFunction(client, name, code, spec);
  const urls = routers.map((router) => `${router}/${name}`);
  for (const url of urls) await eventually(async () => expect((await call(url)).status).toBe(200));
  return urls;
}

beforeAll(async () => {
  services = await Services.prepare();
  client = services.client;
  [executor] = await Promise.all([services.run('executor'), services.run('storage')]);
  routers = await Promise.all([runRouter(), runRouter()]);
  await addEnvironment(client, 'node', { poolsize: 1 });
});

afterAll(() => services?.[Symbol.asyncDispose]());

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
  expect([await stopProcess(executor), isAlive(pid), await client.list(endpointSlices)]).toEqual([0, false, []]);
  const reply = call(url);
  executor = await services.run('executor');
  expect((await reply).status).toBe(200);
});
