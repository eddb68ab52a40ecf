// What only holds where instances are processes. The rest is in ../scenarios.
import { readdir } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { environments } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { HELD, newdeploy, running, SLEEPER, scaled } from '../support/code.ts';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction } from '../support/resources.ts';
import { useStage } from '../support/stage.ts';
import { call, distinct, isAlive } from '../support/traffic.ts';

const t = useStage('processes');

test('calls that only compute do not get an instance each', async () => {
  const cores = availableParallelism();
  const code = running('const from = process.cpuUsage(); while (process.cpuUsage(from).user < 1e5);');
  const fn = await t.deploy('cruncher', code);
  expect(distinct(await fn.callAtOnce(30 * cores), 'status')).toEqual([200]);
  expect(await fn.coldStarts()).toBeLessThanOrEqual(8 * cores);
});

test('a newdeploy function runs as MinScale to MaxScale processes', async () => {
  const fn = await t.deploy('deployment', HELD, { ...newdeploy(2, 3), idletimeout: 1 });
  await fn.instancesBecome(2);
  const replies = await fn.holdCalls(200, () => fn.instancesBecome(3));
  expect([distinct(replies, 'status'), await fn.coldStarts()]).toEqual([[200], 3]);
  await fn.instancesBecome(2);
});

test.each([
  ['bare', 'node-env'],
  ['versioned', 'fission/node-env-22'],
])('a %s image name, %s, selects the Node.js runtime', async (name, image) => {
  await t.addEnvironment(name, { poolsize: 0, runtime: { image } });
  expect((await (await t.deploy(name, SLEEPER, { environment: t.ref(name) })).call()).status).toBe(200);
});

test.each([
  [
    'RuntimeUnavailable',
    'ghcr.io/fission/go-env',
    async () => {
      await t.addEnvironment('go', { runtime: { image: 'ghcr.io/fission/go-env' } });
      return { environment: t.ref('go') };
    },
  ],
  ['NeedsCluster', 'container function', () => scaled('container', 0, 1)],
])('%s is in the status before any call, and a call fails at once', async (reason, named, arrange) => {
  const fn = await t.deploy(reason.toLowerCase(), SLEEPER, await arrange());
  expect(await fn.readiness()).toMatchObject({ status: 'False', reason, message: expect.stringContaining(named) });
  expect(JSON.parse((await fn.call()).text).reason).toBe('specialization_failed');
});

test.each(['1Ei', '1e30'])('a memory limit of %s is as good as none', async (memory) => {
  const fn = await t.deploy(`vast-${memory.toLowerCase()}`, SLEEPER, { resources: { limits: { memory } } });
  expect((await fn.call()).status).toBe(200);
});

test('a memory limit that the code cannot load within leaves the old instances serving', async () => {
  const fn = await t.deploy('squeezed', SLEEPER);
  const before = await fn.call();
  await fn.patch({ spec: { resources: { limits: { memory: '128m' } } } });
  expect(await fn.readiness()).toMatchObject({
    reason: 'LoadFailed',
    message: expect.stringContaining('memory limit of 0.128 bytes'),
  });
  expect((await fn.call()).text).toBe(before.text);
});

test('an Environment whose runtime cannot be spawned says why, and leaves no folders', async () => {
  const container = { name: 'bloated', env: [{ name: 'BLOB', value: 'x'.repeat(1_100_000) }] };
  const { metadata } = await t.addEnvironment('bloated', { runtime: { image: 'node-env', container } });
  const fn = await t.deploy('unspawned', SLEEPER, { environment: t.ref('bloated') });
  expect((await fn.call()).status).toBe(500);
  await fn.readinessBecomes({ message: expect.stringMatching(/variables are too large/) });
  await t.client.delete(environments, metadata);
  const instances = join(t.target.cliVariables.ISOMER_HOME, 'work/instances');
  await eventually(async () => expect((await readdir(instances)).join()).not.toContain('bloated'));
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
