import {
  functionAliases,
  functions,
  functionVersions,
  httpTriggers,
  messageQueueTriggers,
  packages,
  timeTriggers,
} from '@isomer/api';
import { expect } from '@jest/globals';
import { answering, INSTANCE_ID, newdeploy, running } from '../support/code.ts';
import type { Deployed } from '../support/deployed.ts';
import { closedGate } from '../support/gate.ts';
import { eventually } from '../support/patience.ts';
import { literal } from '../support/resources.ts';
import { commonScenario, scenario, useStage } from '../support/stage.ts';
import { distinct, failed } from '../support/traffic.ts';

const t = useStage('releases');

/** Answers `WORD INSTANCE`, once the gate at `?gate=`, if there is one, has opened. */
const saying = (word: string) =>
  running(`
    console.log('${word} was called');
    await (query.gate ? fetch(query.gate) : sleep(5));
    return '${word} ' + ${INSTANCE_ID}`);

const wordsOf = (replies) => [...new Set(replies.map(({ text }) => text.split(' ')[0]))].sort();

/** By hand, as a manifest would. */
async function publish(fn: Deployed, sequence: number, code: string) {
  const { metadata, spec } = await t.client.get(functions, fn.ref);
  const name = `${fn.name}-v${sequence}`;
  const packageref = t.ref(`${name}-code`);
  await t.client.create(packages, {
    metadata: packageref,
    spec: { environment: spec.environment, deployment: literal(code) },
  });
  await t.client.create(functionVersions, {
    metadata: t.ref(name),
    spec: {
      ...{ functionName: fn.name, functionUID: metadata.uid, functionGeneration: 1, sequence },
      ...{ snapshot: { ...spec, package: { packageref } }, packageDigest: 'none', publishedAt: '2026-01-01T00:00:00Z' },
    },
  });
  return name;
}

/** The alias has the function's name, and the function's route goes to it. */
async function routeByAlias(fn: Deployed, version: string, word: string) {
  await t.client.create(functionAliases, { metadata: fn.ref, spec: { functionName: fn.name, version } });
  await eventually(async () => expect(await instancesOf(fn, version)).toHaveLength(1));
  await t.client.patch(httpTriggers, fn.ref, { spec: { functionref: { alias: fn.name } } });
  await answers(fn, word);
}

const answers = (fn: Deployed, word: string) =>
  eventually(async () => expect(wordsOf(await fn.callEach())).toEqual([word]));

const instancesOf = async (fn: Deployed, version: string) =>
  (await fn.instances()).filter((each) => each.version === version && each.state === 'serving').map(({ id }) => id);

async function point(fn: Deployed, version: string, word: string) {
  await t.client.patch(functionAliases, fn.ref, { spec: { version, weight: null, secondaryVersion: null } });
  await answers(fn, word);
}

async function splitAndRollBack(name: string, spec: object) {
  const fn = await t.deploy(name, saying('live'), { ...spec, idletimeout: 1 });
  const [v1, v2, unused] = await Promise.all(
    ['one', 'two', 'three'].map((word, at) => publish(fn, at + 1, saying(word))),
  );
  await routeByAlias(fn, v1, 'one');
  const first = await instancesOf(fn, v1);

  const split = await fn.underLoad(4, async () => {
    await t.client.patch(functionAliases, fn.ref, { spec: { weight: 50, secondaryVersion: v2 } });
    await eventually(async () => expect(wordsOf(await fn.callAtOnce(12))).toEqual(['one', 'two']));
    await point(fn, v2, 'two');
  });
  expect([failed(split.replies), wordsOf(split.after)]).toEqual([[], ['two']]);

  // The live Function has the same idletimeout, and its last call is later than any of the version that was left.
  await t.client.patch(httpTriggers, fn.ref, { spec: { functionref: { alias: null } } });
  await answers(fn, 'live');
  await t.client.patch(httpTriggers, fn.ref, { spec: { functionref: { alias: fn.name } } });
  await answers(fn, 'two');
  await eventually(async () => expect(await instancesOf(fn, undefined)).toEqual([]));

  await using gate = await closedGate(t.target.testHost);
  const slow = fn.call(`?${new URLSearchParams({ gate: gate.url })}`);
  await eventually(() => expect(gate.arrivals).toBe(1));
  const rollback = await fn.underLoad(4, () => point(fn, v1, 'one'));
  gate.open();
  expect([failed(rollback.replies), distinct(rollback.after)]).toEqual([[], [`one ${first}`]]);
  expect(wordsOf([await slow])).toEqual(['two']);

  expect(await instancesOf(fn, unused)).toEqual([]);
  expect(await fn.logs()).toContainEqual(expect.objectContaining({ version: v2, text: 'two was called' }));
  const second = await instancesOf(fn, v2);
  expect(second).toHaveLength(1);
  // A version is not deleted while an alias can roll back to it.
  await t.client.delete(functionAliases, fn.ref);
  await t.client.delete(functionVersions, t.ref(v2));
  await t.ended(second);
}

