import { canaryConfigs, functionAliases, httpTriggers } from '@isomer/api';
import { publish } from '@isomer/releases';
import { expect, test } from '@jest/globals';
import { answering, running } from '../support/code.ts';
import { eventually } from '../support/patience.ts';
import { commonScenario, scenario, useStage } from '../support/stage.ts';
import { ON_CLUSTER } from '../support/target.ts';
import { distinct, failed } from '../support/traffic.ts';

const t = useStage('canary');
const BROKEN = running('throw new Error("broken")');
const SHARED = { requestsPerPod: 10, concurrency: 2 };
/** Routers follow a change through their watches, so a few calls may still go the old way. */
const SETTLED_CALLS = 20;

async function byAlias(name, code) {
  const fn = await t.deploy(name, answering('"old"'), SHARED);
  await publish(t.client, t.ref(name));
  await fn.updateCode(code);
  await publish(t.client, t.ref(name));
  const sides = { oldfunction: `${name}-v1`, newfunction: `${name}-v2` };
  await t.client.create(functionAliases, {
    metadata: t.ref(name),
    spec: { functionName: name, version: sides.oldfunction },
  });
  await t.client.patch(httpTriggers, t.ref(name), { spec: { functionref: { alias: name } } });
  await answers(fn, 'old');
  return { fn, sides };
}

async function byWeights(name, code) {
  const sides = { oldfunction: name, newfunction: `${name}-new` };
  const [fn] = await Promise.all([
    t.deploy(name, answering('"old"'), SHARED),
    t.deploy(sides.newfunction, code, SHARED),
  ]);
  const functionweights = { [name]: 100, [sides.newfunction]: 0 };
  await t.client.patch(httpTriggers, t.ref(name), {
    spec: { functionref: { type: 'function-weights', name: '', functionweights } },
  });
  return { fn, sides };
}

const answers = (fn, text) =>
  eventually(async () => expect(distinct(await fn.callAtOnce(SETTLED_CALLS))).toEqual([text]));

const begin = (name, spec) =>
  t.client.create(canaryConfigs, { metadata: t.ref(name), spec: { trigger: name, failurethreshold: 10, ...spec } });

const reaches = (name, expected) =>
  eventually(async () => {
    const { status } = await t.client.get(canaryConfigs, t.ref(name));
    expect(status).toMatchObject(expected);
    return status;
  });

async function isRolledBack(name, setUp) {
  const { fn, sides } = await setUp(name, BROKEN);
  const { result, replies } = await fn.underLoad(4, async () => {
    await begin(name, { ...sides, weightincrement: 20, duration: '1h' });
    return reaches(name, { status: 'failed' });
  });
  const { step, weight, calls, failures } = result.progress;
  expect([step, weight, calls]).toEqual([1, 0, failures]);
  expect(failures).toBeGreaterThanOrEqual(5);
  expect(failed(replies).length).toBeGreaterThanOrEqual(failures);
  expect(distinct(failed(replies), 'status')).toEqual([500]);
  await answers(fn, 'old');
}

scenario('a failing version is rolled back within its first step', () => isRolledBack('by-alias', byAlias));
commonScenario('so is a failing function', () => isRolledBack('by-weights', byWeights));

commonScenario('a good function takes over, and no call fails', async () => {
  const { fn, sides } = await byWeights('good', answering('"new"'));
  const { result, replies } = await fn.underLoad(4, async () => {
    await begin('good', { ...sides, weightincrement: 40, duration: '200ms' });
    return reaches('good', { status: 'succeeded' });
  });
  expect([failed(replies), result.progress.step]).toEqual([[], 2]);
  await answers(fn, 'new');
});

// Alone, because in standalone the whole platform restarts.
(ON_CLUSTER && process.env.ISOMER_TEST_SHORT ? test.skip : test)(
  'a good version takes over across a restart of the controller, in the same steps',
  async () => {
    const { fn, sides } = await byAlias('restart', answering('"new"'));
    await begin('restart', { ...sides, weightincrement: 40, duration: '200ms' });
    // Without calls it stays in its first step.
    await reaches('restart', { progress: { step: 1, phase: 'observing' } });
    await t.target.restartReleaseController();
    await eventually(async () => expect((await fn.call()).status).toBe(200));
    const { result, replies } = await fn.underLoad(4, () => reaches('restart', { status: 'succeeded' }));
    expect([failed(replies), result.progress]).toMatchObject([[], { step: 2, previousWeight: 80, weight: 100 }]);
    await answers(fn, 'new');
  },
);
