import { configMaps, environments, functions, secrets } from '@isomer/api';
import { expect } from '@jest/globals';
import { answering, newdeploy, running, SLEEPER, UNLOADABLE } from '../support/code.ts';
import { closedGate } from '../support/gate.ts';
import { eventually } from '../support/patience.ts';
import { scenario, useStage } from '../support/stage.ts';
import { distinct, failed } from '../support/traffic.ts';

const t = useStage('updates');

async function expectSeamless(fn, change) {
  const { result, replies, after } = await fn.underLoad(10, change);
  expect(result).toMatchObject({ status: 'True', reason: 'Available' });
  expect([failed(replies), replies[0].text, distinct(after)]).toEqual([[], 'old', ['new']]);
}

scenario.each([
  ['poolmgr', { concurrency: 2 }],
  ['newdeploy', newdeploy(2, 2)],
])('new code on %s fails no call and, once ready, never gives the old answer', async (name, spec) => {
  const fn = await t.deploy(name, answering('"old"'), spec);
  await fn.call();
  const before = await fn.instanceIds();
  expect(before).not.toEqual([]);
  await expectSeamless(fn, () => fn.updateCode(answering('"new"')));
  await t.ended(before);
});

scenario('so does a changed Secret', async () => {
  const { metadata } = await t.client.create(secrets, { metadata: t.ref('db'), stringData: { password: 'old' } });
  const code = answering(`readFileSync('/secrets/${t.namespace}/db/password')`);
  const fn = await t.deploy('secretive', code, { secrets: [t.ref('db')], concurrency: 2 });
  await expectSeamless(fn, async () => {
    const changed = await t.client.patch(secrets, metadata, { stringData: { password: 'new' } });
    return fn.readiness([{ kind: 'Secret', name: 'db', version: changed.metadata.resourceVersion }]);
  });
});

scenario('so does a changed Environment', async () => {
  const runtime = (value) => ({ image: t.target.image, container: { name: 'custom', env: [{ name: 'ERA', value }] } });
  const { metadata } = await t.addEnvironment('custom', { runtime: runtime('old'), poolsize: 1 });
  const fn = await t.deploy('surrounded', answering('process.env.ERA'), {
    environment: t.ref('custom'),
    concurrency: 2,
  });
  await expectSeamless(fn, async () => {
    await t.client.patch(environments, metadata, { spec: { runtime: runtime('new') } });
    return fn.readiness([{ kind: 'Environment', name: 'custom', version: '2' }]);
  });
});

scenario('a burst of updates ends on the last one', async () => {
  const fn = await t.deploy('restless', answering('"old"'), { concurrency: 2 });
  await expectSeamless(fn, async () => {
    const earlier = [answering('1'), UNLOADABLE, answering('2')].map((code) => fn.updateCode(code));
    await Promise.race(earlier);
    const last = await fn.updateCode(answering('"new"'));
    await Promise.all(earlier);
    return last;
  });
});

scenario.each([
  ['poolmgr', { concurrency: 2 }],
  ['newdeploy', newdeploy(1, 1)],
])(
  'code that cannot load leaves the old code serving on %s, even on new instances, and the status and the CLI say why',
  async (type, spec) => {
    const fn = await t.deploy(`sturdy-${type}`, answering('"old"'), spec);
    const { result, replies } = await fn.underLoad(10, () => fn.updateCode(UNLOADABLE));
    expect([failed(replies), distinct(replies)]).toEqual([[], ['old']]);
    expect(result).toMatchObject({ status: 'False', reason: 'LoadFailed' });
    expect(result.message).toMatch(/^sturdy-\w+\.js:2: .*The previous code keeps serving\.$/s);
    expect(await t.cli('fn', 'describe', fn.name)).toContain(`${fn.name}.js:2: `);

    const serving = (await fn.instances()).filter(({ state }) => state === 'serving').map(({ id }) => id);
    await Promise.all(serving.map((id) => t.target.kill(id)));
    await eventually(async () => expect((await fn.instanceIds()).filter((id) => serving.includes(id))).toEqual([]));
    expect((await fn.call()).text).toBe('old');

    expect(await fn.updateCode(answering('"new"'))).toMatchObject({ status: 'True' });
    expect(distinct(await fn.callEach())).toEqual(['new']);
  },
);

scenario('a call that is running during an update finishes on the old code', async () => {
  await using gate = await closedGate(t.target.testHost);
  const fn = await t.deploy('patient', running(`await fetch('${gate.url}'); return 'old'`), { concurrency: 1 });
  const slow = fn.call();
  await eventually(() => expect(gate.arrivals).toBe(1));
  await fn.updateCode(answering('"new"'));
  expect(distinct(await fn.callEach())).toEqual(['new']);
  gate.open();
  expect((await slow).text).toBe('old');
});

scenario('a change that an instance cannot see does not replace it', async () => {
  const fn = await t.deploy('steady', SLEEPER);
  const before = await fn.call();
  await fn.patch({ metadata: { labels: { a: 'b' } }, spec: { idletimeout: 99 } });
  await fn.readiness();
  expect(await fn.call()).toMatchObject({ status: 200, text: before.text });
});

scenario(
  'a deleted ConfigMap is reported, is not given to a new instance, and works again when it is back',
  async () => {
    const configMap = { metadata: t.ref('flags'), data: { mode: 'on' } };
    await t.client.create(configMaps, configMap);
    const fn = await t.deploy('flagged', SLEEPER, { configmaps: [t.ref('flags')], idletimeout: 1 });
    await fn.call();
    await t.client.delete(configMaps, configMap.metadata);
    await fn.readinessBecomes({ status: 'False', reason: 'ConfigMapNotFound' });
    await fn.instancesBecome(0);
    expect((await fn.call()).status).toBe(500);
    await t.client.create(configMaps, configMap);
    await fn.readinessBecomes({ status: 'True' });
    expect((await fn.call()).status).toBe(200);
  },
);

scenario('a replaced instance finishes its later work, however long the timeout', async () => {
  const code = running(
    "ctx.waitUntil(new Promise((done) => process.once('SIGTERM', done)).then(() => sleep(200)).then(() => console.log('done')))",
  );
  const fn = await t.deploy('timeless', code, { functionTimeout: 999_999_999 });
  await fn.call();
  await fn.updateCode(SLEEPER);
  await eventually(async () => expect(await fn.logs()).toMatchObject([{ text: 'done' }]));
});

scenario('a function that is deleted and made again at once gets its own instances and logs', async () => {
  const fn = await t.deploy('phoenix', running("console.log('called'); return process.env.LIFE"));
  await fn.call();
  const { spec } = await t.client.get(functions, fn.ref);
  await fn.delete();
  await t.client.create(functions, { metadata: fn.ref, spec: { ...spec, env: [{ name: 'LIFE', value: 'second' }] } });
  await fn.readiness();
  expect(await fn.logs()).toEqual([]);
  await eventually(async () => expect((await fn.call()).text).toBe('second'));
  await fn.instancesBecome(1);
});