scenario('a newdeploy function splits between versions under load, and rolls back to the instance that it left', () =>
  splitAndRollBack('dedicated', newdeploy(0, 1)),
);

commonScenario('so does a poolmgr function', () => splitAndRollBack('pooled', { concurrency: 1, requestsPerPod: 50 }));

commonScenario('a version that only a trigger names starts at its first call, and can call an alias', async () => {
  const fn = await t.deploy('pinned', answering('"live"'));
  const one = await publish(fn, 1, saying('one'));
  const two = await publish(fn, 2, running(`return (await ctx.invoke('pinned:stable')).text()`));
  await t.client.create(functionAliases, { metadata: t.ref('stable'), spec: { functionName: fn.name, version: one } });
  await t.client.patch(httpTriggers, fn.ref, { spec: { functionref: { version: two } } });
  await answers(fn, 'one');
  expect(await instancesOf(fn, two)).not.toEqual([]);
});

commonScenario('a timer calls a version, and a queue trigger an alias', async () => {
  const fn = await t.deploy('evented', saying('live'));
  const [ticked, queued] = [await publish(fn, 1, saying('one')), await publish(fn, 2, saying('two'))];
  const functionref = { type: 'name', name: fn.name };
  await t.client.create(functionAliases, { metadata: fn.ref, spec: { functionName: fn.name, version: queued } });
  await t.client.create(timeTriggers, {
    metadata: fn.ref,
    spec: { cron: '@every 1s', functionref: { ...functionref, version: ticked } },
  });
  await t.client.create(messageQueueTriggers, {
    metadata: fn.ref,
    spec: {
      messageQueueType: 'statestore',
      mqtkind: 'fission',
      topic: 'jobs',
      functionref: { ...functionref, alias: fn.name },
    },
  });
  await eventually(async () => {
    await t.cli('topic', 'publish', '--topic', 'jobs', '--data', '{}');
    expect(distinct(await fn.logs(), 'version').sort()).toEqual([ticked, queued]);
  });
  await t.client.delete(timeTriggers, fn.ref);
});

commonScenario('provisioned instances are there before any call, and go with their target', async () => {
  const fn = await t.deploy('eager', saying('live'), { provisionedConcurrency: { target: 2 }, idletimeout: 0 });
  const status = async () => (await t.client.get(functions, fn.ref)).status;
  await eventually(async () => expect(await status()).toMatchObject({ provisionedReady: 2, provisionedTarget: 2 }));
  const ready = await fn.instanceIds();
  expect(ready).toContain((await fn.call()).text.split(' ')[1]);
  const windows = [{ name: 'always', start: '* * * * *', duration: '1h', target: 0 }];
  await fn.patch({ spec: { provisionedConcurrency: { windows } } });
  await t.ended(ready);
  expect(await status()).toMatchObject({ provisionedReady: 0, provisionedTarget: 0, provisionedSpecTarget: 2 });
});
