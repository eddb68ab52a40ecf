import { request } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { endpointSlices, environments } from '@isomer/api';
import { expect, test } from '@jest/globals';
import { HELD, INSTANCE_ID, newdeploy, running, SLEEPER, scaled } from '../support/code.ts';
import { eventually } from '../support/patience.ts';
import { scenario, useStage } from '../support/stage.ts';
import { ON_CLUSTER } from '../support/target.ts';
import { distinct } from '../support/traffic.ts';

const t = useStage('scaling');

test('a first call takes a spare from the pool of 3, which then fills again', async () => {
  const spares = await t.sparesBecome('node', 3);
  const { text } = await (await t.deploy('first', SLEEPER)).call();
  expect(spares).toContain(text);
  expect(await t.sparesBecome('node', 3)).not.toContain(text);
});

const STRATEGIES = [
  ['poolmgr', {}],
  ['newdeploy', newdeploy(0, 1)],
];
const ALL_STRATEGIES = ON_CLUSTER ? [...STRATEGIES, ['container', scaled('container', 0, 1)]] : STRATEGIES;

// These only wait, so they overlap on every target.
test.concurrent.each(ALL_STRATEGIES)(
  'with idletimeout 2 on %s, a 10 s call and a 10 s stream finish, and their instances are reaped afterwards',
  async (type, strategy) => {
    const ticking = `module.exports = async ({ request }) => ({ status: 200, body: (async function* () {
      for (let tick = 0; tick < request.query.ticks; tick++) yield await new Promise((resolve) => setTimeout(resolve, 2500, '.'));
    })() });`;
    const spec = { ...strategy, idletimeout: 2 };
    const [long, stream] = await Promise.all([
      t.deploy(`long-${type}`, SLEEPER, spec),
      t.deploy(`stream-${type}`, ticking, { ...spec, functionTimeout: 5, streaming: {} }),
    ]);
    // Its short functionTimeout also bounds the wait for an instance, which is not what this is about.
    const streamed = eventually(async () => expect((await stream.call('?ticks=0')).status).toBe(200)).then(() =>
      stream.call('?ticks=4'),
    );
    const replies = await Promise.all([long.call('?ms=10000'), streamed]);
    expect(replies).toMatchObject([{ status: 200 }, { status: 200, text: '....' }]);
    await Promise.all([long.instancesBecome(0), stream.instancesBecome(0), t.ended([replies[0].text])]);
  },
);

test.concurrent.each(STRATEGIES)(
  'with idletimeout 2 on %s, work after the response finishes, and every log line outlasts the instance',
  async (type, strategy) => {
    const code = running("console.log('first'); ctx.waitUntil(sleep(5000).then(() => console.log('last')))");
    const fn = await t.deploy(`later-${type}`, `console.log('loading');${code}`, { ...strategy, idletimeout: 2 });
    const { callId } = await fn.call();
    await fn.instancesBecome(0);
    expect((await fn.logs()).map((entry) => [entry.text, entry.callId])).toEqual([
      ['loading', undefined],
      ['first', callId],
      ['last', callId],
    ]);
    expect(await t.cli('fn', 'logs', fn.name)).toMatch(/loading.*first.*last/s);
  },
);

scenario('a pool follows its Environment, and an empty one still serves', async () => {
  const { metadata } = await t.addEnvironment('elastic', { poolsize: 0 });
  const fn = await t.deploy('unpooled', SLEEPER, { environment: t.ref('elastic') });
  expect((await fn.call()).status).toBe(200);
  await t.sparesBecome('elastic', 0);
  await t.client.patch(environments, metadata, { spec: { poolsize: 1 } });
  const spares = await t.sparesBecome('elastic', 1);
  await t.client.delete(environments, metadata);
  await t.ended(spares);
});

scenario('50 first calls with requestsPerPod 50 get one instance', async () => {
  const code = `const until = Date.now() + 300; while (Date.now() < until);${SLEEPER}`;
  const fn = await t.deploy('burst', code, { requestsPerPod: 50 });
  const replies = await fn.callAtOnce(50, '?ms=300');
  expect([distinct(replies, 'status'), distinct(replies).length, await fn.coldStarts()]).toEqual([[200], 1, 1]);
});

scenario('200 calls with concurrency 3 are all served, and never by a fourth instance', async () => {
  const fn = await t.deploy('three', HELD, { concurrency: 3 });
  const replies = await fn.holdCalls(200, async (gate) => {
    await eventually(() => expect(gate.arrivals).toBe(3));
    await fn.runningCallsBecome(3);
    await delay(1500);
    expect(gate.arrivals).toBe(3);
  });
  expect([distinct(replies, 'status'), distinct(replies).length, await fn.coldStarts()]).toEqual([[200], 3, 3]);
});

