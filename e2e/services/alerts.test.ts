import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { ALERT_CASES } from './monitoring/alert-cases.ts';
import { alerts, dashboards, documented, manual, queriesOf, selectorsIn } from './monitoring/files.ts';

const folder = mkdtempSync(join(tmpdir(), 'isomer-alerts-'));
afterAll(() => rmSync(folder, { recursive: true }));

const groupOf = (alertname, name, series, exp_alerts) => ({
  name: `${alertname} ${name}`,
  interval: '1m',
  input_series: Object.entries(series).map(([series, values]) => ({
    series,
    values: values.includes('x') ? values : `${values}x60`,
  })),
  alert_rule_test: [{ eval_time: '60m', alertname, exp_alerts }],
});

test('by promtool, each alert fires when it should, and otherwise stays quiet', () => {
  expect(Object.keys(ALERT_CASES)).toEqual(alerts.map(({ alert }) => alert));
  const write = (name, content) => {
    writeFileSync(join(folder, name), JSON.stringify(content));
    return join(folder, name);
  };
  // A file for each, or every case would evaluate every rule.
  const files = alerts.map((rule) => {
    const { alert, labels: own, annotations } = rule;
    const { fires, labels = {}, quiet } = ALERT_CASES[alert];
    // A label that the alert lacks is "undefined" here, and empty in Prometheus.
    const summary = annotations.summary.replace(/\{\{ \$labels\.(\w+) \}\}/g, (_, name) => labels[name]);
    const firing = { exp_labels: { ...labels, ...own }, exp_annotations: { summary, action: annotations.action } };
    const tests = [
      ...fires.map((series, at) => groupOf(alert, `fires ${at}`, series, [firing])),
      ...quiet.map((series, at) => groupOf(alert, `is quiet ${at}`, series, [])),
    ];
    const rules = write(`${alert}.json`, { groups: [{ name: alert, rules: [rule] }] });
    return write(`${alert}.test.json`, { rule_files: [rules], evaluation_interval: '1m', tests });
  });
  const { status, stdout, stderr, error } = spawnSync('promtool', ['test', 'rules', ...files], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`promtool, which ./dev test:services installs: ${error ?? ''}${stdout}${stderr}`);
  expect(stdout.match(/SUCCESS/g)).toHaveLength(alerts.length);
});

test('the manual has each alert, with what to do', () => {
  const rows = manual.split('\n').map((line) => line.split('|').map((cell) => cell.trim()));
  expect(rows.filter(([, name]) => name?.startsWith('`Isomer')).map((row) => [row[1], row[2], row.at(-2)])).toEqual(
    alerts.map(({ alert, labels, annotations }) => [`\`${alert}\``, labels.severity, annotations.action]),
  );
});

const selectors = [
  ...alerts.map(({ alert, expr }) => ({ title: alert, expr })),
  ...dashboards.flatMap(queriesOf),
].flatMap(({ title, expr }) => selectorsIn(expr).map((selector) => ({ title, ...selector })));

test('no query adds up a value that every replica reports whole', () => {
  const whole = selectors.filter(({ name }) => documented.get(name)?.replicas === 'max');
  expect(whole.length).toBeGreaterThan(20);
  expect(whole.filter(({ before }) => !/(max( by \([^)]*\) )?|absent)\($/.test(before))).toEqual([]);
});

test("a name that other programs use too is taken only from Isomer's jobs", () => {
  const generic = selectors.filter(({ name }) => !/^(fission|isomer)_/.test(name));
  expect(generic.length).toBeGreaterThan(10);
  expect(generic.filter(({ matchers }) => !matchers.includes('job=~"(.*/)?isomer(-.*)?"'))).toEqual([]);
});
