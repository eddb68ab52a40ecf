import { describe, expect } from '@jest/globals';
import { INSTANCE_ID, newdeploy, running, SLEEPER, UNLOADABLE } from '../support/code.ts';
import { eventually } from '../support/patience.ts';
import { commonScenario, scenario, useStage } from '../support/stage.ts';
import { ON_CLUSTER } from '../support/target.ts';
import { call, failed } from '../support/traffic.ts';

const t = useStage('faults');

const reasonOf = ({ text }) => JSON.parse(text).reason;
const platformSays = (fn, line) =>
  eventually(async () => {
    const lines = (await fn.logs()).filter(({ stream }) => stream === 'platform');
    expect(lines.map(({ text }) => text)).toEqual([line]);
  });

/** On a cluster, an instance's last lines are read after its end is known. */
const printed = (fn, matches) => eventually(async () => (await fn.logs()).find(matches).text);

async function expectOnlyItsCallsFail(name, end) {
  const code = running(`if (query.exit) { console.log(${INSTANCE_ID}); process.exit(9); } await sleep(50)`);
  const fn = await t.deploy(name, code, { requestsPerPod: 2, concurrency: 2 });
  const { replies, after } = await fn.underLoad(20, () => end(fn));
  expect(failed(replies).slice(2)).toEqual([]);
  for (const reply of failed(replies)) expect(reasonOf(reply)).toBe('function_error');
  expect(failed(after)).toEqual([]);
}

scenario('killing an instance under load fails only the calls that it was running', () =>
  expectOnlyItsCallsFail('victim', async (fn) => {
    const { id } = (await fn.instances()).find(({ state }) => state === 'serving');
    await t.target.kill(id);
    await platformSays(fn, ON_CLUSTER ? expect.stringContaining('deleted') : 'The instance was ended by SIGKILL.');
  }),
);

scenario('so does one that exits', () =>
  expectOnlyItsCallsFail('quitter', async (fn) => {
    expect((await fn.call('?exit=1')).status).toBe(500);
    await platformSays(fn, expect.stringContaining('exited with code 9'));
    await t.ended([await printed(fn, ({ stream }) => stream === 'stdout')]);
  }),
);

/** A container's processes end with it. */
const OFFSPRING = ON_CLUSTER ? '' : "require('node:child_process').spawn('sleep', ['600']).pid";

scenario.each([
  ['buffers', 'Buffer.alloc(8e6, 1)'],
  ['heap', 'new Array(1e6).fill(0.5)'],
])('exhausting the memory limit with %s fails that call alone, and leaves no orphan', async (name, allocation) => {
  const code = running(`
    if (!query.grow) return sleep(20);
    console.log(${INSTANCE_ID}, ${OFFSPRING});
    for (const hoard = []; hoard.length < 200; await sleep(10)) hoard.push(${allocation});`);
  const fn = await t.deploy(name, code, { resources: { limits: { memory: '128Mi' } }, concurrency: 3 });
  const { result, replies } = await fn.underLoad(4, () => fn.call('?grow=1'));
  expect([result.status, failed(replies)]).toEqual([500, []]);
  await platformSays(fn, expect.stringContaining('memory limit of 128 MiB'));
  await t.ended((await printed(fn, ({ callId }) => callId === result.callId)).split(' '));
});

scenario.each([
  ['syntax', UNLOADABLE, /^syntax\.js:2: /],
  ['wordy', 'throw new Error("x".repeat(200_000));', /wordy\.js:1: .*xxx/],
  ['exits', 'console.error("no licence"); process.exit(3);', /exited with code 3 while loading.*no licence/s],
])(
  'code that cannot load (%s) fails every waiting call at once, and the status says why',
  async (name, code, message) => {
    const fn = await t.deploy(name, code);
    expect(new Set((await fn.callAtOnce(20)).map(reasonOf))).toEqual(new Set(['specialization_failed']));
    await fn.readinessBecomes({ reason: 'LoadFailed', message: expect.stringMatching(message) });
    expect(await fn.metric('fission_function_cold_start_errors_total')).toBeLessThan(5);
    if (name === 'syntax') expect(await t.cli('fn', 'test', name)).toContain('syntax.js:2: ');
  },
);

