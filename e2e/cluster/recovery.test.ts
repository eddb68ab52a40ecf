// A backup, the loss of everything of Isomer's, and infra/backup/restore.sh. What is restored serves the later tests.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fissionResources } from '@isomer/api';
import { deriveKey } from '@isomer/hmac-auth';
import { CallBlock } from '@isomer/protocol/call-block';
import { mintCallId } from '@isomer/protocol/call-id';
import { BATCH_CONTENT_TYPE, BATCHES_PATH, BILLING_SERVICE } from '@isomer/protocol/usage';
import { encodeBatch } from '@isomer/protocol/usage-batch';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { call } from '../support/traffic.ts';
import { gatewayLog, ingest, usageOf } from './support/billing.ts';
import {
  apply,
  attempt,
  CHART,
  CHECKOUT,
  get,
  helm,
  isomer,
  kubectl,
  PLATFORM_NAMESPACE,
  RELEASE,
  routerUrl,
  serviceUrl,
  upgrade,
} from './support/index.ts';
import { backUp, PRE_BACKUP_PODS } from './support/k8up.ts';
import { masterSecret, signedWith, succeeds, useTenants } from './support/tenants.ts';

const TIMEOUT_MS = 900_000;
jest.setTimeout(TIMEOUT_MS);
const [acme, bolt] = useTenants('acme', 'bolt');
const folder = mkdtempSync(join(tmpdir(), 'isomer-recovery-'));
const restic = {
  RESTIC_REPOSITORY: join(folder, 'repository'),
  RESTIC_PASSWORD: 'test',
  RESTIC_CACHE_DIR: join(folder, 'cache'),
};
const VALUES = join(folder, 'values.json');
const platform = (...args) => kubectl('--namespace', PLATFORM_NAMESPACE, ...args);
const admin = async (line) => JSON.parse(await succeeds(isomer([...line.split(' '), '-o', 'json'])));
const numberOf = ({ number }) => Number(number.replace(/^\D+/, ''));
const callApp = async (query = '') => call(`${await routerUrl()}/${acme.name}/app${query}`);

const restore = (nextInvoice, env = {}) =>
  attempt(`${CHECKOUT}infra/backup/restore.sh`, ['--next-invoice', String(nextInvoice), CHART, '--values', VALUES], {
    env: { ...restic, ...env },
    timeoutMs: TIMEOUT_MS,
  });

/** As a router's spool holds it: 100 calls of a second each. */
function batchOf({ name: namespace }, fn, at) {
  const block = new CallBlock();
  const record = { waitMs: 0, runMs: 1000, memoryMb: 1024, status: 200, bytesIn: 0, bytesOut: 0 };
  for (let count = 0; count < 100; count++) {
    block.add({ ...record, id: mintCallId(at), isCold: false, isBilled: true, isRunning: false });
  }
  const source = { namespace, function: fn, version: '1', trigger: 'http', triggerName: '' };
  return encodeBatch({ spool: randomUUID(), sequence: 1, calls: [{ source, block }], warm: [], logs: [] });
}

const now = new Date();
const lastMonth = Date.UTC(now.getUTCFullYear(), now.getUTCMonth(), 1) - 60_000;
const batches = {
  invoiced: batchOf(acme, 'old', lastMonth),
  open: batchOf(acme, 'recent', now.getTime()),
  afterBackup: batchOf(bolt, 'old', lastMonth),
};
/** What the lost cluster had. */
const before = {};
let undo;

/** With the lost cluster's master. */
async function ship(body) {
  const send = signedWith(deriveKey(before.master, BILLING_SERVICE));
  const init = { method: 'POST', headers: { 'content-type': BATCH_CONTENT_TYPE, connection: 'close' }, body };
  await eventually(async () =>
    expect((await send((await serviceUrl('billing-ingest')) + BATCHES_PATH, init)).status).toBe(204),
  );
}

async function invoicesOf(tenant) {
  await admin('invoice close');
  const listed = await admin(`invoice list -n ${tenant.name}`);
  return Promise.all(listed.map(({ number }) => admin(`invoice get ${number} -n ${tenant.name}`)));
}

