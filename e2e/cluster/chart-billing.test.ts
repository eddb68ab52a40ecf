// What the chart makes of the values for billing and backups.
import { expect, test } from '@jest/globals';
import { billingSettings } from '../../apps/billing-ingest/src/settings.ts';
import { passes } from '../../apps/tenant-controller/test/support/flows.ts';
import { find, nested, podOf, problemsWith, render, variablesOf } from './support/chart.ts';
import { CHART } from './support/target.ts';

const BILLING_URL = 'http://billing-ingest.fission.svc.cluster.local:8895';
const renderFlat = (flat, ...flags) => render(nested(flat), ...flags);
const spoolOf = (objects, name) => podOf(objects, name).spec.volumes.find((volume) => volume.name === 'spool');
const fromSecret = (name, key) => ({ secretKeyRef: { name, key } });

test.each([
  [{}, true],
  [{ 'statestore.enabled': false, 'billing.database.existingSecret': 'db' }, true],
  [{ 'statestore.enabled': false }, false],
  [{ 'billing.enabled': false }, false],
  // What `--reuse-values` leaves of the defaults, coming from a chart that had no billing.
  [{ billing: null, backup: null }, false],
])('with %j, whether there is billing is %s for every part', async (values, isOn) => {
  const objects = await renderFlat(values);
  const relay = find(objects, 'StatefulSet', 'isomer-access').spec.template.spec.containers[0];
  const urls = [
    ...['router', 'executor', 'tenant-controller'].map((name) => variablesOf(objects, name).BILLING_URL),
    relay.env.find(({ name }) => name === 'ACCESS_BILLING_URL')?.value,
  ];
  expect(urls).toEqual(Array(4).fill(isOn ? BILLING_URL : undefined));
  const parts = [
    find(objects, 'Deployment', 'billing-ingest'),
    find(objects, 'ConfigMap', 'isomer-endpoints').data.billingUrl,
    spoolOf(objects, 'router'),
    spoolOf(objects, 'executor'),
  ];
  expect(parts.map(Boolean)).toEqual(Array(4).fill(isOn));
});

test('a spool has room on its volume, a router to hand over to, and time after the last call', async () => {
  const objects = await renderFlat({
    'billing.spool': { maxSize: '3Gi', drainSeconds: 40 },
    'executor.env.SPOOL_DRAIN_SECONDS': 7,
  });
  for (const [name, seconds] of Object.entries({ router: 40, executor: 7 })) {
    expect(variablesOf(objects, name)).toMatchObject({
      SHUTDOWN_DELAY_SECONDS: '5',
      SPOOL_MAX_BYTES: String(3 * 2 ** 30),
      SPOOL_DRAIN_SECONDS: String(seconds),
      SPOOL_HAND_OVER_URL: 'http://router-internal.fission.svc.cluster.local:8889',
    });
    expect(spoolOf(objects, name).emptyDir).toEqual({ sizeLimit: '3584Mi' });
    expect(podOf(objects, name).spec.terminationGracePeriodSeconds).toBe(90 + seconds);
  }
  expect(spoolOf(await renderFlat({ 'billing.spool.hostPath': '/var/lib/spool' }), 'router')).toEqual({
    name: 'spool',
    hostPath: { path: '/var/lib/spool', type: 'Directory' },
  });
});

test('every value reaches a setting that billing-ingest has, and plans stay as they were written', async () => {
  const plans = '\uFEFFname: default\r\ncurrency: USD\r\nperGbSecond: 0.0000166667 # "x86"\r\n';
  const billing = {
    source: 'gateway',
    timeZone: 'Europe/Berlin',
    graceHours: 0,
    firstInvoiceNumber: 2_000_000,
    plans,
    database: { existingSecret: 'db' },
    ingest: { existingSecret: 'token' },
    alerts: { url: 'https://alerts.example.com/hook', existingSecret: 'alerts' },
  };
  const objects = await render({ billing }, `--values=${CHART}/values-existing-services.yaml`);
  const variables = variablesOf(objects, 'billing-ingest');
  expect(variables).toMatchObject({
    BILLING_SOURCE: 'gateway',
    BILLING_TIME_ZONE: 'Europe/Berlin',
    BILLING_GRACE_HOURS: '0',
    BILLING_FIRST_INVOICE_NUMBER: '2000000',
    BILLING_DSN: fromSecret('db', 'dsn'),
    INGEST_TOKEN: fromSecret('token', 'token'),
    BILLING_ALERT_TOKEN: fromSecret('alerts', 'token'),
    BILLING_COUCHDB_PASSWORD: fromSecret('couchdb', 'password'),
  });
  const isDead = (name) => /^(BILLING|INGEST)_/.test(name) && !(name in billingSettings.shape);
  expect(Object.keys(variables).filter(isDead)).toEqual([]);
  expect(variables).not.toHaveProperty('STATESTORE_DSN');
  expect(find(objects, 'Secret', 'isomer-ingest-token')).toBeUndefined();
  expect(find(objects, 'ConfigMap', 'isomer-plans').data).toEqual({ 'plans.yaml': plans });
});

test("with the gateway's values, of its pods only APISIX reaches billing-ingest, and none the internal listener", async () => {
  const objects = await render({}, `--values=${CHART}/values-gateway.yaml`);
  const policies = objects.filter(({ kind }) => kind === 'NetworkPolicy');
  const reaches = (app, name, port) =>
    passes(
      policies,
      { namespace: 'gateway', labels: { app } },
      { namespace: 'fission', labels: podOf(objects, name).metadata.labels },
      port,
    );
  expect([
    reaches('apisix', 'billing-ingest', 8895),
    reaches('apisix', 'router', 8888),
    reaches('traefik', 'billing-ingest', 8895),
    reaches('apisix', 'router', 8889),
  ]).toEqual([true, true, false, false]);
});

test('the accounts that read or write every Secret exist only when asked for, and a restore runs alone', async () => {
  const accountsIn = (objects) =>
    ['backup', 'restore'].filter((name) => find(objects, 'ClusterRole', `isomer-${name}`));
  const backup = { 'backup.enabled': true };
  const all = await Promise.all(
    [{}, backup, { ...backup, 'backup.restoring': true, 'router.autoscaling.enabled': true }].map((flat) =>
      renderFlat(flat),
    ),
  );
  expect(all.map(accountsIn)).toEqual([[], ['backup'], ['restore']]);
  const running = all[2].filter(({ kind, spec }) => /^(Deployment|StatefulSet)$/.test(kind) && spec.replicas !== 0);
  expect(running.map(({ metadata }) => metadata.name)).toEqual(['statestore']);
});

test.each([
  [{ 'billing.couchdb.url': 'http://admin:the-password@couchdb:5984' }, 'without a password'],
  [{ 'billing.couchdb.existingSecret': 'couchdb' }, 'set billing.couchdb.url'],
  [{ 'billing.alerts.url': 'alerts.example.com' }, 'billing.alerts.url must be an http or https URL'],
  [{ 'billing.spool.maxSize': '1Ki' }, 'give at least 1Mi'],
  [{ 'billing.spool.hostPath': 'spool' }, 'billing/spool/hostPath'],
  [{ 'billing.plans': [{ name: 'default' }] }, 'billing/plans'],
  [{ 'billing.image': null }, 'upgrade with --reset-then-reuse-values'],
])('%j is refused with "%s"', async (values, advice) => {
  const problems = await problemsWith(values);
  expect(problems).toContain(advice);
  expect(problems).not.toContain('the-password');
});
