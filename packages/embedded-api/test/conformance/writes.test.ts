import { describe, expect, test } from '@jest/globals';
import { JSON_PATCH, MERGE, STRATEGIC } from '../support/client.ts';
import { configMap, environment, NAMESPACES, pathsIn, READY } from '../support/objects.ts';
import { useTarget } from './target.ts';

const target = useTarget();
const refusal = (code, reason) => ({ status: code, body: { kind: 'Status', status: 'Failure', code, reason } });

async function anEnvironment(metadata = {}) {
  const { api, environments } = target;
  return { api, path: `${environments}/node`, created: await api.create(environments, environment('node', metadata)) };
}

describe('create', () => {
  test('the server sets the identity, and drops the status', async () => {
    const { api, environments, namespace } = target;
    const claimed = { uid: 'mine', generation: 7, creationTimestamp: null, deletionTimestamp: '2020-01-01T00:00:00Z' };
    const sent = { ...environment('node', claimed), status: { conditions: [READY] } };
    const { status, body } = await api.send('POST', environments, sent);
    expect(status).toBe(201);
    expect(body.metadata).toMatchObject({
      namespace,
      uid: expect.stringMatching(/^[0-9a-f-]{36}$/),
      generation: 1,
      resourceVersion: expect.stringMatching(/^\d+$/),
      creationTimestamp: expect.stringMatching(/^[\d-]{10}T[\d:]{8}Z$/),
    });
    expect(body.metadata.deletionTimestamp).toBeUndefined();
    expect(body.status).toBeUndefined();
    expect(await api.get(`${environments}/node`)).toEqual(body);
  });

  test('of racing creates, one wins', async () => {
    const { api, environments } = target;
    const answers = await Promise.all([1, 2, 3].map(() => api.send('POST', environments, environment('node'))));
    expect(answers.map(({ body }) => body.reason ?? 'won').sort()).toEqual(['AlreadyExists', 'AlreadyExists', 'won']);
  });

  test('generateName adds five characters and stays within 63', async () => {
    const { api, configMaps } = target;
    const nameFor = async (generateName) =>
      (await api.create(configMaps, { metadata: { generateName } })).metadata.name;
    expect(await nameFor('job-')).toMatch(/^job-[a-z0-9]{5}$/);
    expect(await nameFor('x'.repeat(100))).toHaveLength(63);
  });

  test('the namespace must exist', async () => {
    const { status, body } = await target.api.send('POST', pathsIn('nowhere').environments, environment('node'));
    expect([status, body.message]).toEqual([404, 'namespaces "nowhere" not found']);
  });

  test.each([
    ['spec.version', environment('node', {}, { version: 9 })],
    ['metadata.name', environment('Not_A_Name')],
    ['metadata.name', environment('a/b')],
    ['metadata.name', environment(undefined)],
    ['metadata.labels', environment('node', { labels: { app: 'two words' } })],
  ])('a bad %s is named among the causes', async (field, object) => {
    const answer = await target.api.send('POST', target.environments, object);
    expect(answer).toMatchObject(refusal(422, 'Invalid'));
    expect(answer.body.details.causes).toContainEqual(
      expect.objectContaining({ field: expect.stringContaining(field) }),
    );
  });

  test.each([
    ['broken JSON', '{"metadata":'],
    ['a list', '[]'],
    ['nothing', ''],
    ['a numeric name', configMap(7)],
    ['another namespace', configMap('a', { namespace: 'default' })],
    ['another kind', environment('a')],
  ])('%s is a bad request', async (_case, body) => {
    expect(await target.api.send('POST', target.configMaps, body)).toMatchObject(refusal(400, 'BadRequest'));
  });

  test('a body over 3 MiB is refused', async () => {
    const huge = configMap('huge', {}, { key: 'x'.repeat(3 * 1024 * 1024) });
    expect(await target.api.send('POST', target.configMaps, huge)).toMatchObject(refusal(413, 'RequestEntityTooLarge'));
  });

  test('an unknown field is refused, warned of or ignored, and never stored', async () => {
    const { api, environments } = target;
    const post = (name, query) => api.send('POST', environments + query, environment(name, {}, { poolSzie: 1 }));
    const strict = await post('strict', '?fieldValidation=Strict');
    expect(strict).toMatchObject(refusal(400, 'BadRequest'));
    expect(strict.body.message).toContain('unknown field "spec.poolSzie"');
    const warned = await post('warn', '');
    expect(warned.headers.warning).toBe('299 - "unknown field \\"spec.poolSzie\\""');
    expect(warned.body.spec).not.toHaveProperty('poolSzie');
    const ignored = await post('ignore', '?fieldValidation=Ignore');
    expect([ignored.status, ignored.headers.warning]).toEqual([201, undefined]);
  });

  test("a Secret's stringData goes into its data", async () => {
    const sent = { metadata: { name: 'db' }, data: { a: btoa('old'), b: btoa('kept') }, stringData: { a: 'new' } };
    const secret = await target.api.create(target.secrets, sent);
    expect(secret).toMatchObject({ type: 'Opaque', data: { a: btoa('new'), b: btoa('kept') } });
    expect(secret).not.toHaveProperty('stringData');
    expect(secret.metadata).not.toHaveProperty('generation');
  });

  test('a namespace is active, and labelled with its name', async () => {
    expect(await target.api.get(`${NAMESPACES}/${target.namespace}`)).toMatchObject({
      metadata: { labels: { 'kubernetes.io/metadata.name': target.namespace } },
      status: { phase: 'Active' },
    });
  });
});

