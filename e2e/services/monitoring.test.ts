// A workload on a real `isomer up`, under real Prometheus servers.
import { spawnSync } from 'node:child_process';
import { environments, functions, messageQueueTriggers, tenants, workflows } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Platform } from '../support/platform.ts';
import { alerts, dashboards, documented, queriesOf, RULE_FILE, selectorsIn } from './monitoring/files.ts';
import { named, prepareWorkload } from './monitoring/workload.ts';
import { startPrometheus } from './servers.ts';

/** What the Prometheus Operator adds for a ServiceMonitor. */
const replica = (number) => ({
  job: 'isomer-router',
  instance: `10.0.0.${number}:8080`,
  namespace: 'fission',
  service: 'isomer-router-metrics',
  pod: `router-${number}`,
  container: 'router',
  endpoint: 'metrics',
});
const SETUPS = { standalone: [{}], 'two replicas on a cluster': [replica(1), replica(2)] };
/** The user's choice, where a variable has no "All". */
const CHOSEN = { namespace: 'default', function: 'shop' };
/** These need a CouchDB or a collector of traces. */
const OPTIONAL = /^(isomer_billing_couchdb|fission_error_span_export)_/;

let platform;
let makeRound;
const apis = {};

beforeAll(async () => {
  platform = await Platform.start({ variables: { MCP_ENABLED: 'true', TENANT_COUNT_SECONDS: '1' } });
  const starting = Object.entries(SETUPS).map(async ([name, replicas]) => {
    apis[name] = await startPrometheus(
      replicas.map((labels) => ({ url: platform.record.metricsUrl, labels })),
      RULE_FILE,
    );
  });
  [makeRound] = await Promise.all([prepareWorkload(platform), ...starting]);
}, 120_000);
afterAll(() => platform?.[Symbol.asyncDispose]());

async function ask(setup, path, parameters = {}) {
  const { status, error, data } = await (
    await fetch(`${apis[setup]}/${path}?${new URLSearchParams(parameters)}`)
  ).json();
  if (status !== 'success') throw new Error(`${JSON.stringify(parameters)}: ${error}`);
  return data;
}

/** As Grafana does. */
function fillIn(query, { templating }) {
  const values = { __rate_interval: '2m', __range: '1h' };
  for (const { name, allValue } of templating.list) values[name] = allValue ?? CHOSEN[name];
  return query.replace(/\$(\w+)/g, (_, name) => values[name]);
}

const panelQueries = dashboards.flatMap((dashboard) =>
  queriesOf(dashboard).map((query) => ({ ...query, expr: fillIn(query.expr, dashboard) })),
);

async function seriesOf(setup, { expr, instant }) {
  const now = Date.now() / 1000;
  const { result } = await (instant
    ? ask(setup, 'query', { query: expr })
    : ask(setup, 'query_range', { query: expr, start: now - 10, end: now, step: 1 }));
  return result.map(({ metric, value, values }) => ({ metric, value: Number((value ?? values.at(-1))[1]) }));
}

describe.each(Object.keys(SETUPS))('%s', (setup) => {
  test("every panel's query has data, with the labels that its legend names", async () => {
    expect(panelQueries.filter(({ expr }) => /\b(vector|absent|or)\b/.test(expr))).toEqual([]);
    let empty = panelQueries;
    await eventually(async () => {
      const scrapes = async () =>
        (await ask(setup, 'query', { query: 'max(count_over_time(up[1h]))' })).result[0]?.value[1];
      const before = await scrapes();
      await makeRound();
      await eventually(async () => expect(await scrapes()).not.toBe(before));
      const remaining = [];
      for (const query of empty) {
        // A function that is not called by a version has no such label.
        const labels = Array.from(
          query.legendFormat.matchAll(/\{\{(?!function_version)(\w+)\}\}/g),
          ([, name]) => name,
        );
        const isData = ({ metric, value }) => Number.isFinite(value) && labels.every((name) => name in metric);
        if (!(await seriesOf(setup, query)).some(isData)) remaining.push(query);
      }
      empty = remaining;
      expect(empty.map(({ title, expr }) => `${title}: ${expr}`)).toEqual([]);
    }, 45_000);
  });

  test('every variable has values', async () => {
    for (const dashboard of dashboards) {
      for (const { name, query, allValue } of dashboard.templating.list.filter(({ type }) => type === 'query')) {
        const [, series, label] = /^label_values\((.+), (\w+)\)$/.exec(fillIn(query, dashboard));
        const values = await ask(setup, `label/${label}/values`, { 'match[]': series });
        expect([dashboard.uid, name, values]).toEqual([
          dashboard.uid,
          name,
          expect.arrayContaining([allValue ? expect.any(String) : CHOSEN[name]]),
        ]);
      }
    }
  });

  test('what there is one of is counted once', async () => {
    const shown = async (title, at = 0) =>
      (await seriesOf(setup, panelQueries.filter((query) => query.title === `isomer-${title}`)[at])).map(
        ({ value }) => value,
      );
    await eventually(async () => {
      expect(await shown('queues: Dead letters')).toEqual([1]);
      expect(await shown('queues: Triggers held up')).toEqual([1]);
      expect(await shown('tenants: Tenants')).toEqual([1]);
      expect(await shown('tenants: Functions', 1)).toEqual([4]);
      expect(await shown('router: Routes')).toEqual([4]);
      expect(await shown('router: Routers')).toEqual([SETUPS[setup].length]);
    });
  });

  test('every alert can be evaluated, and all that it names has series', async () => {
    const names = await ask(setup, 'label/__name__/values');
    expect(alerts.flatMap(({ expr }) => selectorsIn(expr)).filter(({ name }) => !names.includes(name))).toEqual([]);
    await eventually(async () => {
      const rules = (await ask(setup, 'rules')).groups.flatMap(({ rules }) => rules);
      expect(rules.map(({ health }) => health)).toEqual(alerts.map(() => 'ok'));
      const active = rules.filter(({ state }) => state !== 'inactive').map(({ name }) => name);
      expect(active).toEqual(expect.arrayContaining(['IsomerTriggerBlocked', 'IsomerQuotaNearlyUsed']));
      expect(active.filter((name) => /Down|No[A-Z]|Unlinked|Spool|Missing/.test(name))).toEqual([]);
    });
  });
});

