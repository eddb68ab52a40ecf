import { writeFile } from 'node:fs/promises';
import { request } from 'node:http';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { endpointSlices, environments, functions } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import { addEnvironment } from '../support/resources.ts';
import { call, callAtOnce, isAlive } from '../support/traffic.ts';
import { distinct, newdeploy, running, SLEEPER, usePlatform } from './fixtures.ts';

const t = usePlatform();

const starts = (name) => t.platform.metric('fission_function_cold_starts_total', name);
const instancesBecome = (name, count) =>
  eventually(async () => expect(await t.platform.instancesOf(name)).toHaveLength(count));
const spares = async (environment) =>
  (await t.platform.instances()).filter(
    (instance) => instance.state === 'spare' && instance.environment === environment,
  );

const HELD = running("while (!require('node:fs').existsSync(query.gate)) await sleep(50); return process.pid");

/** Makes calls at once to a `HELD` function, which do not end before `meanwhile` has. */
async function holdCalls(url, count, meanwhile) {
  const gate = join(dirname(t.platform.record.kubeconfig), new URL(url).pathname);
  const replies = callAtOnce(`${url}?${new URLSearchParams({ gate })}`, count);
  await meanwhile().finally(() => writeFile(gate, ''));
  return replies;
}

const runningCallsBecome = (name, count) =>
  eventually(async () => expect(await t.platform.metric('isomer_router_calls_running', name)).toBe(count));

test('a first call takes a spare from the pool of 3, which then fills again', async () => {
  const pids = await eventually(async () => {
    expect(await spares('node')).toHaveLength(3);
    return (await spares('node')).map(({ pid }) => String(pid));
  });
  expect(pids).toContain((await call(await t.deploy('first', SLEEPER))).text);
  await eventually(async () => expect(await spares('node')).toHaveLength(3));
});

test('a pool follows its Environment, and an empty one still serves', async () => {
  const { metadata } = await addEnvironment(t.client, 'elastic', { poolsize: 0 });
  const url = await t.deploy('unpooled', SLEEPER, { environment: { name: 'elastic', namespace: 'default' } });
  expect((await call(url)).status).toBe(200);
  expect(await spares('elastic')).toEqual([]);
  await t.client.patch(environments, metadata, { spec: { poolsize: 1 } });
  const [spare] = await eventually(async () => {
    expect(await spares('elastic')).toHaveLength(1);
    return spares('elastic');
  });
  await t.client.delete(environments, metadata);
  await eventually(() => expect(isAlive(spare.pid)).toBe(false));
});

test('50 first calls with requestsPerPod 50 get one instance', async () => {
  const code = `const until = Date.now() + 300; while (Date.now() < until);${SLEEPER}`;
  const replies = await callAtOnce(`${await t.deploy('burst', code, { requestsPerPod: 50 })}?ms=300`, 50);
  expect([distinct(replies, 'status'), distinct(replies).length, await starts('burst')]).toEqual([[200], 1, 1]);
});

test('200 calls with concurrency 3 are all served, and never by a fourth instance', async () => {
  const replies = await holdCalls(await t.deploy('three', HELD, { concurrency: 3 }), 200, async () => {
    await runningCallsBecome('three', 3);
    await delay(1500);
  });
  expect([distinct(replies, 'status'), distinct(replies).length, await starts('three')]).toEqual([[200], 3, 3]);
});

test('1,000 calls in turn on one slot get no 429', async () => {
  const url = await t.deploy('single', SLEEPER, { concurrency: 1, requestsPerPod: 1 });
  const replies = [];
  while (replies.length < 1000) replies.push(await call(url));
  expect([distinct(replies, 'status'), await starts('single')]).toEqual([[200], 1]);
});

test('new instances take the calls that wait for slow ones', async () => {
  const url = await t.deploy('slow', HELD, { requestsPerPod: 2 });
  const replies = await holdCalls(url, 10, () => runningCallsBecome('slow', 10));
  expect([distinct(replies, 'status'), distinct(replies).length]).toEqual([[200], 5]);
});

test('calls that only compute do not get an instance each', async () => {
  const cores = availableParallelism();
  const url = await t.deploy(
    'cruncher',
    running('const from = process.cpuUsage(); while (process.cpuUsage(from).user < 1e5);'),
  );
  expect(distinct(await callAtOnce(url, 30 * cores), 'status')).toEqual([200]);
  expect(await starts('cruncher')).toBeLessThanOrEqual(8 * cores);
});

test('100 hang-ups during a cold start leave no call in flight and no instance behind', async () => {
  const code = `const until = Date.now() + 1000; while (Date.now() < until);${SLEEPER}`;
  const url = await t.deploy('abandoned', code, { idletimeout: 1 });
  for (let round = 0; round < 100; round++) {
    const outgoing = request(url, { agent: false }).on('error', () => {});
    await new Promise((sent) => outgoing.end(sent));
    await delay(5);
    outgoing.destroy();
  }
  await eventually(async () => {
    expect(await t.platform.metric('fission_function_calls_total', 'abandoned')).toBe(100);
    expect(await starts('abandoned')).toBeGreaterThan(0);
  });
  await instancesBecome('abandoned', 0);
  expect(await t.platform.metric('isomer_router_calls_waiting', 'abandoned')).toBe(0);
  expect(await t.platform.metric('isomer_router_calls_running', 'abandoned')).toBe(0);
  expect((await call(url)).status).toBe(200);
});

