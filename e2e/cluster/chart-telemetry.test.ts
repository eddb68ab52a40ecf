import { expect, test } from '@jest/globals';
import { parseTelemetrySettings } from '../../packages/service/src/telemetry/settings.ts';
import { find, nested, problemsWith, render, variablesOf } from './support/chart.ts';

const settingsOf = (variables) =>
  parseTelemetrySettings(
    Object.fromEntries(Object.entries(variables).filter(([, value]) => typeof value === 'string')),
  );

test("Fission's values send a tenth of the traces by gRPC, and the headers are only in a Secret", async () => {
  const openTelemetry = { otlpCollectorEndpoint: 'collector.test:4317', otlpHeaders: 'api-key=hush' };
  const objects = await render({ openTelemetry });
  for (const service of ['router', 'executor']) {
    const { destinations, ...settings } = settingsOf(variablesOf(objects, service));
    expect(Object.keys(destinations)).toEqual(['traces']);
    expect([destinations.traces.protocol, destinations.traces.url.origin]).toEqual([
      'grpc',
      'http://collector.test:4317',
    ]);
    expect(settings).toMatchObject({ sampler: 'parentbased_traceidratio', samplingRatio: 0.1 });
    expect(JSON.stringify(find(objects, 'Deployment', service))).toContain('"name":"isomer-otlp"');
  }
  expect(atob(find(objects, 'Secret', 'isomer-otlp').data.headers)).toBe('api-key=hush');
  expect(JSON.stringify(objects)).not.toContain('hush');
});

test('the other signals, HTTP, a private CA and attributes of any text reach a service', async () => {
  const resourceAttributes = { team: 'a, b+c=100%' };
  const objects = await render({
    openTelemetry: {
      ...{ otlpCollectorEndpoint: 'https://collector.test', otlpProtocol: 'http/json', caSecret: 'our-ca' },
      ...{ logsEnabled: true, metricsExporter: 'prometheus,otlp', tracesSamplingRate: 0.25, resourceAttributes },
    },
  });
  const tls = { ca: '/etc/otlp/ca.crt' };
  expect(settingsOf(variablesOf(objects, 'router'))).toMatchObject({
    destinations: { traces: { tls }, metrics: { tls }, logs: { tls, protocol: 'http/json' } },
    samplingRatio: 0.25,
    resourceAttributes,
  });
  const { volumes, containers } = find(objects, 'Deployment', 'router').spec.template.spec;
  expect(volumes).toContainEqual(
    expect.objectContaining({ secret: expect.objectContaining({ secretName: 'our-ca' }) }),
  );
  expect(containers[0].volumeMounts).toContainEqual(expect.objectContaining({ mountPath: '/etc/otlp' }));
});

test.each([[{}], [{ openTelemetry: null }]])('with %j no service has a variable for it', async (values) => {
  expect(JSON.stringify(await render(values))).not.toContain('"OTEL_');
});

test.each([
  [{ 'openTelemetry.propagators': 'xray' }, 'propagators'],
  [{ 'openTelemetry.tracesSamplingRate': '10' }, 'tracesSamplingRate'],
  [
    { 'openTelemetry.otlpProtocol': 'http/protobuf', 'openTelemetry.otlpCollectorEndpoint': 'collector.test:4318' },
    'otlpCollectorEndpoint',
  ],
])('%j is refused', async (values, why) => {
  expect(await problemsWith(nested(values))).toContain(why);
});