async function billFrom(source) {
  await upgrade({ billing: { source } });
  const pods = () => get('pods', '--namespace', PLATFORM_NAMESPACE, '--selector=svc=billing-ingest');
  await eventually(async () => expect((await pods()).items).toHaveLength(1));
}

/** A gateway's entries are billed only in the logs-only mode. */
async function billFromLogs(log) {
  await billFrom('gateway');
  const result = await ingest(await serviceUrl('billing-ingest'), before.token, log);
  await billFrom('router');
  return result;
}

async function answerRun(tenant, { metadata: { name } }) {
  await succeeds(tenant.cli(`wf runs answer ${name} --result true`));
  await tenant.namespace.kubectl('wait', `workflowrun/${name}`, '--for=jsonpath={.status.phase}=Succeeded');
}

/** Leaves a cluster on which Isomer might never have been. */
async function loseEverything() {
  await helm('uninstall', RELEASE, '--namespace', PLATFORM_NAMESPACE);
  await platform('delete', 'pods', '--all', '--grace-period=1');
  const kinds = fissionResources.map(({ plural }) => `${plural}.fission.io`);
  for (const { kind, metadata } of (await get(kinds.join(','), '--all-namespaces')).items) {
    if (!metadata.finalizers?.length) continue;
    const patch = ['--type=merge', '--patch={"metadata":{"finalizers":null}}'];
    await attempt('kubectl', [
      'patch',
      kind,
      metadata.name,
      `--namespace=${metadata.namespace ?? 'default'}`,
      ...patch,
    ]);
  }
  await kubectl('delete', 'crd', ...kinds);
  // Without an executor to release them, pods would hold up their namespace for their whole grace period.
  const functionPods = ['--all-namespaces', '--selector=executorType'];
  await kubectl('delete', 'deployments', ...functionPods);
  await eventually(async () => {
    await kubectl('delete', 'pods', ...functionPods, '--grace-period=1');
    expect(await kubectl('get', 'pods,replicasets', ...functionPods)).toBe('');
  });
  await kubectl('delete', 'namespace', PLATFORM_NAMESPACE, acme.name, bolt.name, '--timeout=200s');
}

beforeAll(async () => {
  await apply(PRE_BACKUP_PODS);
  await kubectl('wait', `crd/${PRE_BACKUP_PODS.metadata.name}`, '--for=condition=Established');
  const plans = 'name: recovery\ncurrency: EUR\nperGbSecond: 0.25\n';
  undo = await upgrade({ backup: { enabled: true }, billing: { graceHours: 0, plans } });
  writeFileSync(VALUES, await helm('get', 'values', RELEASE, '--namespace', PLATFORM_NAMESPACE, '--output=json'));
  before.master = atob((await masterSecret()).data.secret);
  before.token = atob((await get('secret', 'isomer-ingest-token', '--namespace', PLATFORM_NAMESPACE)).data.token);

  // A name's second tenant has keys of a later generation.
  await Promise.all([acme.onboard(), bolt.onboard()]);
  await kubectl('delete', 'fissiontenant', acme.name);
  await acme.onboard();
  await Promise.all([acme, bolt].map((tenant) => tenant.manage('enable', '--plan=recovery')));
  await acme.deploy();
  expect(await callApp('?note=remembered')).toMatchObject({ status: 200 });
  await succeeds(acme.cli('mqt create jobs --mqtype statestore --topic jobs --function app --resptopic done'));
  await succeeds(acme.cli('topic publish jobs --data {}'));
  await eventually(async () =>
    expect(JSON.parse(await succeeds(acme.cli('topic peek done -o json'))).events).toHaveLength(1),
  );
  await eventually(async () => expect(await usageOf(acme, 'app')).toMatchObject({ calls: 2 }));

  before.log = gatewayLog(`/v1/${acme.name}/app`, 10);
  expect(await billFromLogs(before.log)).toMatchObject({ accepted: 10 });
  await Promise.all([batches.invoiced, batches.open].map(ship));
  before.invoices = await invoicesOf(acme);
  expect(before.invoices).toMatchObject([{ total: '25.00' }]);
  before.keys = await Promise.all([acme.keys(), bolt.keys()]);

  before.runs = await Promise.all([acme.startApproval(), bolt.startApproval()]);
  await answerRun(acme, before.runs[0]);

  // This event is still unread when the backup is taken.
  await platform('scale', 'deployment/mqtrigger-statestore', '--replicas=0');
  await platform('wait', '--for=delete', 'pod', '--selector=svc=mqtrigger-statestore', '--timeout=100s');
  await succeeds(acme.cli('topic publish jobs --data {}'));
  const snapshots = await backUp(folder, restic);
  expect(Object.keys(snapshots)).toEqual(['fission-storage-pvc']);

  await ship(batches.afterBackup);
  [before.lostInvoice] = await invoicesOf(bolt);
  before.onRunningCluster = await restore(1);
  await loseEverything();

  await succeeds(
    restore(numberOf(before.lostInvoice) + 1, {
      ARCHIVES_SNAPSHOT: snapshots['fission-storage-pvc'],
    }),
  );
  await Promise.all([acme.connect(), bolt.connect()]);
});

