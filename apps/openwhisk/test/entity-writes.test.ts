import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configMaps, environments, functions, packages, secrets } from '@isomer/api';
import { packDirectory } from '@isomer/archive';
import { writeConditions } from '@isomer/controller';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { DEFAULT_LIMITS } from '../src/entities/entity.ts';
import { sharedSecretName, toResources } from '../src/entities/mapping.ts';
import { resourceName } from '../src/entities/names.ts';
import { ORPHAN_AGE_MS, sweep } from '../src/entities/sweeper.ts';
import { createWorld, pairs, refusal, script, sequence } from './entity-world.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const revision = (n) => ({ ...script(`// ${n}`), parameters: pairs({ n }) });
const until = (check) => eventually(() => world.clock.advance(50).then(check));

async function zipOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'isomer-openwhisk-test-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  await packDirectory(folder, {}, `${folder}.zip`);
  const zip = readFileSync(`${folder}.zip`, 'base64');
  for (const path of [folder, `${folder}.zip`]) rmSync(path, { recursive: true });
  return zip;
}

/** A client whose process dies after so many writes. */
function dyingAfter(writes) {
  const state = { isCut: false };
  const client = new Proxy(world.client, {
    get:
      (target, method) =>
      (...given) => {
        if (['create', 'replace', 'delete'].includes(method) && writes-- <= 0) state.isCut = true;
        return state.isCut ? Promise.reject(new Error('cut')) : target[method](...given);
      },
  });
  return { state, replica: world.replica({}, { client }) };
}

test.each([
  ['a new action', 'actions/n', undefined, revision(2)],
  ['an update', 'actions/x', revision(1), revision(2)],
  ['a change to a sequence', 'actions/x', revision(1), sequence('a')],
  ['a change from a sequence', 'actions/x', sequence('a'), revision(2)],
  ['a package', 'packages/x', { parameters: pairs({ n: 1 }) }, { parameters: pairs({ n: 2 }) }],
  ['a deletion', 'actions/x', revision(1), undefined],
])('%s, cut at any write, leaves the old or the new, and no orphan after a sweep', async (_, path, before, after) => {
  async function attempt(writes) {
    const ann = await world.tenant();
    if ([before, after].some((body) => body?.exec?.components)) await ann.put('actions/a', script());
    if (before) await ann.put(path, before);
    const { state, replica } = dyingAfter(writes);
    await (after ? ann.on(replica).put(`${path}?overwrite=true`, after) : ann.on(replica).delete(path));
    const read = async () => {
      const { status, body } = await ann.on(world.replica()).get(path);
      return JSON.stringify([status, body.version, body.exec, body.parameters]).replaceAll(ann.name, '');
    };
    const seen = await read();
    await world.clock.advance(ORPHAN_AGE_MS + 1000);
    await sweep(world.services, ann.namespace);
    expect(await read()).toBe(seen);
    const values = (await world.client.list(secrets, { namespace: ann.namespace })).map(({ data }) =>
      atob(data.parameters),
    );
    return { isCut: state.isCut, outcome: { seen, kinds: await ann.kinds(), values } };
  }
  const results = [];
  do results.push(await attempt(results.length));
  while (results.at(-1).isCut);
  const ends = [results[0].outcome, results.at(-1).outcome];
  expect(ends[0]).not.toEqual(ends[1]);
  for (const { outcome } of results) expect(ends).toContainEqual(outcome);
});

test('of racing writers each wins whole or is told so', async () => {
  const ann = await world.tenant();
  const statuses = async (puts) => (await Promise.all(puts)).map(({ status }) => status);
  await ann.put('actions/x', revision(0));
  const raced = await statuses(
    [1, 2, 3, 4].map((n) => ann.on(world.replica()).put('actions/x?overwrite=true', revision(n))),
  );
  expect(raced.filter((status) => status !== 409)).toContain(200);
  const { body } = await ann.on(world.replica()).get('actions/x');
  expect(body.exec.code).toBe(`// ${body.parameters[0].value}`);
  expect(body.version).toBe(`0.0.${1 + raced.filter((status) => status === 200).length}`);
  expect(await ann.kinds()).toEqual(['Function', 'Package', 'Secret']);
  expect(await statuses([ann.put('actions/y', script()), ann.put('triggers/y', {})])).toContain(409);
});

test('a write is answered only when no replica can read what was before it', async () => {
  const ann = await world.tenant();
  const [writer, reader] = [1, 2].map(() => ann.on(world.replica({}, { isAlone: false })));
  expect((await reader.get('actions/x')).status).toBe(404);
  let written;
  writer.put('actions/x', script()).then((answer) => (written = answer));
  await eventually(async () => expect(await ann.kinds()).toContain('Function'));
  expect([(await reader.get('actions/x')).status, written]).toEqual([404, undefined]);
  await until(() => expect(written.status).toBe(200));
  expect((await reader.get('actions/x')).status).toBe(200);
});

