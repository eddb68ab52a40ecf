import { eventually } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import { MERGE } from '../support/client.ts';
import { configMap, environment, NAMESPACES, namesOf, ownedBy, summaryOf } from '../support/objects.ts';
import { useTarget } from './target.ts';

const target = useTarget();
const HELD = { finalizers: ['example.com/hold'] };
const RELEASE = { metadata: { finalizers: null } };

const make = (name, metadata?) => target.api.create(target.environments, environment(name, metadata));
const pathOf = (name) => `${target.environments}/${name}`;
const gone = (path) => eventually(async () => expect((await target.api.send('GET', path)).status).toBe(404), 40_000);
const marked = (path) =>
  eventually(async () => expect((await target.api.get(path)).metadata.deletionTimestamp).toBeDefined(), 40_000);

test('preconditions guard a deletion', async () => {
  const { uid, resourceVersion } = (await make('a')).metadata;
  const remove = (preconditions) => target.api.send('DELETE', pathOf('a'), { preconditions });
  expect((await remove({ uid: 'another' })).status).toBe(409);
  expect((await remove({ resourceVersion: '1' })).status).toBe(409);
  expect((await remove({ uid, resourceVersion })).body).toMatchObject({
    status: 'Success',
    details: { name: 'a', uid },
  });
  expect((await remove({})).status).toBe(404);
});

test('a collection is deleted by its selector', async () => {
  await Promise.all([make('a', { labels: { old: 'yes' } }), make('b'), make('c', { labels: { old: 'yes' } })]);
  await target.api.must('DELETE', `${target.environments}?labelSelector=old`);
  expect(namesOf(await target.api.get(target.environments))).toEqual(['b']);
});

test('a finalizer holds an object until it is taken off', async () => {
  const { api, environments } = target;
  const { resourceVersion } = (await make('a', HELD)).metadata;
  const watch = await api.watch(environments, { resourceVersion });
  const held = await api.must('DELETE', pathOf('a'));
  expect(held.metadata).toMatchObject({ deletionTimestamp: expect.any(String), generation: 2 });
  expect(await api.must('DELETE', pathOf('a'))).toEqual(held);
  const more = { metadata: { finalizers: [...HELD.finalizers, 'example.com/late'] } };
  expect((await api.send('PATCH', pathOf('a'), more, MERGE)).status).toBe(422);
  expect((await api.send('POST', environments, environment('a'))).body.message).toContain('is being deleted');
  await api.patch(pathOf('a'), RELEASE);
  expect((await api.send('GET', pathOf('a'))).status).toBe(404);
  expect(summaryOf(await watch.take(2))).toEqual(['MODIFIED a', 'DELETED a']);
});

describe('owners', () => {
  test('a deletion cascades through kinds and levels', async () => {
    const child = await target.api.create(target.configMaps, configMap('child', ownedBy(await make('parent'))));
    await make('grandchild', ownedBy(child));
    await make('bystander');
    await target.api.must('DELETE', pathOf('parent'));
    await gone(pathOf('grandchild'));
    await gone(`${target.configMaps}/child`);
    expect(namesOf(await target.api.get(target.environments))).toEqual(['bystander']);
  });

  test('an object stays while one of its owners does', async () => {
    const [a, b] = [await make('a'), await make('b')];
    await make('child', ownedBy(a, b));
    await target.api.must('DELETE', pathOf('a'));
    await eventually(async () => expect((await target.api.get(pathOf('child'))).metadata).toMatchObject(ownedBy(b)));
    await target.api.must('DELETE', pathOf('b'));
    await gone(pathOf('child'));
  });

  test('a new object with the name of a dead owner owns nothing', async () => {
    const first = await make('parent');
    await target.api.must('DELETE', pathOf('parent'));
    await make('parent');
    await make('child', ownedBy(first));
    await gone(pathOf('child'));
  });

  test('Orphan lets the dependents go free', async () => {
    await make('child', ownedBy(await make('parent')));
    await target.api.must('DELETE', pathOf('parent'), { propagationPolicy: 'Orphan' });
    await gone(pathOf('parent'));
    expect((await target.api.get(pathOf('child'))).metadata).not.toHaveProperty('ownerReferences');
  });

  test('Foreground keeps the owner until its dependents are gone', async () => {
    const child = await make('child', ownedBy(await make('parent')));
    await make('grandchild', { ...ownedBy(child), ...HELD });
    await target.api.must('DELETE', `${pathOf('parent')}?propagationPolicy=Foreground`);
    await marked(pathOf('grandchild'));
    expect((await target.api.get(pathOf('parent'))).metadata.finalizers).toEqual(['foregroundDeletion']);
    await target.api.patch(pathOf('grandchild'), RELEASE);
    await gone(pathOf('parent'));
    expect(namesOf(await target.api.get(target.environments))).toEqual([]);
  });

  test('Foreground gets through a cycle', async () => {
    await target.api.patch(pathOf('a'), { metadata: ownedBy(await make('b', ownedBy(await make('a')))) });
    await target.api.must('DELETE', pathOf('a'), { propagationPolicy: 'Foreground' });
    await gone(pathOf('a'));
    await gone(pathOf('b'));
  });
});

describe('namespaces', () => {
  test('one that is being deleted takes nothing new, and goes after its content', async () => {
    const { api, namespace, configMaps } = target;
    await make('held', HELD);
    await api.create(configMaps, configMap('plain'));
    expect((await api.must('DELETE', `${NAMESPACES}/${namespace}`)).status.phase).toBe('Terminating');
    await gone(`${configMaps}/plain`);
    await marked(pathOf('held'));
    const late = await api.send('POST', configMaps, configMap('late'));
    expect(late).toMatchObject({ status: 403, body: { details: { causes: [{ reason: 'NamespaceTerminating' }] } } });
    await api.patch(pathOf('held'), RELEASE);
    await gone(`${NAMESPACES}/${namespace}`);
  });

  test('default cannot be deleted', async () => {
    expect((await target.api.send('DELETE', `${NAMESPACES}/default?dryRun=All`)).status).toBe(403);
  });
});