test("a cold start's phases add up to it, and each quota has its use and its limit", async () => {
  const valuesOf = async (expr, label) =>
    Object.fromEntries(
      (await seriesOf('standalone', { expr, instant: true })).map(({ metric, value }) => [metric[label], value]),
    );
  const phases = 'sum by (phase) (isomer_cold_start_phase_seconds_sum) / scalar(sum(isomer_cold_start_seconds_sum))';
  const shares = await valuesOf(phases, 'phase');
  expect(Object.keys(shares).sort()).toEqual(['fetch', 'instance', 'load']);
  expect(shares.instance + shares.fetch + shares.load).toBeCloseTo(1);
  const limits = { callsPerMinute: 2, concurrentCalls: 5, instances: 1, functions: 4 };
  expect(await valuesOf('isomer_tenant_quota_limit', 'quota')).toEqual({
    ...limits,
    memoryPerFunction: 2 ** 29,
    storedBytes: 2 ** 30,
  });
  await eventually(async () => {
    await makeRound();
    const { storedBytes, ...used } = await valuesOf('isomer_tenant_quota_used', 'quota');
    expect(used).toMatchObject({ callsPerMinute: 2, instances: 1, functions: 1, memoryPerFunction: 2 ** 28 });
    expect(storedBytes).toBeGreaterThan(0);
  });
});

test('the manual has every family of a scrape and all of its labels, and nothing else', async () => {
  const text = await platform.metrics();
  const families = Array.from(text.matchAll(/^# TYPE (?!process_|nodejs_)(\w+)/gm), ([, name]) => name);
  expect(families.sort()).toEqual([...documented.keys()].filter((name) => !OPTIONAL.test(name)).sort());
  const unknown = new Set();
  for (const [, name, pairs] of text.matchAll(/^(?!process_|nodejs_)(\w+)\{(.*)\} /gm)) {
    const { labels } = documented.get(name) ?? documented.get(name.replace(/_(bucket|sum|count)$/, ''));
    for (const [, label] of pairs.matchAll(/(\w+)="(?:\\.|[^"\\])*"/g)) {
      if (label !== 'le' && !labels.includes(label)) unknown.add(`${name}{${label}}`);
    }
  }
  expect([...unknown]).toEqual([]);
});

test("promtool's only objections to a scrape are to names that are not ours", async () => {
  const { stdout, stderr } = spawnSync('promtool', ['check', 'metrics'], {
    input: await platform.metrics(),
    encoding: 'utf8',
  });
  const objections = (stdout + stderr).trim().split('\n');
  expect(objections.filter((line) => !/^(nodejs_|fission_eventing_egress_\w+ label names)/.test(line))).toEqual([]);
});

test('what is deleted loses its series', async () => {
  const { client } = platform;
  const mentions = async () => {
    // Billing counts a namespace for a day after its last call.
    const text = (await platform.metrics()).replace(/^isomer_billing_.*$/gm, '');
    return [
      '"once"',
      '"/once"',
      'trigger_name="stuck"',
      'workflow="order"',
      'quota="',
      'function_namespace="acme"',
    ].filter((each) => text.includes(each));
  };
  expect(await mentions()).toHaveLength(6);
  await client.delete(functions, named('once'));
  await client.delete(messageQueueTriggers, named('stuck'));
  await client.delete(workflows, named('order'));
  await client.delete(functions, { name: 'site', namespace: 'acme' });
  await client.delete(environments, { name: 'node', namespace: 'acme' });
  await client.delete(tenants, { name: 'acme' });
  await eventually(async () => expect(await mentions()).toEqual([]));
});
