import { configMaps, environments, functions, secrets } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { addEnvironment, readiness, updateCode } from '../support/resources.ts';
import { call, isAlive, underLoad } from '../support/traffic.ts';
import { distinct, newdeploy, running, SLEEPER, usePlatform } from './fixtures.ts';

const t = usePlatform();

const inDefault = (name) => ({ name, namespace: 'default' });
const answering = (expression) => running(`await sleep(5); return ${expression}`);
const BROKEN = '// Line 2 is wrong.\nmodule.exports = (;';

async function expectSeamless(url, change) {
  const { result, replies, after } = await underLoad(url, 10, change);
  expect(result).toMatchObject({ status: 'True', reason: 'Available' });
  expect([distinct(replies, 'status'), replies[0].text, distinct(after)]).toEqual([[200], 'old', ['new']]);
}

test.each([
  ['poolmgr', { concurrency: 2 }],
  ['newdeploy', newdeploy(2, 2)],
])('new code on %s fails no call and, once ready, never gives the old answer', async (name, spec) => {
  const url = await t.deploy(name, answering('"old"'), spec);
  await call(url);
  const before = await t.platform.instancesOf(name);
  await expectSeamless(url, () => updateCode(t.client, name, answering('"new"')));
  await eventually(() => expect(before.filter(({ pid }) => isAlive(pid))).toEqual([]));
});

test('so does a changed Secret', async () => {
  const { metadata } = await t.client.create(secrets, { metadata: inDefault('db'), stringData: { password: 'old' } });
  const code = answering("readFileSync('/secrets/default/db/password')");
  await expectSeamless(await t.deploy('secretive', code, { secrets: [inDefault('db')], concurrency: 2 }), async () => {
    const changed = await t.client.patch(secrets, metadata, { stringData: { password: 'new' } });
    return readiness(t.client, 'secretive', [
      { kind: 'Secret', name: 'db', version: changed.metadata.resourceVersion },
    ]);
  });
});

test('so does a changed Environment', async () => {
  const runtime = (value) => ({
    image: 'fission/node-env-22',
    container: { name: 'custom', env: [{ name: 'ERA', value }] },
  });
  const { metadata } = await addEnvironment(t.client, 'custom', { runtime: runtime('old'), poolsize: 1 });
  const url = await t.deploy('surrounded', answering('process.env.ERA'), {
    environment: inDefault('custom'),
    concurrency: 2,
  });
  await expectSeamless(url, async () => {
    await t.client.patch(environments, metadata, { spec: { runtime: runtime('new') } });
    return readiness(t.client, 'surrounded', [{ kind: 'Environment', name: 'custom', version: '2' }]);
  });
});

test('a burst of updates ends on the last one', async () => {
  const url = await t.deploy('restless', answering('"old"'), { concurrency: 2 });
  await expectSeamless(url, async () => {
    const earlier = [];
    for (const code of [answering(1), BROKEN, answering(2)]) earlier.push(updateCode(t.client, 'restless', code));
    await Promise.race(earlier);
    const last = await updateCode(t.client, 'restless', answering('"new"'));
    await Promise.all(earlier);
    return last;
  });
});

test('code that cannot load leaves the old code serving, even on new instances, and the status says why', async () => {
  const url = await t.deploy('sturdy', answering('"old"'), { concurrency: 2 });
  const { result, replies } = await underLoad(url, 10, () => updateCode(t.client, 'sturdy', BROKEN));
  expect([distinct(replies, 'status'), distinct(replies)]).toEqual([[200], ['old']]);
  expect(result).toMatchObject({ status: 'False', reason: 'LoadFailed' });
  expect(result.message).toMatch(/^sturdy\.js:2: .*The previous code keeps serving\.$/s);

  const serving = await t.platform.instancesOf('sturdy');
  for (const { pid } of serving) process.kill(pid, 'SIGKILL');
  await eventually(async () => expect(await t.platform.instancesOf('sturdy')).toEqual([]));
  expect((await call(url)).text).toBe('old');

  expect(await updateCode(t.client, 'sturdy', answering('"new"'))).toMatchObject({ status: 'True' });
  expect((await call(url)).text).toBe('new');
});

