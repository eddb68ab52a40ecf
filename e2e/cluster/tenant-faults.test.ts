// Tenants under a flood, a rotation of the keys and a purge.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { deriveKey } from '@isomer/hmac-auth';
import { PROBE_RUNTIME_PATH } from '@isomer/protocol/fetcher';
import { FUNCTION_TOKEN_HEADER } from '@isomer/protocol/function-calls';
import { beforeAll, expect, jest, test } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { call, failed, underLoad } from '../support/traffic.ts';
import { attempt, CHART, get, isomer, PLATFORM_NAMESPACE, RELEASE, readyPods } from './support/index.ts';
import {
  masterSecret,
  serviceUrls,
  signedWith,
  stateHeaders,
  statusOf,
  succeeds,
  useTenants,
} from './support/tenants.ts';

jest.setTimeout(600_000);

const QUOTA_PER_MINUTE = 600;
const FLOOD_SECONDS = 20;

const [a, b] = useTenants('acme', 'bolt');
let urls: Record<string, string>;
const appUrls = new Map();

beforeAll(async () => {
  [urls] = await Promise.all([serviceUrls(), a.onboard(), b.onboard()]);
  for (const tenant of [a, b]) {
    appUrls.set(tenant, urls.router + new URL(await tenant.deploy()).pathname);
    await eventually(async () => expect((await call(`${appUrls.get(tenant)}?note=kept`)).status).toBe(200));
  }
});

/** Calls at a steady rate, whether or not the earlier ones have been answered. */
async function callSteadily(url: string, perSecond: number, seconds: number) {
  const start = performance.now();
  const calls = [];
  for (let sent = 0; sent < perSecond * seconds; sent++) {
    await delay(Math.max(0, start + (sent * 1000) / perSecond - performance.now()));
    calls.push(call(url).then((reply) => ({ ...reply, ms: performance.now() - reply.sentAt })));
  }
  return Promise.all(calls);
}

const p99 = (replies) => replies.map(({ ms }) => ms).sort((x, y) => x - y)[Math.ceil(replies.length * 0.99) - 1];

test('while A sends ten times its quota, B has no error', async () => {
  await a.manage('enable', `--calls-per-minute=${QUOTA_PER_MINUTE}`);
  const callB = (seconds) => callSteadily(appUrls.get(b), 50, seconds);
  await callB(2);
  const before = await callB(10);
  const [flood, during] = await Promise.all([
    callSteadily(appUrls.get(a), (10 * QUOTA_PER_MINUTE) / 60, FLOOD_SECONDS),
    callB(FLOOD_SECONDS),
  ]);
  const refused = failed(flood);
  process.stderr.write(
    `B's p99: ${p99(before).toFixed(1)} ms before (${before.length} calls), ${p99(during).toFixed(1)} ms during ` +
      `(${during.length}). Of A's ${flood.length} calls, ${refused.length} were refused.\n`,
  );
  expect(failed([...before, ...during])).toEqual([]);
  expect(new Set(refused.map(({ status, text }) => `${status} ${JSON.parse(text).limit}`))).toEqual(
    new Set(['429 callsPerMinute']),
  );
  // The test cluster has no Redis, so each router allows the whole quota.
  const routers = (await readyPods('svc=router')).length;
  expect(flood.length - refused.length).toBeGreaterThanOrEqual(QUOTA_PER_MINUTE);
  expect(flood.length - refused.length).toBeLessThanOrEqual(routers * QUOTA_PER_MINUTE);
  await a.manage('enable', '--calls-per-minute=none');
});

/** What the tenant holds now, as a function that gives the status with which each is met. */
async function credentialsOf(tenant) {
  const [keys, token, { text }] = await Promise.all([tenant.keys(), tenant.invokeToken(), call(appUrls.get(tenant))]);
  const { grant } = JSON.parse(text);
  async function probeUrl() {
    const { items } = await tenant.namespace.get('pods', '--selector=functionName=app');
    const { metadata, status } = items.find(({ metadata }) => !metadata.deletionTimestamp);
    return `http://${status.podIP}:8000${PROBE_RUNTIME_PATH}?podUid=${metadata.uid}`;
  }
  return async () => ({
    fetcherKey: await statusOf(signedWith(keys.fetcherKey)(await probeUrl())),
    storageKey: await statusOf(signedWith(keys.storageKey, tenant.name)(`${urls.storagesvc}/v1/archive`)),
    stateToken: await statusOf(fetch(`${urls.statesvc}/v1/state`, { headers: stateHeaders(grant) })),
    invokeToken: await statusOf(
      fetch(`${urls['router-functions']}/invoke/app`, { headers: { [FUNCTION_TOKEN_HEADER]: token } }),
    ),
  });
}
const ACCEPTED = { fetcherKey: 204, storageKey: 200, stateToken: 200, invokeToken: 200 };
const REFUSED = { fetcherKey: 401, storageKey: 401, stateToken: 403, invokeToken: 401 };

