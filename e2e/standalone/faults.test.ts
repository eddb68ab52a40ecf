import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction, readiness } from '../support/resources.ts';
import { call, callAtOnce, isAlive, underLoad } from '../support/traffic.ts';
import { distinct, newdeploy, running, SLEEPER, usePlatform } from './fixtures.ts';

const t = usePlatform();

const platformLines = async (name) =>
  (await t.platform.logsOf(name)).filter(({ stream }) => stream === 'platform').map(({ text }) => text);
const failed = (replies) => replies.filter(({ status }) => status !== 200);

test('killing an instance under load fails only the calls that it was running', async () => {
  const url = await t.deploy('victim', SLEEPER, { requestsPerPod: 2, concurrency: 2 });
  const { replies, after } = await underLoad(`${url}?ms=50`, 20, async () => {
    const [{ pid }] = await t.platform.instancesOf('victim');
    process.kill(pid, 'SIGKILL');
    await eventually(async () => expect(await platformLines('victim')).toEqual(['The instance was ended by SIGKILL.']));
  });
  expect(failed(replies).length).toBeLessThanOrEqual(2);
  for (const { text } of failed(replies)) expect(JSON.parse(text).reason).toBe('function_error');
  expect(failed(after)).toEqual([]);
});

test.each([
  ['buffers', 'Buffer.alloc(8e6, 1)'],
  ['heap', 'new Array(1e6).fill(0.5)'],
])('exhausting the memory limit with %s fails that call alone, and leaves no orphan', async (name, allocation) => {
  const code = running(`
    if (!query.grow) return sleep(20);
    console.log(process.pid, require('node:child_process').spawn('sleep', ['600']).pid);
    for (const hoard = []; hoard.length < 200; await sleep(10)) hoard.push(${allocation});`);
  const url = await t.deploy(name, code, { resources: { limits: { memory: '128Mi' } }, concurrency: 3 });
  const { result, replies } = await underLoad(url, 4, () => call(`${url}?grow=1`));
  expect([result.status, failed(replies)]).toEqual([500, []]);
  await eventually(async () =>
    expect(await platformLines(name)).toEqual([expect.stringContaining('memory limit of 128 MiB')]),
  );
  const { text } = (await t.platform.logsOf(name)).find(({ callId }) => callId === result.callId);
  await eventually(() => expect(text.split(' ').map(Number).map(isAlive)).toEqual([false, false]));
});

test('an endless loop is a 504, and its instance is replaced', async () => {
  const code = running('while (query.spin); return process.pid');
  const url = await t.deploy('spinner', code, { functionTimeout: 5, concurrency: 1 });
  const stuck = (await call(url)).text;
  const timedOut = await call(`${url}?spin=1`);
  expect([timedOut.status, JSON.parse(timedOut.text).reason]).toEqual([504, 'function_timeout']);
  const next = await call(url);
  expect([next.status, next.text === stuck]).toEqual([200, false]);
  await eventually(async () =>
    expect(await platformLines('spinner')).toEqual([expect.stringContaining('endless loop')]),
  );
  expect(isAlive(Number(stuck))).toBe(false);
});

test('so is one whose caller did not wait for the timeout', async () => {
  const code = running("if (query.spin) for (console.log('spinning'); ; ); return process.pid");
  const url = await t.deploy('forsaken', code, { functionTimeout: 5 });
  const stuck = Number((await call(url)).text);
  const caller = new AbortController();
  void call(`${url}?spin=1`, { signal: caller.signal });
  await eventually(async () => expect((await t.platform.logsOf('forsaken'))[0].text).toBe('spinning'));
  caller.abort();
  expect((await call(url)).status).toBe(200);
  await eventually(() => expect(isAlive(stuck)).toBe(false));
});

test('a slow instance is not a dead one', async () => {
  const code = running(
    'await sleep(Number(query.ms ?? 0)); const end = Date.now() + Number(query.spin ?? 0); while (Date.now() < end); return process.pid',
  );
  const url = await t.deploy('plodder', code, { functionTimeout: 4, concurrency: 1 });
  const pid = (await call(url)).text;
  await call(`${url}?spin=2000`, { signal: AbortSignal.timeout(200) });
  expect((await call(url)).text).toBe(pid);
  expect((await call(`${url}?ms=60000`)).status).toBe(504);
  expect((await call(url)).text).toBe(pid);
});

