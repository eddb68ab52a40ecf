import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { problemsWith, render } from './support/chart.ts';
import { CHART } from './support/target.ts';

const ofKind = (objects, ...kinds) => objects.filter(({ kind }) => kinds.includes(kind));
const selects = (selector, { metadata }) =>
  Object.entries(selector).every(([key, value]) => metadata.labels[key] === value);

test("with Fission's values, each service is scraped once, under a job that the queries match", async () => {
  const objects = await render({
    serviceMonitor: {
      enabled: true,
      namespace: 'monitoring',
      additionalServiceMonitorLabels: { release: 'kps' },
      interval: '1m',
    },
    podMonitor: { enabled: true },
    tenancy: { mode: 'dynamic' },
    mcp: { enabled: true },
    openwhisk: { enabled: true },
  });
  expect(ofKind(objects, 'PodMonitor')).toEqual([]);
  const pods = ofKind(objects, 'Deployment', 'StatefulSet')
    .map(({ spec }) => spec.template)
    .filter(({ spec }) => spec.containers[0].ports.some(({ name }) => name === 'metrics'));
  const scraped = ofKind(objects, 'ServiceMonitor').flatMap(({ metadata, spec }) => {
    expect(metadata).toMatchObject({ namespace: 'monitoring', labels: { release: 'kps' } });
    expect(spec).toMatchObject({
      namespaceSelector: { matchNames: ['fission'] },
      endpoints: [{ port: 'metrics', interval: '1m' }],
    });
    const services = ofKind(objects, 'Service').filter((service) => selects(spec.selector.matchLabels, service));
    return services.flatMap((service) => {
      expect(service.spec.ports).toEqual([{ name: 'metrics', port: 8080, targetPort: 'metrics' }]);
      const selected = pods.filter((pod) => selects(service.spec.selector, pod));
      return selected.map((pod) => [pod.metadata.labels.svc, service.metadata.labels[spec.jobLabel]]);
    });
  });
  const names = pods.map(({ metadata }) => metadata.labels.svc);
  expect(names).toEqual(expect.arrayContaining(['router', 'executor', 'access', 'billing-ingest']));
  expect(scraped.sort()).toEqual(names.map((name) => [name, `isomer-${name}`]).sort());
  for (const pod of pods) {
    const policies = ofKind(objects, 'NetworkPolicy').filter(
      ({ spec }) => spec.podSelector.matchLabels?.svc === pod.metadata.labels.svc,
    );
    expect(policies.flatMap(({ spec }) => spec.ingress).flatMap(({ ports }) => ports)).toContainEqual({ port: 8080 });
  }
});

test('the rules and dashboards are installed as their files have them', async () => {
  const objects = await render({
    podMonitor: { enabled: true },
    prometheusRule: { enabled: true, disabledAlerts: ['IsomerTicksLate'] },
    grafana: { dashboards: { enable: true } },
  });
  expect(ofKind(objects, 'PodMonitor', 'ServiceMonitor')).toMatchObject([{ kind: 'PodMonitor' }]);
  const { groups } = parse(readFileSync(join(CHART, 'alerts.yaml'), 'utf8'));
  for (const group of groups) group.rules = group.rules.filter(({ alert }) => alert !== 'IsomerTicksLate');
  expect(ofKind(objects, 'PrometheusRule').map(({ spec }) => spec)).toEqual([{ groups }]);
  const folder = join(CHART, 'generated/dashboards');
  const maps = ofKind(objects, 'ConfigMap').filter(({ metadata }) => metadata.labels?.grafana_dashboard === '1');
  expect(
    maps.map(({ metadata, data }) => [metadata.namespace, ...Object.values(data).map((text) => JSON.parse(text))]),
  ).toEqual(readdirSync(folder).map((name) => ['monitoring', JSON.parse(readFileSync(join(folder, name), 'utf8'))]));
});

test('values from before these existed make none of them', async () => {
  const objects = await render({ serviceMonitor: null, prometheusRule: null, grafana: null });
  expect(objects.filter(({ apiVersion }) => apiVersion.startsWith('monitoring.'))).toEqual([]);
});

test('a misspelt alert is refused', async () => {
  const values = { 'prometheusRule.enabled': true, 'prometheusRule.disabledAlerts': ['TicksLate'] };
  expect(await problemsWith(values)).toContain('disabledAlerts has TicksLate');
});