scenario('code that exits just after loading is not restarted in a busy loop, and the status says so', async () => {
  const fn = await t.deploy('mayfly', `setTimeout(() => process.exit(7), 50);${SLEEPER}`, newdeploy(1, 1));
  await fn.readinessBecomes({ status: 'False', message: expect.stringContaining('exited with code 7') });
  expect(await fn.coldStarts()).toBeLessThan(8);
  await fn.delete();
});

commonScenario('a function that prints without end fills only its own part of the log store', async () => {
  const quiet = await t.deploy('quiet', running("console.log('still here')"));
  await quiet.call();
  const code = running("console.log('x'.repeat(100_000)); for (let n = 1; n <= 20_000; n++) console.log('line', n)");
  const noisy = await t.deploy('noisy', code);
  await noisy.call();
  await eventually(async () => expect((await noisy.logs()).at(-1).text).toBe('line 20000'));
  expect((await noisy.logs()).length).toBeLessThan(6000);
  expect(await quiet.logs()).toMatchObject([{ text: 'still here' }]);
});

scenario("the executor's API and its link refuse those without credentials", async () => {
  const { url } = t.target.executor;
  for (const headers of [{}, { 'x-isomer-token': 'guess' }]) {
    expect((await call(`${url}/v1/namespaces/${t.namespace}/instances`, { headers })).status).toBe(401);
  }
  const link = new WebSocket(`${url}/v1/link`);
  const outcome = await new Promise((resolve) => Object.assign(link, { onopen: resolve, onerror: resolve }));
  expect(outcome.type).toBe('error');
});

// A short functionTimeout also bounds the wait for an instance, so these have a pool to themselves.
describe('with a short timeout', () => {
  const deploy = async (name, code, spec) => {
    await t.addEnvironment(name, { poolsize: 2 });
    await t.sparesBecome(name, 2);
    return t.deploy(name, code, { ...spec, environment: t.ref(name) });
  };

  scenario('an endless loop is a 504, and its instance is replaced', async () => {
    const code = running(`while (query.spin); return ${INSTANCE_ID}`);
    const fn = await deploy('spinner', code, { functionTimeout: 5, concurrency: 1 });
    const url = fn.nextUrl(); // Other routers hear of the timeout a moment after its caller.
    const stuck = (await call(url)).text;
    const timedOut = await call(`${url}?spin=1`);
    expect([timedOut.status, reasonOf(timedOut)]).toEqual([504, 'function_timeout']);
    const next = await call(url);
    expect([next.status, next.text === stuck]).toEqual([200, false]);
    await platformSays(fn, expect.stringContaining('endless loop'));
    await t.ended([stuck]);
  });

  commonScenario('so is one whose caller did not wait for the timeout', async () => {
    const code = running(`if (query.spin) for (console.log('spinning'); ; ); return ${INSTANCE_ID}`);
    const fn = await deploy('forsaken', code, { functionTimeout: 5 });
    const stuck = (await fn.call()).text;
    const caller = new AbortController();
    const url = fn.nextUrl();
    void call(`${url}?spin=1`, { signal: caller.signal });
    await eventually(async () => expect((await fn.logs())[0].text).toBe('spinning'));
    caller.abort();
    expect((await call(url)).status).toBe(200);
    await t.ended([stuck]);
  });

  commonScenario('a slow instance is not a dead one', async () => {
    const code = running(`
      await sleep(Number(query.ms ?? 0));
      for (const end = Date.now() + Number(query.spin ?? 0); Date.now() < end; );
      return ${INSTANCE_ID}`);
    const fn = await deploy('plodder', code, { functionTimeout: 4, concurrency: 1 });
    const same = { status: 200, text: (await fn.call()).text };
    await fn.call('?spin=2000', { signal: AbortSignal.timeout(200) });
    expect(await fn.call()).toMatchObject(same);
    expect((await fn.call('?ms=60000')).status).toBe(504);
    expect(await fn.call()).toMatchObject(same);
  });
});