test('a call whose caller left still holds its slot while its code runs', async () => {
  const code = `let inside = 0;${running('inside++; await sleep(Number(query.ms)); return inside--')}`;
  const url = await t.deploy('exclusive', code, { concurrency: 1 });
  await call(`${url}?ms=0`);
  expect((await call(`${url}?ms=1000`, { signal: AbortSignal.timeout(200) })).status).toBe(0);
  expect(await call(`${url}?ms=0`, { method: 'POST', body: Buffer.alloc(1_000_000) })).toMatchObject({
    status: 200,
    text: '1',
  });
});

test('onceOnly gives every call a new instance, and ends it', async () => {
  const url = await t.deploy('once', SLEEPER, { onceOnly: true, requestsPerPod: 10 });
  const replies = [await call(url), await call(url), ...(await callAtOnce(url, 4))];
  expect([distinct(replies, 'status'), distinct(replies).length]).toEqual([[200], 6]);
  await eventually(() => expect(replies.filter(({ text }) => isAlive(Number(text)))).toEqual([]));
});

test('idle instances are reaped down to retainPods, with their slices', async () => {
  const url = await t.deploy('retained', HELD, { idletimeout: 1, retainPods: 1, concurrency: 3 });
  expect(await t.platform.instancesOf('retained')).toEqual([]);
  expect(distinct(await holdCalls(url, 3, () => runningCallsBecome('retained', 3)))).toHaveLength(3);
  await instancesBecome('retained', 1);
  await delay(2000);
  const [kept, ...others] = await t.platform.instancesOf('retained');
  expect([kept.state, others]).toEqual(['serving', []]);
  const slices = await t.client.list(endpointSlices, { labelSelector: 'functionName=retained' });
  expect(slices.map(({ metadata }) => metadata.name)).toEqual([kept.name]);
});

test('a newdeploy function runs as MinScale to MaxScale processes', async () => {
  const url = await t.deploy('deployment', HELD, { ...newdeploy(2, 3), idletimeout: 1 });
  await instancesBecome('deployment', 2);
  const replies = await holdCalls(url, 200, () => instancesBecome('deployment', 3));
  expect([distinct(replies, 'status'), await starts('deployment')]).toEqual([[200], 3]);
  await instancesBecome('deployment', 2);
});

test('deleting a function lets its running call finish, and then leaves nothing', async () => {
  const url = await t.deploy('doomed', HELD);
  const [reply] = await holdCalls(url, 1, async () => {
    await runningCallsBecome('doomed', 1);
    await t.client.delete(functions, { name: 'doomed', namespace: 'default' });
    await eventually(async () => expect(await t.platform.instancesOf('doomed')).toMatchObject([{ state: 'draining' }]));
  });
  expect(reply.status).toBe(200);
  await eventually(async () => expect([isAlive(Number(reply.text)), await starts('doomed')]).toEqual([false, 0]));
  expect((await call(url)).status).toBe(404);
});

describe.each([
  ['poolmgr', {}],
  ['newdeploy', newdeploy(0, 1)],
])('with idletimeout 2 on %s', (type, strategy) => {
  test.concurrent('a 10 s call finishes, and the instance is reaped afterwards', async () => {
    const url = await t.deploy(`long-${type}`, SLEEPER, { ...strategy, idletimeout: 2 });
    expect((await call(`${url}?ms=10000`)).status).toBe(200);
    await instancesBecome(`long-${type}`, 0);
  });

  test.concurrent('a 10 s stream finishes', async () => {
    const code = `module.exports = async () => ({ status: 200, body: (async function* () {
      for (let tick = 0; tick < 4; tick++) yield await new Promise((resolve) => setTimeout(resolve, 2500, '.'));
    })() });`;
    const url = await t.deploy(`stream-${type}`, code, {
      ...strategy,
      idletimeout: 2,
      functionTimeout: 5,
      streaming: {},
    });
    expect(await call(url)).toMatchObject({ status: 200, text: '....' });
  });

  test.concurrent('work after the response finishes, and its log line outlasts the instance', async () => {
    const name = `later-${type}`;
    const code = running("console.log('first'); ctx.waitUntil(sleep(5000).then(() => console.log('last')))");
    const { callId } = await call(
      await t.deploy(name, `console.log('loading');${code}`, { ...strategy, idletimeout: 2 }),
    );
    await instancesBecome(name, 0);
    expect((await t.platform.logsOf(name)).map((entry) => [entry.text, entry.callId])).toEqual([
      ['loading', undefined],
      ['first', callId],
      ['last', callId],
    ]);
  });
});