test.each([
  ['syntax', '// Line 2 is wrong.\nmodule.exports = (;', /^syntax\.js:2: /],
  ['wordy', 'throw new Error("x".repeat(200_000));', /wordy\.js:1: .*xxx/],
  ['exits', 'console.error("no licence"); process.exit(3);', /exited with code 3 while loading.*no licence/s],
])(
  'code that cannot load (%s) fails every waiting call at once, and the status says why',
  async (name, code, message) => {
    const replies = await callAtOnce(await t.deploy(name, code), 20);
    expect(
      distinct(
        replies.map(({ text }) => JSON.parse(text)),
        'reason',
      ),
    ).toEqual(['specialization_failed']);
    await eventually(async () =>
      expect(await readiness(t.client, name)).toMatchObject({
        reason: 'LoadFailed',
        message: expect.stringMatching(message),
      }),
    );
    expect(await t.platform.metric('fission_function_cold_start_errors_total', name)).toBeLessThan(5);
  },
);

test('code that exits just after loading is not restarted in a busy loop, and the status says so', async () => {
  await t.deploy('mayfly', `setTimeout(() => process.exit(7), 50);${SLEEPER}`, newdeploy(1, 1));
  await eventually(async () =>
    expect(await readiness(t.client, 'mayfly')).toMatchObject({
      status: 'False',
      message: expect.stringContaining('exited with code 7'),
    }),
  );
  expect(await t.platform.metric('fission_function_cold_starts_total', 'mayfly')).toBeLessThan(8);
});

test('a function that prints without end fills only its own part of the log store', async () => {
  await call(await t.deploy('quiet', running("console.log('still here')")));
  const code = running("console.log('x'.repeat(100_000)); for (let n = 1; n <= 20_000; n++) console.log('line', n)");
  await call(await t.deploy('noisy', code));
  await eventually(async () => expect((await t.platform.logsOf('noisy')).at(-1).text).toBe('line 20000'));
  expect((await t.platform.logsOf('noisy')).length).toBeLessThan(6000);
  expect(await t.platform.logsOf('quiet')).toMatchObject([{ text: 'still here' }]);
});

test("the executor's API and its link refuse those without credentials", async () => {
  const { executorUrl } = t.platform.record;
  for (const headers of [{}, { 'x-isomer-token': 'guess' }]) {
    expect((await call(`${executorUrl}/v1/namespaces/default/instances`, { headers })).status).toBe(401);
  }
  const link = new WebSocket(`${executorUrl}/v1/link`);
  const outcome = await new Promise((resolve) => Object.assign(link, { onopen: resolve, onerror: resolve }));
  expect(outcome.type).toBe('error');
});

test('at the bound on instances, the one that has been idle longest makes way', async () => {
  await using platform = await Platform.start({ variables: { EXECUTOR_MAX_INSTANCES: '2' } });
  await addEnvironment(platform.client, 'node', { poolsize: 1 });
  const pids = [];
  for (const name of ['a', 'b', 'c']) {
    await addFunction(platform.client, name, SLEEPER);
    pids.push(Number((await call(`${platform.url}/${name}`)).text));
    await delay(400);
  }
  await eventually(() => expect(pids.map(isAlive)).toEqual([false, true, true]));
});

test('a huge pool leaves the other pools their share of the spares', async () => {
  await using platform = await Platform.start({ variables: { EXECUTOR_MAX_SPARES: '3' } });
  const sparesBecome = (environments) =>
    eventually(async () =>
      expect((await platform.instances()).map(({ environment }) => environment).sort()).toEqual(environments),
    );
  await addEnvironment(platform.client, 'greedy', { poolsize: 2_000_000_000 });
  await sparesBecome(['greedy', 'greedy', 'greedy']);
  await addEnvironment(platform.client, 'modest', { poolsize: 1 });
  await sparesBecome(['greedy', 'greedy', 'modest']);
});