test('rotate-keys fails no call, no upgrade undoes it, and then the old keys are refused', async () => {
  const upgrade = (...flags) =>
    attempt('helm', ['upgrade', RELEASE, CHART, '--namespace', PLATFORM_NAMESPACE, '--reuse-values', ...flags]);
  const [before, held] = await Promise.all([masterSecret(), credentialsOf(b)]);
  const withOldMaster = () =>
    statusOf(
      signedWith(deriveKey(atob(before.data.secret), 'storagesvc'))(
        `${urls.storagesvc}/v1/archive?namespace=${b.name}`,
      ),
    );
  expect([await held(), await withOldMaster()]).toEqual([ACCEPTED, 200]);

  async function upgradeMeanwhile() {
    await eventually(async () => expect((await masterSecret()).data).toHaveProperty('oldSecret'));
    const pinning = await upgrade('--dry-run=server', `--set=internalAuth.secret=${'x'.repeat(32)}`);
    expect(pinning.stderr).toContain('would undo a rotation that is under way');
    await succeeds(upgrade());
  }
  // Each call also writes state and calls a function, so every kind of token is in use.
  const start = performance.now();
  const { replies } = await underLoad(`${appUrls.get(b)}?note=kept&inner=1`, 2, () =>
    Promise.all([succeeds(isomer(['rotate-keys', '--timeout=3m'], { timeoutMs: 500_000 })), upgradeMeanwhile()]),
  );
  const seconds = Math.round((performance.now() - start) / 1000);
  process.stderr.write(
    `The rotation took ${seconds} s. Of ${replies.length} calls, ${failed(replies).length} failed.\n`,
  );
  expect(failed(replies)).toEqual([]);

  const { data } = await masterSecret();
  expect(Object.keys(data)).toEqual(['secret']);
  expect(data.secret === before.data.secret).toBe(false);
  await succeeds(upgrade());
  expect((await masterSecret()).data).toEqual(data);
  expect([await held(), await withOldMaster()]).toEqual([REFUSED, 401]);
  for (const tenant of [a, b]) expect(await (await credentialsOf(tenant))()).toEqual(ACCEPTED);
});

test('an export has the code and data, and after a purge the name inherits nothing', async () => {
  const [invocation, archive, held] = await Promise.all([
    succeeds(a.cli('fn test app --async')),
    a.archiveId(),
    credentialsOf(a),
    succeeds(a.cli('topic publish news --data first')),
    a.startApproval(),
  ]);
  await succeeds(a.cli(`fn result ${invocation} --wait`));
  await succeeds(a.cli(`tenant export ${a.name} --output=own`));
  const oldToken = a.token;
  await a.manage('disable', '--force');
  await a.manage('export', '--output=after');
  for (const folder of ['own', 'after']) {
    expect(JSON.parse(readFileSync(join(a.folder, folder, 'export.json'), 'utf8'))).toMatchObject({
      resources: { Function: 1, Package: 1, Secret: 1, WorkflowRun: 1 },
      archives: [{}],
      records: { state: 1, event: 3, message: 1 },
    });
  }

  expect(await a.manage('purge', `--confirm=${a.name}`)).toContain('1 archive');
  expect((await get('namespaces', `--field-selector=metadata.name=${a.name}`)).items).toEqual([]);
  await a.onboard();
  await succeeds(a.cli(`tenant export ${a.name} --output=new`));
  const { resources, archives, records } = JSON.parse(readFileSync(join(a.folder, 'new/export.json'), 'utf8'));
  expect([Object.values(resources).filter(Boolean), archives, Object.values(records).filter(Boolean)]).toEqual([
    [],
    [],
    [],
  ]);
  const oldArchive = `${urls.storagesvc}/v1/archive?namespace=${a.name}&id=${encodeURIComponent(archive)}`;
  expect(await statusOf(a.withToken(oldArchive))).toBe(404);

  // With a function and a keyspace of the same names, the first tenant's credentials would have something to open.
  await a.deploy();
  await eventually(async () => expect((await call(appUrls.get(a))).status).toBe(200));
  expect(await held()).toEqual(REFUSED);
  await eventually(async () => {
    const { stderr } = await a.kubectl(['get', 'functions', `--token=${oldToken}`]);
    expect(stderr).toMatch(/Unauthorized|must be logged in/);
  });
  expect((await call(appUrls.get(b))).status).toBe(200);
});