test('an update keeps the old parts, and its answer, until the executor has taken it up', async () => {
  const ann = await world.tenant();
  const ref = { namespace: ann.namespace, name: resourceName('x') };
  await ann.put('actions/x', revision(1));
  let written;
  ann
    .on(world.replica({ OPENWHISK_READY_SECONDS: '600' }))
    .put('actions/x?overwrite=true', revision(2))
    .then((answer) => (written = answer));
  await until(async () => expect((await world.client.get(functions, ref)).metadata.generation).toBe(2));
  expect([await ann.kinds(), written]).toEqual([['Function', 'Package', 'Package', 'Secret', 'Secret'], undefined]);
  const conditions = ['Ready', 'InputsObserved'].map((type) => ({
    type,
    status: 'True',
    reason: 'Observed',
    message: '',
  }));
  await writeConditions(world.client, functions, await world.client.get(functions, ref), conditions);
  await until(() => expect(written.status).toBe(200));
  expect(await ann.kinds()).toEqual(['Function', 'Package', 'Secret']);
});

test('a zip that lacks its dependencies is built first, and a failed build changes nothing', async () => {
  const ann = await world.tenant();
  const { namespace } = ann;
  const zip = await zipOf({ 'package.json': '{"dependencies": {"left-pad": "1"}}' });
  await ann.put('actions/x', revision(1));
  for (const [buildstatus, status, code] of [
    ['failed', 400, '// 1'],
    ['succeeded', 200, zip],
  ]) {
    let written;
    ann.put('actions/x?overwrite=true', script(zip)).then((answer) => (written = answer));
    const source = await eventually(
      async () => (await world.client.list(packages, { namespace })).find(({ spec }) => spec.source).metadata,
    );
    await world.client.patchStatus(packages, source, { status: { buildstatus } });
    await until(() => expect(written.status).toBe(status));
    expect([(await ann.get('actions/x')).body.exec.code, await ann.kinds()]).toEqual([
      code,
      ['Function', 'Package', 'Secret'],
    ]);
  }
  expect((await world.client.get(environments, { namespace, name: 'node' })).spec.builder.image).toMatch(
    /node-builder/,
  );
});

test('native resources and native settings are left alone', async () => {
  const { client } = world;
  const ann = await world.tenant();
  const { namespace } = ann;
  const native = await client.create(configMaps, {
    metadata: { namespace, name: resourceName('t') },
    data: { a: 'b' },
  });
  expect(await ann.put('triggers/t?overwrite=true', {})).toEqual(refusal(409, 'is no OpenWhisk entity'));
  expect((await ann.delete('triggers/t')).status).toBe(404);
  expect(await client.get(configMaps, native.metadata)).toEqual(native);

  await ann.put('actions/x', revision(1));
  const fn = await client.get(functions, { namespace, name: resourceName('x') });
  await client.create(functions, { metadata: { namespace, name: resourceName('copy') }, spec: fn.spec });
  expect(await ann.put('actions/copy?overwrite=true', script())).toEqual(refusal(409, 'is no OpenWhisk entity'));
  await client.patch(functions, fn.metadata, {
    spec: { retainPods: 2, env: [...fn.spec.env, { name: 'MINE', value: '1' }] },
  });
  await ann.put('actions/x?overwrite=true', revision(2));
  const { spec } = await client.get(functions, fn.metadata);
  expect([spec.retainPods, spec.env.at(-1).name]).toEqual([2, 'MINE']);
  await ann.delete('actions/x');
  expect(await ann.kinds()).toEqual(['ConfigMap', 'Function', 'Package', 'Secret']);
});

test('an entity from manifests is served, reads only its own Secret, and keeps one that is applied early', async () => {
  const { client } = world;
  const ann = await world.tenant();
  const trigger = {
    type: 'trigger',
    name: 't',
    version: '1.0.0',
    publish: false,
    updated: 0,
    annotations: [],
    parameters: pairs({ a: 1 }),
  };
  const {
    head,
    parts: [secret],
  } = toResources(trigger, ann);
  await client.create(secrets, secret);
  await world.clock.advance(2 * ORPHAN_AGE_MS);
  await sweep(world.services, ann.namespace);
  await client.create(configMaps, head);
  expect((await ann.get('triggers/t')).body.parameters).toEqual(trigger.parameters);
  await client.patch(secrets, secret.metadata, { metadata: { labels: null } });
  expect((await ann.get('triggers/t')).body.parameters).toEqual([]);
  await ann.delete('triggers/t');
  expect(await ann.kinds()).toEqual(['Secret']);
});