describe('update', () => {
  test('only a change of spec moves the generation', async () => {
    const { api, path } = await anEnvironment();
    expect((await api.patch(path, { metadata: { labels: { a: 'b' } } })).metadata.generation).toBe(1);
    expect((await api.patch(`${path}/status`, { status: { conditions: [READY] } })).metadata.generation).toBe(1);
    expect((await api.patch(path, { spec: { poolsize: 5 } })).metadata.generation).toBe(2);
  });

  test('a write that changes nothing keeps the resource version', async () => {
    const { api, path, created } = await anEnvironment({ labels: { a: '1', b: '2' } });
    const reordered = { ...created, metadata: { ...created.metadata, labels: { b: '2', a: '1' } } };
    for (const same of [
      await api.must('PUT', path, reordered),
      await api.patch(path, { spec: { version: 3 } }),
      await api.patch(`${path}/status`, { spec: { poolsize: 1 } }),
    ]) {
      expect(same.metadata.resourceVersion).toBe(created.metadata.resourceVersion);
    }
  });

  test('of racing replacements, one wins', async () => {
    const { api, path, created } = await anEnvironment();
    const answers = await Promise.all(
      [1, 2, 3].map((poolsize) => api.send('PUT', path, { ...created, spec: { ...created.spec, poolsize } })),
    );
    expect(answers.map(({ body }) => body.reason ?? 'won').sort()).toEqual(['Conflict', 'Conflict', 'won']);
  });

  test('a patch that carries a stale resource version or another uid is refused', async () => {
    const { api, path, created } = await anEnvironment();
    const current = await api.patch(path, { spec: { poolsize: 1 } });
    const stale = { metadata: { resourceVersion: created.metadata.resourceVersion }, status: { conditions: [READY] } };
    expect(await api.send('PATCH', path, stale, MERGE)).toMatchObject(refusal(409, 'Conflict'));
    expect(await api.send('PATCH', `${path}/status`, stale, MERGE)).toMatchObject(refusal(409, 'Conflict'));
    const foreign = { metadata: { uid: crypto.randomUUID() }, spec: { poolsize: 2 } };
    expect(await api.send('PATCH', path, foreign, MERGE)).toMatchObject(refusal(422, 'Invalid'));
    const replacement = { ...current, metadata: { ...current.metadata, ...foreign.metadata } };
    expect(await api.send('PUT', path, replacement)).toMatchObject(refusal(409, 'Conflict'));
    expect(await api.get(path)).toEqual(current);
  });

  test('a Fission kind or a Lease needs a resource version to be replaced; a ConfigMap does not', async () => {
    const { api, path } = await anEnvironment();
    expect(await api.send('PUT', path, environment('node'))).toMatchObject(refusal(422, 'Invalid'));
    const lease = { metadata: { name: 'leader' }, spec: { holderIdentity: 'a' } };
    await api.create(target.leases, lease);
    expect(await api.send('PUT', `${target.leases}/leader`, lease)).toMatchObject(refusal(422, 'Invalid'));
    await api.create(target.configMaps, configMap('a'));
    expect((await api.must('PUT', `${target.configMaps}/a`, configMap('a', {}, { b: 'c' }))).data).toEqual({ b: 'c' });
  });

  test('the status and the rest are written apart', async () => {
    const { api, path, created } = await anEnvironment();
    const everything = { metadata: { labels: { a: 'b' } }, spec: { poolsize: 9 }, status: { conditions: [READY] } };
    const first = await api.patch(`${path}/status`, everything);
    expect([first.spec, first.metadata.labels, first.status]).toEqual([created.spec, undefined, everything.status]);
    const second = await api.patch(path, { ...everything, status: null });
    expect(second).toMatchObject(everything);
  });

  test('immutable fields stay, and so does the name', async () => {
    const { api, path } = await anEnvironment();
    expect(await api.send('PATCH', path, { spec: { version: 2 } }, MERGE)).toMatchObject(refusal(422, 'Invalid'));
    expect(await api.send('PATCH', path, { metadata: { name: 'b' } }, MERGE)).toMatchObject(refusal(400, 'BadRequest'));
    await api.create(target.configMaps, { ...configMap('frozen'), immutable: true });
    const thaw = await api.send('PATCH', `${target.configMaps}/frozen`, { data: { key: 'other' } }, MERGE);
    expect(thaw).toMatchObject(refusal(422, 'Invalid'));
  });

  test('what is missing is not found', async () => {
    const answer = await target.api.send('PATCH', `${target.environments}/absent`, {}, MERGE);
    expect(answer).toMatchObject(refusal(404, 'NotFound'));
    expect(answer.body.details).toEqual({ name: 'absent', group: 'fission.io', kind: 'environments' });
  });

  test('a JSON patch applies whole or not at all', async () => {
    const { api, path } = await anEnvironment({ labels: { 'a/b': 'c' } });
    const remove = { op: 'remove', path: '/metadata/labels/a~1b' };
    const failed = await api.send('PATCH', path, [remove, { op: 'test', path: '/spec/version', value: 1 }], JSON_PATCH);
    expect(failed).toMatchObject(refusal(422, 'Invalid'));
    expect((await api.must('PATCH', path, [remove], JSON_PATCH)).metadata).not.toHaveProperty('labels');
  });

  test('a strategic patch merges finalizers, and is for built-in kinds only', async () => {
    const { api, path } = await anEnvironment();
    expect(await api.send('PATCH', path, {}, STRATEGIC)).toMatchObject(refusal(415, 'UnsupportedMediaType'));
    await api.create(target.configMaps, configMap('a', { finalizers: ['example.com/a', 'example.com/b'] }));
    const patch = {
      metadata: { finalizers: ['example.com/c'], '$deleteFromPrimitiveList/finalizers': ['example.com/a'] },
      data: { $patch: 'replace', only: 'this' },
    };
    const patched = await api.must('PATCH', `${target.configMaps}/a`, patch, STRATEGIC);
    expect([patched.metadata.finalizers.sort(), patched.data]).toEqual([
      ['example.com/b', 'example.com/c'],
      { only: 'this' },
    ]);
    await api.patch(`${target.configMaps}/a`, { metadata: { finalizers: null } });
  });
});

test('a dry run answers as the real write would, and changes nothing', async () => {
  const { api, path, created } = await anEnvironment();
  expect((await api.create(`${target.environments}?dryRun=All`, environment('other'))).metadata.name).toBe('other');
  expect((await api.patch(`${path}?dryRun=All`, { spec: { poolsize: 4 } })).spec.poolsize).toBe(4);
  await api.must('DELETE', path, { dryRun: ['All'] });
  await api.must('DELETE', `${target.environments}?dryRun=All`);
  expect((await api.get(target.environments)).items).toEqual([created]);
});

test('the administrator passes an access review, and a wrong token gets 401', async () => {
  const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
  const review = { spec: { resourceAttributes: { group: 'fission.io', resource: 'packages', verb: 'create' } } };
  expect((await target.api.create(path, review)).status.allowed).toBe(true);
  const stranger = await target.api.send('POST', path, review, { authorization: 'Bearer wrong' });
  expect(stranger).toMatchObject(refusal(401, 'Unauthorized'));
});