afterAll(async () => {
  rmSync(folder, { recursive: true });
  await undo?.();
  await kubectl('delete', 'crd', PRE_BACKUP_PODS.metadata.name);
});

test('the script refuses a cluster on which Isomer runs, and leaves none of its own rights behind', async () => {
  expect(before.onRunningCluster).toMatchObject({ code: 1, stderr: expect.stringContaining('Isomer is running') });
  expect(await kubectl('get', 'clusterrolebinding', 'isomer-restore', '--ignore-not-found')).toBe('');
});

test("the master, the tenants' keys and the key generation are the same", async () => {
  expect(atob((await masterSecret()).data.secret)).toBe(before.master);
  expect(await Promise.all([acme.keys(), bolt.keys()])).toEqual(before.keys);
  expect((await get('namespace', acme.name)).metadata.annotations['isomer.dev/key-generation']).toBe('1');
});

test('a trigger goes on where it was, and a function answers from its archive, with its Secret and its state', async () => {
  await eventually(async () =>
    expect(JSON.parse(await succeeds(acme.cli('topic peek done -o json'))).events).toHaveLength(2),
  );
  const { status, text } = await callApp();
  expect([status, JSON.parse(text).word]).toEqual([200, `word of ${acme.name}`]);
  expect(await succeeds(acme.cli('fn state get app --key note'))).toBe('remembered');
});

test('a finished run is not run again, and one that waited goes on', async () => {
  await answerRun(bolt, before.runs[1]);
  for (const [at, tenant] of [acme, bolt].entries()) {
    const history = JSON.parse(await succeeds(tenant.cli(`wf runs history ${before.runs[at].metadata.name} -o json`)));
    expect(history.map(({ type }) => type)).toEqual(['RunStarted', 'CallbackAwaited', 'StepSucceeded', 'RunSucceeded']);
  }
});

test('invoices are the same, and batches and log entries that come again are not billed again', async () => {
  await Promise.all([batches.invoiced, batches.open].map(ship));
  // Two calls and ten entries from before, and two calls since.
  await eventually(async () => expect(await usageOf(acme, 'app')).toMatchObject({ calls: 14 }));
  expect(await billFromLogs(before.log)).toMatchObject({ accepted: 0, repeated: 10 });
  expect([await usageOf(acme, 'app'), await usageOf(acme, 'recent')]).toMatchObject([{ calls: 14 }, { calls: 100 }]);
  expect(await invoicesOf(acme)).toEqual(before.invoices);
  const [{ lines }] = await admin(`invoice draft -n ${acme.name}`);
  expect(lines.filter(({ kind }) => kind === 'adjustment')).toEqual([]);
});

test('an invoice from after the backup is lost, and its number is not used again', async () => {
  expect(await invoicesOf(bolt)).toEqual([]);
  await ship(batches.afterBackup);
  expect((await invoicesOf(bolt)).map(numberOf)).toEqual([numberOf(before.lostInvoice) + 1]);
});