test.each([[{ n: 2 }], [{}]])("a package's update to %j is answered once its actions have that", async (parameters) => {
  const { client } = world;
  const ann = await world.tenant();
  const shared = { namespace: ann.namespace, name: sharedSecretName('p') };
  const version = async () => (await client.get(secrets, shared))?.metadata.resourceVersion ?? '0';
  async function observe() {
    const message = `Secret/${shared.name}@${await version()}`;
    const conditions = ['Ready', 'InputsObserved'].map((type) => ({
      type,
      status: 'True',
      reason: 'Observed',
      message,
    }));
    await writeConditions(
      client,
      functions,
      await client.get(functions, { ...shared, name: resourceName('p/x') }),
      conditions,
    );
  }
  await ann.put('packages/p', { parameters: pairs({ n: 1 }) });
  await ann.put('actions/p/x', script());
  await observe();
  let pauses = 0;
  const clock = { now: () => world.clock.now(), sleep: () => observe().then(() => pauses++) };
  const patient = ann.on(world.replica({ OPENWHISK_READY_SECONDS: '600' }, { clock }));
  expect((await patient.put('packages/p?overwrite=true', { parameters: pairs(parameters) })).status).toBe(200);
  expect(pauses).toBe(1);
});

test('an update that the executor does not take up is saved, and says that it is not in effect', async () => {
  const ann = await world.tenant();
  let waited = 0;
  const clock = { now: () => world.clock.now() + waited, sleep: async () => (waited += 20_000) };
  const waiting = ann.on(world.replica({ OPENWHISK_READY_SECONDS: '20' }, { clock }));
  expect((await waiting.put('actions/x', revision(1))).status).toBe(200);
  expect(await waiting.put('actions/x?overwrite=true', revision(2))).toEqual(refusal(503, 'Version 0.0.2 is saved'));
  expect((await ann.on(world.replica()).get('actions/x')).body.exec.code).toBe('// 2');
});

test('a zip whose package.json would fill the memory is refused unread', async () => {
  const ann = await world.tenant();
  const zip = await zipOf({ 'package.json': ' '.repeat(2 ** 20 + 1) });
  expect(await ann.put('actions/x', script(zip))).toEqual(refusal(400, 'package.json'));
});

test('sequences from manifests cannot make the check of a new one endless', async () => {
  const ann = await world.tenant();
  const common = {
    version: '0.0.1',
    publish: false,
    updated: 0,
    annotations: [],
    parameters: [],
    limits: DEFAULT_LIMITS,
  };
  for (const level of [0, 1, 2]) {
    const components = level ? Array(50).fill(`s${level - 1}`) : [];
    await world.client.create(
      configMaps,
      toResources({ ...common, type: 'sequence', name: `s${level}`, components }, ann).head,
    );
  }
  expect(await ann.put('actions/x', sequence('s2'))).toEqual(refusal(400, 'No component'));
});

test('a web secret that is lost does not turn into "any credential"', async () => {
  const ann = await world.tenant();
  const annotations = pairs({ 'require-whisk-auth': 's3' });
  await ann.put('actions/x', { ...script(), annotations });
  const [{ metadata }] = await world.client.list(secrets, { namespace: ann.namespace });
  await world.client.delete(secrets, metadata);
  expect(await ann.put('actions/x?overwrite=true', { parameters: [] })).toEqual(refusal(409, 'require-whisk-auth'));
  expect((await ann.put('actions/x?overwrite=true', { parameters: [], annotations })).status).toBe(200);
});

test("a namespace's requests are bounded, and made-up feeds cost no read each", async () => {
  const ann = await world.tenant();
  const replica = world.replica({ OPENWHISK_MAX_IN_FLIGHT: '1' });
  const replies = await Promise.all([1, 2].map(() => ann.on(replica).get('actions')));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 429]);
  const read = jest.spyOn(world.client, 'get');
  expect((await replica.send('POST', `/api/v1/feeds/${ann.namespace}/owf-made-up`)).status).toBe(401);
  expect(read).not.toHaveBeenCalled();
  read.mockRestore();
});

test('large uploads are bounded, and one namespace cannot take every place', async () => {
  const [ann, bob] = [await world.tenant(), await world.tenant()];
  const large = script(`//${' '.repeat(2 * 2 ** 20)}`);
  const replies = await Promise.all([ann, ann, ann, bob, bob].map((one, n) => one.put(`actions/x${n}`, large)));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 429, 200, 429]);
});