scenario('requestsPerPod holds whichever router a call comes through', async () => {
  const code = `let inside = 0;${running('const seen = ++inside; await sleep(40); inside--; return seen')}`;
  const replies = await (await t.deploy('shared', code, { requestsPerPod: 2, concurrency: 1 })).callAtOnce(40);
  expect([distinct(replies, 'status'), distinct(replies).sort()]).toEqual([[200], ['1', '2']]);
});

scenario('1,000 calls in turn on one slot get no 429', async () => {
  const fn = await t.deploy('single', running(`return ${INSTANCE_ID}`), { concurrency: 1, requestsPerPod: 1 });
  const replies = [];
  while (replies.length < 1000) replies.push(await fn.call());
  expect([distinct(replies, 'status'), await fn.coldStarts()]).toEqual([[200], 1]);
});

scenario('new instances take the calls that wait for slow ones', async () => {
  const fn = await t.deploy('slow', HELD, { requestsPerPod: 2 });
  const replies = await fn.holdCalls(10, async (gate) => {
    await eventually(() => expect(gate.arrivals).toBe(10));
    await fn.runningCallsBecome(10);
  });
  expect([distinct(replies, 'status'), distinct(replies).length]).toEqual([[200], 5]);
});

scenario('100 hang-ups during a cold start leave no call in flight and no instance behind', async () => {
  const code = `const until = Date.now() + 1000; while (Date.now() < until);${SLEEPER}`;
  const fn = await t.deploy('abandoned', code, { idletimeout: 1 });
  for (let round = 0; round < 100; round++) {
    const outgoing = request(fn.nextUrl(), { agent: false }).on('error', () => {});
    await new Promise((sent) => outgoing.end(sent));
    await delay(5);
    outgoing.destroy();
  }
  await eventually(async () => {
    expect(await fn.metric('fission_function_calls_total')).toBe(100);
    expect(await fn.coldStarts()).toBeGreaterThan(0);
  });
  await fn.instancesBecome(0);
  expect(await fn.metric('isomer_router_calls_waiting')).toBe(0);
  expect(await fn.metric('isomer_router_calls_running')).toBe(0);
  expect((await fn.call()).status).toBe(200);
});

scenario('a call whose caller left still holds its slot while its code runs', async () => {
  const code = `let inside = 0;${running('inside++; await sleep(Number(query.ms)); return inside--')}`;
  const fn = await t.deploy('exclusive', code, { concurrency: 1 });
  await fn.call('?ms=0');
  expect((await fn.call('?ms=1000', { signal: AbortSignal.timeout(200) })).status).toBe(0);
  const next = await fn.call('?ms=0', { method: 'POST', body: Buffer.alloc(1_000_000) });
  expect(next).toMatchObject({ status: 200, text: '1' });
});

scenario('onceOnly gives every call a new instance, and ends it', async () => {
  const fn = await t.deploy('once', SLEEPER, { onceOnly: true, requestsPerPod: 10 });
  const replies = [await fn.call(), await fn.call(), ...(await fn.callAtOnce(4))];
  expect([distinct(replies, 'status'), distinct(replies).length]).toEqual([[200], 6]);
  await t.ended(distinct(replies));
});

scenario('idle instances are reaped down to retainPods, with their slices', async () => {
  const fn = await t.deploy('retained', HELD, { idletimeout: 1, retainPods: 1, concurrency: 3 });
  expect(await fn.instances()).toEqual([]);
  const replies = await fn.holdCalls(3, (gate) => eventually(() => expect(gate.arrivals).toBe(3)));
  expect(distinct(replies)).toHaveLength(3);
  await fn.instancesBecome(1);
  await delay(2000);
  const [kept, ...others] = await fn.instances();
  expect([kept.state, others]).toEqual(['serving', []]);
  const slices = await t.client.list(endpointSlices, {
    namespace: t.namespace,
    labelSelector: 'functionName=retained',
  });
  expect(slices.map(({ metadata }) => metadata.name)).toEqual([kept.name]);
});

scenario('deleting a function lets its running call finish, and then leaves nothing', async () => {
  const fn = await t.deploy('doomed', HELD);
  const [reply] = await fn.holdCalls(1, async (gate) => {
    await eventually(() => expect(gate.arrivals).toBe(1));
    await fn.delete();
    await eventually(async () => expect(await fn.instances()).toMatchObject([{ state: 'draining' }]));
  });
  expect(reply.status).toBe(200);
  await t.ended([reply.text]);
  await eventually(async () => expect(await fn.coldStarts()).toBe(0));
  expect(distinct(await fn.callEach(), 'status')).toEqual([404]);
});