test('a call that is running during an update finishes on the old code', async () => {
  const url = await t.deploy('patient', running('await sleep(Number(query.ms)); return "old"'), { concurrency: 1 });
  const slow = call(`${url}?ms=3000`);
  await eventually(async () => expect(await t.platform.metric('isomer_router_calls_running', 'patient')).toBe(1));
  await updateCode(t.client, 'patient', answering('"new"'));
  expect([(await call(url)).text, (await slow).text]).toEqual(['new', 'old']);
});

test('a change that an instance cannot see does not replace it', async () => {
  const url = await t.deploy('steady', SLEEPER);
  const before = await call(url);
  await t.client.patch(functions, inDefault('steady'), { metadata: { labels: { a: 'b' } }, spec: { idletimeout: 99 } });
  await readiness(t.client, 'steady');
  expect((await call(url)).text).toBe(before.text);
});

test('a deleted ConfigMap is reported, is not given to a new instance, and works again when it is back', async () => {
  const configMap = { metadata: inDefault('flags'), data: { mode: 'on' } };
  await t.client.create(configMaps, configMap);
  const url = await t.deploy('flagged', SLEEPER, { configmaps: [inDefault('flags')], idletimeout: 1 });
  await call(url);
  await t.client.delete(configMaps, configMap.metadata);
  await eventually(async () => {
    expect(await readiness(t.client, 'flagged')).toMatchObject({ status: 'False', reason: 'ConfigMapNotFound' });
    expect(await t.platform.instancesOf('flagged')).toEqual([]);
  });
  expect((await call(url)).status).toBe(500);
  await t.client.create(configMaps, configMap);
  await eventually(async () => expect((await readiness(t.client, 'flagged')).status).toBe('True'));
  expect((await call(url)).status).toBe(200);
});

test('a memory limit that the code cannot load within leaves the old instances serving', async () => {
  const url = await t.deploy('squeezed', SLEEPER);
  const before = await call(url);
  await t.client.patch(functions, inDefault('squeezed'), { spec: { resources: { limits: { memory: '128m' } } } });
  expect(await readiness(t.client, 'squeezed')).toMatchObject({
    reason: 'LoadFailed',
    message: expect.stringContaining('memory limit of 0.128 bytes'),
  });
  expect((await call(url)).text).toBe(before.text);
});

test('a replaced instance finishes its later work, however long the timeout', async () => {
  const code = running(
    "ctx.waitUntil(new Promise((done) => process.once('SIGTERM', done)).then(() => sleep(200)).then(() => console.log('done')))",
  );
  await call(await t.deploy('timeless', code, { functionTimeout: 999_999_999 }));
  await updateCode(t.client, 'timeless', SLEEPER);
  await eventually(async () => expect(await t.platform.logsOf('timeless')).toMatchObject([{ text: 'done' }]));
});

test('a function that is deleted and made again at once gets its own instances and logs', async () => {
  const url = await t.deploy('phoenix', running("console.log('called'); return process.env.LIFE"));
  await call(url);
  const { spec } = await t.client.get(functions, inDefault('phoenix'));
  await t.client.delete(functions, inDefault('phoenix'));
  await t.client.create(functions, {
    metadata: inDefault('phoenix'),
    spec: { ...spec, env: [{ name: 'LIFE', value: 'second' }] },
  });
  await readiness(t.client, 'phoenix');
  expect(await t.platform.logsOf('phoenix')).toEqual([]);
  await eventually(async () => expect((await call(url)).text).toBe('second'));
  await eventually(async () => expect(await t.platform.instancesOf('phoenix')).toHaveLength(1));
});
