import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import {
  configMaps,
  httpTriggers,
  messageQueueTriggers,
  namespaces,
  secrets,
  tenants,
  workflowRuns,
} from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { silentLogger } from '@isomer/service';
import { openStore } from '@isomer/statestore';
import { Cursors } from '@isomer/topics';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { collect } from '../src/collect.ts';
import { readBackup, writeBackup } from '../src/format.ts';
import { restore } from '../src/restore.ts';
import { inWaves } from '../src/waves.ts';

const home = 'fission';
const about = { takenAt: '2026-01-31T12:00:00.000Z', home };
const textOf = async (objects) => (await Array.fromAsync(writeBackup(about, objects))).join('');
const read = (...chunks) => readBackup(Readable.from(chunks));

test('a backup reads the same however it is split, and no part of one passes for the whole', async () => {
  const word = fc.string({ unit: fc.constantFrom('a', '\n', '\r', '\u2028', '"', '😀') });
  const property = fc.asyncProperty(fc.array(word), fc.nat(), async (words, place) => {
    const objects = words.map((name) => ({ kind: 'Secret', metadata: { name, uid: 'u' } }));
    const text = await textOf(objects);
    const at = place % (text.length - 1);
    expect(await read(text.slice(0, at), text.slice(at))).toEqual({ ...about, objects });
    expect(await read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual({ ...about, objects });
    const code = at < text.indexOf('\n') ? 'NOT_A_BACKUP' : 'BACKUP_DAMAGED';
    await expect(read(text.slice(0, at))).rejects.toMatchObject({ code });
  });
  await fc.assert(property);
});

test('the winner of each claim is made in an earlier wave than its loser', () => {
  const saved = (kind, key, day, more = {}) => {
    const [name, namespace] = key.split('/').reverse();
    return { kind, metadata: { name, namespace, creationTimestamp: `2026-01-0${day}T00:00:00Z` }, ...more };
  };
  const lost = (type) => ({ status: { conditions: [{ type, status: 'False' }] } });
  const waves = inWaves([
    saved('FissionTenant', 'acme', 2, { spec: { namespace: 'acme' } }),
    saved('FissionTenant', 'bolt', 3, { spec: { namespace: 'bolt' }, ...lost('HostsGranted') }),
    saved('FissionTenant', 'core', 3, { spec: { namespace: 'core' } }),
    saved('Function', 'default/acme', 1),
    saved('Function', 'default/core', 4),
    saved('HTTPTrigger', 'default/late', 4, { spec: { prefix: '/v1/acme/' } }),
    saved('HTTPTrigger', 'acme/first', 3, { spec: { relativeurl: '/shop' } }),
    saved('HTTPTrigger', 'default/second', 4, { spec: { relativeurl: '/shop' }, ...lost('RouteAdmitted') }),
  ]);
  expect(waves.map((wave) => wave.map(({ kind, metadata }) => `${kind} ${metadata.name}`))).toEqual([
    ['Function acme'],
    ['FissionTenant acme', 'FissionTenant core', 'HTTPTrigger first'],
    ['FissionTenant bolt', 'Function core', 'HTTPTrigger late', 'HTTPTrigger second'],
  ]);
});

describe('from one API server to another', () => {
  const store = openStore({ driver: 'memory' });
  const cursors = new Cursors(store.kv);
  const topic = { namespace: 'acme', topic: 'orders' };
  const held = { type: 'PathHeld', status: 'True', reason: 'FirstToUse', message: 'Since long ago.' };
  const functionref = { type: 'name', name: 'app' };
  const servers = [];
  let [folder, lost, fresh, backup, born, runUid] = [];

  const secret = (client, namespace, name, value, more = {}) =>
    client.create(secrets, { metadata: { namespace, name, ...more }, data: { secret: btoa(value) } });
  const secretsIn = async (namespace) =>
    Object.fromEntries(
      (await fresh.list(secrets, { namespace })).map(({ metadata, data }) => [metadata.name, atob(data.secret)]),
    );
  const run = (given = backup) => restore(given, { client: fresh, home, kv: store.kv, clock: { sleep() {} } });

  async function open(name) {
    const api = await startEmbeddedApi({ directory: join(folder, name), log: silentLogger });
    const client = createClient({ server: api.url, ca: api.ca, token: api.token });
    servers.push(client, api);
    if (!(await client.get(namespaces, { name: home }))) await client.create(namespaces, { metadata: { name: home } });
    for (const key of ['fission-internal-auth', 'statestore-password']) await secret(client, home, key, name);
    return client;
  }

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'isomer-backup-'));
    [lost, fresh] = await Promise.all(['lost', 'fresh'].map(open));
    const labels = { 'isomer.dev/inline-code-refused': 'storedBytes', team: 'a' };
    const space = await lost.create(namespaces, { metadata: { name: 'acme', labels } });
    born = space.metadata.creationTimestamp;
    for (const name of ['left', 'unrelated']) {
      await lost.create(namespaces, { metadata: { name } });
      await secret(lost, name, 'words', name);
    }
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Namespace', name: 'acme', uid: space.metadata.uid }];
    const tenant = await lost.create(tenants, {
      metadata: { name: 'acme', ownerReferences },
      spec: { namespace: 'acme' },
    });
    for (const [name, state, tenantUid] of [
      ['acme', 'taken', tenant.metadata.uid],
      ['left', 'left', 'gone'],
    ]) {
      const metadata = { namespace: home, name: `isomer-tenancy-${name}`, labels: { 'isomer.dev/tenancy-of': name } };
      await lost.create(configMaps, { metadata, data: { state, tenantUid, keyGeneration: '2' } });
    }
    await secret(lost, 'acme', 'words', 'hello');
    await secret(lost, 'acme', 'fission-internal-auth-keys', 'derived');
    const route = { namespace: 'acme', name: 'shop' };
    await lost.create(httpTriggers, { metadata: route, spec: { relativeurl: '/shop', methods: ['GET'], functionref } });
    const conditions = [held, { ...held, type: 'Ready' }].map((each) => ({ ...each, lastTransitionTime: born }));
    await lost.patchStatus(httpTriggers, route, { status: { conditions } });
    const spec = { messageQueueType: 'statestore', mqtkind: 'fission', topic: 'orders', functionref };
    const reader = await lost.create(messageQueueTriggers, { metadata: route, spec });
    const cursor = { seq: 7, dropped: 0, generation: 4, wantedAt: 1, holder: 'old-pod' };
    await cursors.save({ ...topic, subscriber: reader.metadata.uid }, cursor, 0);
    const finished = await lost.create(workflowRuns, { metadata: route, spec: { workflowRef: 'order' } });
    runUid = finished.metadata.uid;
    await lost.patchStatus(workflowRuns, route, { status: { phase: 'Succeeded', output: { paid: true } } });
    backup = await read(await textOf(collect(lost, { home, listed: ['default'] })));
    // The second run is one that follows a failure.
    expect([await run(), await run()]).toEqual([[], []]);
  });
  afterAll(async () => {
    for (const each of [...servers, store]) await each.close();
    await rm(folder, { recursive: true });
  });

  test("the master is the old one, and the new database's password stays", async () => {
    expect(await secretsIn(home)).toEqual({ 'fission-internal-auth': 'lost', 'statestore-password': 'fresh' });
  });

  test("Secrets come from tenants' namespaces, also after the tenant has left, and from no others", async () => {
    expect(await Promise.all(['acme', 'left', 'unrelated'].map(secretsIn))).toEqual([
      { words: 'hello' },
      { words: 'left' },
      {},
    ]);
  });

  test('whatever named a UID names the new one', async () => {
    const [space, tenant] = await Promise.all([namespaces, tenants].map((kind) => fresh.get(kind, { name: 'acme' })));
    expect(tenant.metadata.ownerReferences).toMatchObject([{ uid: space.metadata.uid }]);
    expect((await fresh.list(configMaps, { labelSelector: 'isomer.dev/tenancy-of' })).map(({ data }) => data)).toEqual([
      { state: 'taken', tenantUid: tenant.metadata.uid, keyGeneration: '2' },
      { state: 'left', tenantUid: 'gone', keyGeneration: '2' },
    ]);
    const [{ metadata }] = await fresh.list(messageQueueTriggers);
    const id = { ...topic, subscriber: metadata.uid };
    expect(await cursors.list('acme')).toEqual([id]);
    expect((await cursors.get(id)).cursor).toEqual({ seq: 7, dropped: 0, generation: 1, wantedAt: 1 });
  });

  test('a namespace keeps its age and a tenant its path, and what the services said is gone', async () => {
    const { metadata } = await fresh.get(namespaces, { name: 'acme' });
    expect(metadata).toMatchObject({ labels: { team: 'a' }, annotations: { 'isomer.dev/first-created': born } });
    expect(Object.keys(metadata.labels)).not.toContain('isomer.dev/inline-code-refused');
    expect((await fresh.list(httpTriggers))[0].status.conditions).toMatchObject([held]);
  });

  test('a run stays finished and keeps the UID that its log is under, also through a second restore', async () => {
    const kept = {
      metadata: { annotations: { 'isomer.dev/first-uid': runUid } },
      status: { phase: 'Succeeded', output: { paid: true } },
    };
    const [restored] = await fresh.list(workflowRuns);
    expect(restored).toMatchObject(kept);
    await fresh.delete(workflowRuns, restored.metadata);
    expect(await run({ ...backup, objects: [restored] })).toEqual([]);
    expect(await fresh.list(workflowRuns)).toMatchObject([kept]);
  });

  test('an object that is refused is named, and the others are restored', async () => {
    const words = backup.objects.find(({ metadata }) => metadata.namespace === 'left');
    const objects = ['Not_A_Name', 'more'].map((name) => ({ ...words, metadata: { ...words.metadata, name } }));
    expect(await run({ ...backup, objects })).toEqual([expect.stringContaining('Secret left/Not_A_Name: ')]);
    expect(await fresh.get(secrets, { namespace: 'left', name: 'more' })).toBeDefined();
  });

  test.each([
    [{ home: 'other' }, 'OTHER_NAMESPACE'],
    [{ objects: [{ kind: 'Newer' }] }, 'UNKNOWN_KIND'],
  ])('a backup with %j is refused whole', (change, code) =>
    expect(run({ ...backup, ...change })).rejects.toMatchObject({ code }),
  );
});
