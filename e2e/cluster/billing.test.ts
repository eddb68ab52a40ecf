// Usage and history on the chart's own pods, as tenants see them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACTIVATIONS_PATH } from '@isomer/protocol/billing-api';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { eventually } from '../support/patience.ts';
import { call, failed, underLoad } from '../support/traffic.ts';
import { gatewayLog, ingest, usageOf } from './support/billing.ts';
import {
  apply,
  awaitRollout,
  CHECKOUT,
  get,
  imageOf,
  isomer,
  kubectl,
  PLATFORM_NAMESPACE,
  readyPods,
  restart,
  routerUrl,
  run,
  serviceUrl,
  TestNamespace,
} from './support/index.ts';
import { statusOf, succeeds, useTenants } from './support/tenants.ts';

jest.setTimeout(300_000);
const longTest = process.env.ISOMER_TEST_SHORT ? test.skip : test;
const [acme, bolt] = useTenants('acme', 'bolt');
const platform = (...args) => kubectl('--namespace', PLATFORM_NAMESPACE, ...args);
const json = async (tenant, line) => JSON.parse(await succeeds(tenant.cli(`${line} -o json`)));

const APP = `module.exports = async ({ request: { query } }) => {
  if (!query.crash) return { status: 200, body: 'fine' };
  console.log('last words');
  await new Promise((resolve) => setTimeout(resolve, 100));
  process.exit(1);
};`;

let url;
let served;
beforeAll(async () => {
  await Promise.all([acme.onboard(), bolt.onboard()]);
  writeFileSync(join(acme.folder, 'app.js'), APP);
  await succeeds(acme.cli(`env create node --image=${imageOf('node-env')} --poolsize=1 --version=3`));
  await succeeds(acme.cli('deploy app.js --env=node --concurrency=1'));
  url = `${await routerUrl()}/${acme.name}/app`;
  served = [await call(url), await call(url), await call(url)];
  expect(failed(served)).toEqual([]);
});
afterAll(async () => {
  await platform('scale', 'deployment/billing-ingest', '--replicas=1');
  await awaitRollout('billing-ingest', 'executor');
});

test("a tenant's calls are in its usage and its history, and in no other tenant's", async () => {
  await eventually(async () => expect(await usageOf(acme, 'app')).toMatchObject({ calls: 3 }));
  const [usage, history, others, refusal] = await Promise.all([
    json(acme, 'usage --function app'),
    json(acme, 'activation list app'),
    json(bolt, 'usage'),
    bolt.cli(`usage -n ${acme.name}`),
  ]);
  expect(usage).toMatchObject([{ namespace: acme.name, function: 'app', calls: 3 }]);
  expect(history.map(({ id }) => id).sort()).toEqual(served.map(({ callId }) => callId).sort());
  expect(others).toEqual([]);
  expect(refusal).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('403') });
  const record = `${await serviceUrl('billing-ingest')}${ACTIVATIONS_PATH}/${served[0].callId}?namespace=`;
  const asked = [acme, bolt].map((tenant) => statusOf(tenant.withToken(record + tenant.name)));
  expect(await Promise.all(asked)).toEqual([200, 404]);
});

test("a call that crashes its pod keeps its log lines when the pod has gone, and the pool's time is recorded", async () => {
  const [{ name: pod }] = await readyPods('functionName=app', acme.name);
  const { status, callId } = await call(`${url}?crash=1`);
  expect(status).toBe(500);
  await acme.namespace.kubectl('wait', '--for=delete', `pod/${pod}`, '--timeout=100s');
  // An executor reports kept instances at the end of each minute, or when it stops.
  await platform('delete', 'pod', '--selector=svc=executor', '--wait=false');
  await eventually(async () => expect(await succeeds(acme.cli(`activation logs ${callId}`))).toContain('last words'));
  await eventually(async () => expect((await usageOf(acme, 'pool:node'))?.warmSeconds).toBeGreaterThan(0));
});

longTest('every call is billed once, though all routers are replaced while billing-ingest is away', async () => {
  await awaitRollout('executor');
  await eventually(async () => expect(await usageOf(acme, 'app')).toMatchObject({ calls: 4 }));
  await platform('scale', 'deployment/billing-ingest', '--replicas=0');
  await platform('wait', '--for=delete', 'pod', '--selector=svc=billing-ingest', '--timeout=100s');
  const old = (await readyPods('svc=router')).map(({ name }) => `pod/${name}`);
  const { replies } = await underLoad(url, 4, async () => {
    await restart('router');
    // Their spools go with them.
    await platform('wait', '--for=delete', ...old, '--timeout=150s');
  });
  expect(failed(replies)).toEqual([]);
  await platform('scale', 'deployment/billing-ingest', '--replicas=1');
  await awaitRollout('billing-ingest');
  await eventually(async () => expect(await usageOf(acme, 'app')).toMatchObject({ calls: 4 + replies.length }));
});

longTest("infra/logs-only bills from a gateway's log, with no other service of Isomer's", async () => {
  const home = new TestNamespace('logs-only');
  const schema = home.name.replaceAll('-', '_');
  const sql = (command) => platform('exec', 'statestore-0', '--', 'psql', 'isomer', `--command=${command}`);
  const manifests = (await kubectl('kustomize', `${CHECKOUT}infra/logs-only`))
    .replace(/registry\.example\.com\S+/, imageOf('billing-ingest'))
    .replaceAll(/isomer-billing\b(?!-ingest)/g, home.name);
  const items = parseAllDocuments(manifests).map((document) => document.toJS());
  try {
    await kubectl('create', 'namespace', home.name);
    home.reportOnFailure();
    // The bundled PostgreSQL lends it an empty schema.
    await sql(`create schema ${schema} authorization isomer`);
    const password = atob(
      (await get('secret', 'statestore-password', '--namespace', PLATFORM_NAMESPACE)).data.password,
    );
    const stringData = {
      BILLING_DSN: `postgres://isomer:${password}@statestore.${PLATFORM_NAMESPACE}.svc.cluster.local/isomer?options=-csearch_path%3D${schema}`,
      INGEST_TOKEN: 'the-token-of-the-gateway',
      FISSION_INTERNAL_AUTH_SECRET: 'a-master-key-of-32-characters-ok',
    };
    await home.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'billing-ingest' }, stringData });
    await apply(items);
    await home.kubectl('rollout', 'status', 'deployment/billing-ingest', '--timeout=100s');
    const [address, log] = [await serviceUrl('billing-ingest', home.name), gatewayLog(`/v1/${acme.name}/app`, 5)];
    expect(await eventually(() => ingest(address, stringData.INGEST_TOKEN, log))).toMatchObject({ accepted: 5 });
    const usage = await succeeds(isomer(['usage', '-A', '-o', 'json'], { env: { FISSION_NAMESPACE: home.name } }));
    expect(JSON.parse(usage)).toMatchObject([{ namespace: acme.name, function: 'app', calls: 5 }]);
  } finally {
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    await run('kubectl', ['delete', '--filename=-', '--ignore-not-found'], { input });
    await home.delete();
    await sql(`drop schema if exists ${schema} cascade`);
  }
});
