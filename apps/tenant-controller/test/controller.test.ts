import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import {
  configMaps,
  ENABLED_LABEL,
  INLINE_REFUSED_LABEL,
  namespaces,
  packages,
  secrets,
  TENANT_LABEL,
  tenants,
} from '@isomer/api';
import {
  deployments,
  networkPolicies,
  pods,
  resourceQuotas,
  roleBindings,
  serviceAccounts,
} from '@isomer/controller/cluster-kinds';
import { NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { exportPath, purgePath } from '@isomer/protocol/tenant-api';
import { PlatformError, silentLogger, systemClock } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { streamOf } from '@isomer/topics';
import { afterAll, afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { createTenantApi, MAX_EXPORTS_PER_NAMESPACE } from '../src/api.ts';
import { usagePurger } from '../src/data/billing.ts';
import { purge } from '../src/data/purge.ts';
import { LOCK_MS, TRUSTED_MS } from '../src/data/purge-lock.ts';
import { startHarness } from './support/harness.ts';

let h: Awaited<ReturnType<typeof startHarness>>;
beforeAll(async () => {
  h = await startHarness({
    FISSION_TENANCY_MODE: 'dynamic',
    FISSION_RESOURCE_NAMESPACES: 'listed',
    TENANT_MAX_INLINE_BYTES: '100',
  });
});
afterAll(() => h.stop());
afterEach(() => void jest.restoreAllMocks());

const keysRef = (namespace) => ({ namespace, name: NAMESPACE_KEYS_SECRET });
const egressRef = (namespace) => ({ namespace, name: 'isomer-tenant-egress' });
const label = (name, value) =>
  h.admin.patch(namespaces, { name }, { metadata: { labels: { [ENABLED_LABEL]: value } } });
const labelOf = async (name) => (await h.admin.get(namespaces, { name })).metadata.labels?.[ENABLED_LABEL];
const addPod = (namespace) =>
  h.admin.create(pods, { metadata: { namespace, name: 'pod', labels: { 'isomer.dev/set': 'pool' } } });
const addCode = (namespace, name, bytes) =>
  h.admin.create(packages, {
    metadata: { namespace, name },
    spec: { environment: { namespace, name: 'node' }, deployment: { literal: Buffer.alloc(bytes).toString('base64') } },
  });
const refusesCode = (name, cause) =>
  eventually(async () =>
    expect((await h.admin.get(namespaces, { name })).metadata.labels[INLINE_REFUSED_LABEL]).toBe(cause),
  );
const keptFor = async (namespace) => {
  const kinds = [secrets, serviceAccounts, roleBindings, networkPolicies, resourceQuotas];
  const labelSelector = `${TENANT_LABEL}=${namespace}`;
  return (await Promise.all(kinds.map((kind) => h.admin.list(kind, { labelSelector })))).flat();
};

/** 10 bytes of state with its key, 20 of a topic, 30 and 40 of calls, and 50 of an archive. */
async function fill(namespace) {
  const { kv, log, queues } = h.store;
  await kv.set({ namespace, owner: 'function-state', keyspace: 'cart' }, 'k', Buffer.from('123456789'));
  await log.append(streamOf({ namespace, topic: 'orders' }), [{ type: 'text/plain', payload: Buffer.alloc(20, 'e') }]);
  const lane = { queue: 'asyncinv', namespace, lane: 'pay' };
  await queues.enqueue({ ...lane, body: Buffer.alloc(30, 'd') });
  await queues.settle((await queues.lease(lane, { max: 1, forMs: 60_000 }))[0], { action: 'kill', reason: 'http_4xx' });
  await queues.enqueue({ ...lane, body: Buffer.alloc(40, 'q') });
  h.archives.set(namespace, [50]);
}

const addRun = (namespace) =>
  h.store.log.append(`workflow/${namespace}/run/uid`, [
    { type: 'RunStarted', payload: Buffer.from('{"input":{"secret":1},"secret":"for callbacks"}') },
    { type: 'RunSucceeded', payload: Buffer.from('{"output":2}') },
  ]);

async function exported(namespace) {
  const text = await (await h.ask('GET', exportPath(namespace))).text();
  const lines = text.trimEnd().split('\n');
  const before = text.slice(0, -lines.at(-1).length - 1);
  return { lines: lines.map((line) => JSON.parse(line)), sha256: createHash('sha256').update(before).digest('hex') };
}

async function purged(namespace) {
  const response = await h.ask('POST', purgePath(namespace));
  return { status: response.status, ...(await response.json()) };
}

describe('onboarding', () => {
  test('one object makes a namespace with all that it needs, and opens no watch', async () => {
    await h.onboard('first');
    const watches = jest.spyOn(h.client, 'watch');
    const { status } = await h.onboard('acme');
    expect(Object.fromEntries(status.conditions.map(({ type, reason }) => [type, reason]))).toEqual({
      ...{ Ready: 'Onboarded', Admitted: 'NamespaceGranted', ServiceAccountsReady: 'ServiceAccountsReady' },
      ...{ RBACProvisioned: 'RolesApplied', AuthKeyProvisioned: 'KeysDerived', LimitsApplied: 'LimitsApplied' },
      ...{ NetworkPoliciesApplied: 'PoliciesApplied', Suspended: 'Active', StorageFull: 'NoQuota' },
      HostsGranted: 'NoConflict',
    });
    expect(await keptFor('acme')).toHaveLength(12);
    expect(watches).not.toHaveBeenCalled();
  });

  test('a new leader writes nothing that is right, and a new master refreshes the keys', async () => {
    const writes = ['create', 'replace', 'patch', 'patchStatus', 'delete'].map((verb) => jest.spyOn(h.client, verb));
    const before = await h.keysOf('acme');
    await h.restart({ current: 'second', previous: 'first' });
    for (const name of ['acme', 'first']) {
      await eventually(async () => expect((await h.keysOf(name)).fetcherKeyOld).not.toBe(''));
    }
    expect((await h.keysOf('acme')).fetcherKeyOld).toBe(before.fetcherKey);
    const kinds = writes.flatMap((spy) => spy.mock.calls.map(([{ kind }]) => kind));
    expect(kinds.filter((kind) => kind !== 'Lease')).toEqual(['Secret', 'Secret']);
    await h.restart();
    await eventually(async () => expect(await h.keysOf('acme')).toEqual(before));
  });

  test('a tenant is not Ready while Kubernetes would refuse its objects for an uncounted quota, which is asked about again', async () => {
    h.faults.uncounted = 'early';
    await h.add('early');
    await h.reaches('early', 'Ready', 'False', 'QuotaPending');
    h.faults.uncounted = '';
    await h.reaches('early', 'Ready', 'True');
    const [quota] = await h.admin.list(resourceQuotas, { namespace: 'early' });
    expect(Object.keys(quota.spec.hard)).not.toContain('count/recounts.isomer.dev');
  });

  test('what is edited, unlabelled, frozen or deleted is put right, and what the spec drops goes', async () => {
    await h.onboard('drift');
    const contents = async () => (await keptFor('drift')).map(({ metadata, ...rest }) => [metadata.name, rest]);
    const before = await contents();
    const subjects = [{ kind: 'User', name: 'someone' }];
    await h.admin.patch(roleBindings, { namespace: 'fission', name: 'isomer-tenant-drift' }, { subjects });
    await h.admin.patch(networkPolicies, egressRef('drift'), { metadata: { labels: null }, spec: { egress: [{}] } });
    await h.admin.delete(serviceAccounts, { namespace: 'drift', name: 'isomer-developer' });
    const frozen = { metadata: { finalizers: ['example.com/mine'] }, immutable: true, data: { fetcherKey: 'eA==' } };
    await h.admin.patch(secrets, keysRef('drift'), frozen);
    await eventually(async () => expect(await contents()).toEqual(before));

    const budget = { period: '2026-01', amount: '5', alertedAt: 100, exhausted: true };
    await h.admin.patch(tenants, { name: 'drift' }, { spec: { billing: { budget: { amount: '5', suspend: true } } } });
    await h.admin.patchStatus(tenants, { name: 'drift' }, { status: { budget } });
    await eventually(async () =>
      expect((await h.admin.get(tenants, { name: 'drift' })).status).toMatchObject({
        budget,
        conditions: expect.arrayContaining([expect.objectContaining({ type: 'Suspended', reason: 'BudgetExhausted' })]),
      }),
    );
    await h.admin.patch(tenants, { name: 'drift' }, { spec: { trusted: true, suspended: true } });
    await h.reaches('drift', 'Suspended', 'True');
    await h.gone(networkPolicies, egressRef('drift'));
  });

  test('a tenant is not admitted until its policies exist, and a later fault leaves it admitted', async () => {
    const create = h.client.create.bind(h.client);
    const refuse = () =>
      jest.spyOn(h.client, 'create').mockImplementation(async (kind, ...rest) => {
        if (kind === networkPolicies) throw new PlatformError('FORBIDDEN', 'No policies for you.');
        return create(kind, ...rest);
      });
    const spy = refuse();
    await h.add('faulty');
    expect((await h.reaches('faulty', 'Admitted', 'False', 'ProvisioningFailed')).message).toBe('No policies for you.');
    spy.mockRestore();
    await h.reaches('faulty', 'Ready', 'True');
    refuse();
    await h.admin.delete(networkPolicies, egressRef('faulty'));
    await h.reaches('faulty', 'NetworkPoliciesApplied', 'False');
    await h.reaches('faulty', 'Admitted', 'True');
  });

  test('a failure is taken back even if the watch shows it only after the retry has succeeded', async () => {
    const [watch, create] = [h.client.watch.bind(h.client), h.client.create.bind(h.client)];
    const shown = Promise.withResolvers<void>();
    jest.spyOn(h.client, 'watch').mockImplementation(async function* (...given) {
      for await (const event of watch(...given)) {
        if (JSON.stringify(event).includes('Not just now.')) await shown.promise;
        yield event;
      }
    });
    await h.restart();
    await h.onboard('lagging');
    const refusal = jest.spyOn(h.client, 'create').mockImplementation(async (kind, object, options) => {
      if (object.metadata.namespace === 'lagging') throw new PlatformError('FORBIDDEN', 'Not just now.');
      return create(kind, object, options);
    });
    await h.admin.delete(networkPolicies, egressRef('lagging'));
    await h.reaches('lagging', 'Ready', 'False', 'ProvisioningFailed');
    refusal.mockRestore();
    await eventually(async () => expect(await keptFor('lagging')).toHaveLength(12));
    // Lets the retries run out, so that only the report itself can wake the controller.
    await delay(400);
    shown.resolve();
    await h.reaches('lagging', 'Ready', 'True');
  });

  test.each(['fission', 'kube-system'])('%s cannot be claimed', async (namespace) => {
    await h.add(`wants-${namespace}`, { namespace });
    await h.reaches(`wants-${namespace}`, 'Admitted', 'False', 'SystemNamespace');
    expect(await keptFor(namespace)).toEqual([]);
  });

  test("a second claim waits, its deletion harms nothing, and the heir has none of the first's keys", async () => {
    await h.onboard('shared');
    const keys = await h.keysOf('shared');
    for (const name of ['a-rival', 'heir']) await h.add(name, { namespace: 'shared' });
    expect((await h.reaches('a-rival', 'Admitted', 'False', 'NamespaceClaimed')).message).toMatch('Tenant "shared"');
    await h.offboard('a-rival');
    expect(await h.keysOf('shared')).toEqual(keys);

    await h.offboard('shared');
    await h.reaches('heir', 'Admitted', 'True');
    expect([await labelOf('shared'), await h.generationOf('shared')]).toEqual([undefined, '1']);
    expect((await h.keysOf('shared')).storageKey).not.toBe(keys.storageKey);
  });

  test('a tenant hears of a host that an older one holds, and of its release', async () => {
    await h.onboard('elder', { hosts: ['*.example.com'] });
    await h.onboard('younger', { hosts: ['api.example.com', 'example.org'] });
    const { message } = await h.reaches('younger', 'HostsGranted', 'False', 'HostClaimed');
    expect(message).toMatch('holds api.example.com (tenant "elder").');
    await h.admin.patch(tenants, { name: 'elder' }, { spec: { hosts: null } });
    await h.reaches('younger', 'HostsGranted', 'True');
  });

  test('a label makes a tenant, under another name if need be, and "false" deletes it', async () => {
    await h.onboard('labelled', { namespace: 'elsewhere' });
    const metadata = { name: 'labelled', labels: { [ENABLED_LABEL]: 'true' } };
    const name = `labelled-${(await h.admin.create(namespaces, { metadata })).metadata.uid.slice(0, 8)}`;
    expect((await h.reaches(name, 'Ready', 'True')).spec).toEqual({ namespace: 'labelled' });
    await label('labelled', 'false');
    await h.gone(tenants, { name });
    await label('labelled', 'true');
    await h.reaches(name, 'Ready', 'True');
    await h.offboard(name);
    expect([await labelOf('labelled'), await h.generationOf('labelled')]).toEqual(['false', '2']);
  });

  test('a Namespace that is deleted under its tenant is reported, and then made again', async () => {
    await h.onboard('phoenix');
    const held = { namespace: 'phoenix', name: 'held' };
    await h.admin.create(configMaps, { metadata: { ...held, finalizers: ['example.com/hold'] } });
    await h.admin.delete(namespaces, { name: 'phoenix' });
    await h.reaches('phoenix', 'Ready', 'False', 'NamespaceTerminating');
    await h.admin.patch(configMaps, held, { metadata: { finalizers: null } });
    await h.reaches('phoenix', 'Ready', 'True');
    await eventually(async () => expect(await keptFor('phoenix')).toHaveLength(12));
  });
});

describe('deletion', () => {
  test("access ends at once, keys and policies after the pods, and the customer's things never", async () => {
    await h.onboard('leaver');
    await Promise.all([addPod('leaver'), fill('leaver')]);
    const own = await h.admin.create(secrets, { metadata: { namespace: 'leaver', name: 'own' } });
    await h.admin.delete(tenants, { name: 'leaver' });
    await h.reaches('leaver', 'Ready', 'False', 'Offboarding');
    await h.gone(roleBindings, { namespace: 'fission', name: 'isomer-tenant-leaver' });
    await h.gone(serviceAccounts, { namespace: 'leaver', name: 'isomer-developer' });
    expect([await h.generationOf('leaver'), !!(await h.keysOf('leaver'))]).toEqual([undefined, true]);
    expect(await purged('leaver')).toMatchObject({ status: 409, code: 'still_leaving' });

    await h.admin.delete(pods, { namespace: 'leaver', name: 'pod' });
    await h.gone(tenants, { name: 'leaver' });
    expect(await keptFor('leaver')).toEqual([]);
    expect([await labelOf('leaver'), await h.generationOf('leaver')]).toEqual(['false', '1']);
    expect(await h.admin.get(secrets, own.metadata)).toEqual(own);
    expect((await exported('leaver')).lines.at(-1).records).toEqual({ state: 1, event: 1, message: 2 });
  });

  test('connectors that nobody removes are named, with the way to remove them', async () => {
    await h.onboard('wired');
    const metadata = { namespace: 'wired', name: 'orders', labels: { 'isomer.dev/connector': 'u-1' } };
    await h.admin.create(deployments, { metadata });
    await h.admin.delete(tenants, { name: 'wired' });
    const { message } = await h.reaches('wired', 'Ready', 'False', 'Offboarding');
    expect(message).toMatch(
      /connectors remain: orders\..*kubectl delete -n wired deployments -l isomer.dev\/connector/,
    );
    await h.admin.delete(deployments, metadata);
    await h.gone(tenants, { name: 'wired' });
  });

  test('a listed namespace is still served, so its pods are not awaited and its keys stay', async () => {
    await h.onboard('listed');
    await addPod('listed');
    await h.offboard('listed');
    expect([await keptFor('listed'), !!(await h.keysOf('listed'))]).toEqual([[], true]);
  });

  test('pods that never end hold no finalizer, and stay confined', async () => {
    await h.onboard('stuck');
    await addPod('stuck');
    await h.restart(undefined, { TENANT_LEAVE_SECONDS: '0' });
    await h.offboard('stuck');
    expect(await h.admin.get(networkPolicies, egressRef('stuck'))).toBeDefined();
    expect(await h.generationOf('stuck')).toBe('1');
  });

  test('a tenant that is removed by force while the controller is down still loses its keys', async () => {
    await h.onboard('forced');
    await h.restart(undefined, { TENANT_COUNT_SECONDS: '1' }, async () => {
      await h.admin.patch(tenants, { name: 'forced' }, { metadata: { finalizers: null } });
      await h.offboard('forced');
    });
    await h.gone(secrets, keysRef('forced'));
    expect([await labelOf('forced'), await h.generationOf('forced')]).toEqual(['false', '1']);
  });
});

describe('data', () => {
  test('usage adds up every store, and StorageFull follows it and the quota', async () => {
    await h.onboard('hoarder');
    await fill('hoarder');
    const { metadata } = await addCode('hoarder', 'code', 61);
    await h.admin.patch(tenants, { name: 'hoarder' }, { spec: { quotas: { storedBytes: '211' } } });
    expect((await h.reaches('hoarder', 'StorageFull', 'True')).status.usage.storedBytes).toBe(211);
    await refusesCode('hoarder', 'storedBytes');
    await h.admin.delete(packages, metadata);
    expect((await h.reaches('hoarder', 'StorageFull', 'False')).status.usage.storedBytes).toBe(150);
    await refusesCode('hoarder', undefined);
  });

  test('inline code is bounded with no quota and with storage down, unless the tenant is trusted', async () => {
    h.faults.isStorageDown = true;
    await Promise.all([addCode('first', 'one', 60), addCode('first', 'two', 40)]);
    await refusesCode('first', 'inlineBytes');
    h.faults.isStorageDown = false;
    await h.admin.patch(tenants, { name: 'first' }, { spec: { trusted: true } });
    await refusesCode('first', undefined);
  });

  test("an export has all of a namespace's data, none of a neighbour's, and a last line that proves it", async () => {
    await Promise.all([fill('shop'), fill('shop-2'), addRun('shop'), addRun('shop-2')]);
    const big = { namespace: 'shop', owner: 'function-state', keyspace: 'large' };
    for (const key of ['a', 'b', 'c']) await h.store.kv.set(big, key, Buffer.alloc(600_000, key));
    const { lines, sha256 } = await exported('shop');
    expect(lines).toMatchObject([
      { type: 'start', namespace: 'shop' },
      { type: 'state', keyspace: 'cart', key: 'k', value: btoa('123456789') },
      ...['a', 'b', 'c'].map((key) => ({ keyspace: 'large', key })),
      { type: 'event', stream: 'topic/shop/orders', seq: 1, payload: btoa('e'.repeat(20)) },
      { stream: 'workflow/shop/run/uid', contentType: 'RunStarted', payload: btoa('{"input":{"secret":1}}') },
      { stream: 'workflow/shop/run/uid', contentType: 'RunSucceeded', payload: btoa('{"output":2}') },
      ...[{ type: 'message' }, { type: 'message' }],
      { type: 'end', records: { state: 4, event: 3, message: 2 }, sha256 },
    ]);
    expect(lines.find(({ state }) => state === 'dead')).toMatchObject({
      reason: 'http_4xx',
      body: btoa('d'.repeat(30)),
    });

    jest.spyOn(h.store.namespaces, 'messages').mockRejectedValue(new PlatformError('STORE_UNAVAILABLE', 'Down.'));
    expect((await exported('shop')).lines.at(-1)).toMatchObject({ type: 'error', code: 'unavailable' });
  });

  test.each([
    ['fission', 403, 'protected_namespace'],
    ['kube-system', 403, 'protected_namespace'],
    ['default', 403, 'protected_namespace'],
    ['listed', 403, 'protected_namespace'],
    ['acme', 409, 'still_claimed'],
    ['never-had-one', 409, 'not_left'],
    ['a/b', 400, 'bad_request'],
  ])('purging %s is refused', async (namespace, status, code) => {
    expect(await purged(namespace)).toMatchObject({ status, code });
  });

  test('a purge erases one namespace, can be resumed, and leaves nothing to the next tenant', async () => {
    await h.onboard('past');
    const keys = await h.keysOf('past');
    await Promise.all([fill('past'), fill('past-2'), addRun('past'), addRun('past-2'), h.offboard('past')]);
    await label('past', null);
    expect(await purged('past')).toMatchObject({ code: 'not_left' });
    await label('past', 'false');

    h.faults.isStorageDown = true;
    expect(await purged('past')).toMatchObject({ status: 503, code: 'unavailable' });
    h.faults.isStorageDown = false;
    await h.add('past');
    await h.reaches('past', 'Admitted', 'False', 'PurgeInProgress');
    const erased = { keys: 1, streams: 1, messages: 2, archives: 1 };
    expect(await purged('past')).toMatchObject({ isComplete: true, erased });

    expect((await h.reaches('past', 'Admitted', 'True')).status.keyGeneration).toBe(2);
    expect(await h.generationOf('past')).toBe('2');
    expect((await h.keysOf('past')).storageKey).not.toBe(keys.storageKey);
    expect((await exported('past')).lines.map(({ type }) => type)).toEqual(['start', 'end']);
    expect((await exported('past-2')).lines).toHaveLength(8);
  });

  test('a purge does not begin while billing could not close the account', async () => {
    await h.onboard('owing');
    await h.offboard('owing');
    const asked: (string | undefined)[] = [];
    await using billing = createServer((request, response) => {
      asked.push(request.url);
      response.writeHead(409).end('{"error":"Its plan is missing."}');
    });
    await once(billing.listen(0, '127.0.0.1'), 'listening');
    const purgeUsage = usagePurger(`http://127.0.0.1:${billing.address().port}`, undefined);
    const site = { home: 'fission', listed: [] };
    const refused = purge({ client: h.admin, purgeUsage, site, clock: systemClock, log: silentLogger }, 'owing');
    await expect(refused).rejects.toThrow('has not begun. Its plan is missing.');
    expect(asked).toEqual(['/v1/purge?namespace=owing&dryRun=true']);
    expect(await h.admin.get(namespaces, { name: 'owing' })).toBeDefined();
    await h.onboard('owing');
  });

  test('of two replicas one purges at a time, and one that has lost its lock erases nothing of the next tenant', async () => {
    await h.onboard('raced');
    await h.offboard('raced');
    // Another replica, whose storage is slow and which can be cut off from the API server.
    const clock = new ManualClock(Date.now());
    const [reached, answered] = [Promise.withResolvers<void>(), Promise.withResolvers()];
    const storage = {
      purge() {
        reached.resolve();
        return answered.promise;
      },
    };
    const site = { home: 'fission', listed: [] };
    const replica = { client: h.admin, store: h.store, storage, site, clock, log: silentLogger };
    await h.admin.delete(namespaces, { name: 'raced' });
    await h.gone(namespaces, { name: 'raced' });
    const slow = purge(replica, 'raced').catch((error) => error);
    await reached.promise;
    expect(await purged('raced')).toMatchObject({ status: 429, code: 'busy' });
    await h.add('raced');
    await h.reaches('raced', 'Admitted', 'False', 'PurgeInProgress');

    const lockedUntil = async () =>
      Number((await h.admin.get(configMaps, { namespace: 'fission', name: 'isomer-tenancy-raced' })).data.lockedUntil);
    await clock.advance(5000);
    await eventually(async () => expect(await lockedUntil()).toBe(clock.now() + LOCK_MS));
    const cut = jest.spyOn(h.admin, 'replace').mockRejectedValue(new PlatformError('UNREACHABLE', 'Cut off.'));
    const heir = { ...replica, client: h.client, storage: { purge: async () => ({ archives: 0 }) } };
    await clock.advance(TRUSTED_MS);
    await expect(purge(heir, 'raced')).rejects.toMatchObject({ code: 'busy' });
    await clock.advance(LOCK_MS - TRUSTED_MS);
    expect(await purge(heir, 'raced')).toMatchObject({ isComplete: true });
    await h.reaches('raced', 'Ready', 'True');

    await fill('raced');
    cut.mockRestore();
    answered.resolve({ archives: 0 });
    expect(await slow).toMatchObject({ code: 'busy' });
    expect((await exported('raced')).lines.at(-1).records).toEqual({ state: 1, event: 1, message: 2 });
    expect(await purged('raced')).toMatchObject({ code: 'still_claimed' });
  });

  test('a purge can be repeated, and a Namespace that comes back without a tenant gets the new generation', async () => {
    await h.onboard('twice');
    await h.offboard('twice');
    for (const _ of [1, 2]) expect(await purged('twice')).toMatchObject({ status: 200, isComplete: true });
    await h.admin.create(namespaces, { metadata: { name: 'twice' } });
    await eventually(async () => expect(await h.generationOf('twice')).toBe('2'));
    await label('twice', 'false');
    expect(await purged('twice')).toMatchObject({ status: 200, isComplete: true });
    await h.onboard('twice');
    expect(await h.generationOf('twice')).toBe('3');
  });

  test('a developer may export their own namespace, a few at a time, and purge none', async () => {
    expect((await h.ask('GET', exportPath('shop'), 'wrong')).status).toBe(401);
    expect((await h.ask('GET', '/v1/other')).status).toBe(404);
    // As for someone who may do anything in "shop", which the embedded API server cannot express.
    const authorize = async (_token, { namespace }) => (namespace === 'shop' ? 'allowed' : 'forbidden');
    const app = createTenantApi({ authorize, store: h.store, log: silentLogger, clock: systemClock });
    expect((await app.request(exportPath('shop-2'))).status).toBe(403);
    expect((await app.request(purgePath('shop'), { method: 'POST' })).status).toBe(403);
    const leaving = new AbortController();
    const begin = (signal?) => app.request(exportPath('shop'), { signal });
    for (let n = 1; n < MAX_EXPORTS_PER_NAMESPACE; n++) await begin(leaving.signal);
    const read = await begin();
    expect((await begin()).status).toBe(429);
    await read.text();
    leaving.abort();
    for (let n = 0; n < MAX_EXPORTS_PER_NAMESPACE; n++) expect((await begin()).status).toBe(200);
  });
});

test('in the cluster mode each namespace gets a trusted tenant, which goes with it or with its label', async () => {
  await h.stop();
  h = await startHarness({ FISSION_TENANCY_MODE: 'cluster' });
  await h.admin.create(namespaces, { metadata: { name: 'kube-public' } });
  await h.admin.create(namespaces, { metadata: { name: 'out', labels: { [ENABLED_LABEL]: 'false' } } });
  for (const name of ['brief', 'team']) {
    await h.admin.create(namespaces, { metadata: { name } });
    expect((await h.reaches(name, 'Ready', 'True')).spec.trusted).toBe(true);
  }
  await h.admin.delete(namespaces, { name: 'brief' });
  await h.gone(tenants, { name: 'brief' });
  await h.offboard('team');
  await h.onboard('customer');
  expect((await h.admin.list(tenants)).map(({ metadata }) => metadata.name)).toEqual(['customer', 'default']);
  expect(await h.admin.get(namespaces, { name: 'brief' })).toBeUndefined();
});
