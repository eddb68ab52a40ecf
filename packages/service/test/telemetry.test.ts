import { afterEach, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Collector } from '../../../e2e/support/collector.ts';
import { createLogger, Registry, startTelemetry, systemClock } from '../src/index.ts';
import { parseTelemetrySettings } from '../src/telemetry/settings.ts';
import { endingWith, traceContextOf } from '../src/telemetry/tracing.ts';
import { eventually, ManualClock } from '../src/testing.ts';

const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector.test:4318' };
const [TRACE, SPAN] = ['0af7651916cd43dd8448eb211c80319c', 'b7ad6b7169203331'];
const traceparent = `00-${TRACE}-${SPAN}-01`;
const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'];

let started = new AsyncDisposableStack();
afterEach(async () => {
  await started.disposeAsync();
  started = new AsyncDisposableStack();
});

async function open({ protocol = 'http/protobuf', variables = {}, clock = systemClock, service = undefined } = {}) {
  const collector = started.use(await Collector.start(protocol));
  const lines = [];
  const log = createLogger({ format: 'json', output: { write: (line) => lines.push(JSON.parse(line)) } });
  const registry = new Registry();
  const all = { ...collector.variables, OTEL_METRICS_EXPORTER: 'none', OTEL_LOGS_EXPORTER: 'none', ...variables };
  const telemetry = await startTelemetry({ variables: all, service, log, registry, clock });
  started.defer(() => telemetry.stop());
  const tracer = telemetry.tracerFor('router');
  const count = async (what) =>
    Number(new RegExp(`^fission_error_span_export_${what}_total (\\d+)`, 'm').exec(await registry.metrics())[1]);
  return { collector, telemetry, tracer, lines, count };
}

test.each([
  [{}, undefined],
  [{ OTEL_SERVICE_NAME: 'a', OTEL_TRACES_SAMPLER: 'unheard of', OTEL_METRICS_EXPORTER: 'prometheus' }, undefined],
  [{ ...ENDPOINT, OTEL_SDK_DISABLED: 'TRUE', OTEL_TRACES_EXPORTER: 'zipkin' }, undefined],
  [
    { OTEL_EXPORTER_OTLP_ENDPOINT: 'https://a.test/otlp/', OTEL_METRICS_EXPORTER: 'None' },
    { traces: 'https://a.test/otlp/v1/traces', logs: 'https://a.test/otlp/v1/logs' },
  ],
  [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://a.test/own' }, { traces: 'http://a.test/own' }],
  [{ OTEL_LOGS_EXPORTER: 'otlp' }, { logs: 'http://localhost:4318/v1/logs' }],
  [
    { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'a.test:4317', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
    { traces: 'https://a.test:4317/' },
  ],
  [
    {
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: '[::1]:4317',
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'GRPC',
      OTEL_EXPORTER_OTLP_INSECURE: 'true',
    },
    { traces: 'http://[::1]:4317/' },
  ],
])('%j sends to %j', (variables, expected) => {
  const destinations = parseTelemetrySettings(variables)?.destinations;
  const urls = destinations && Object.entries(destinations).map(([signal, { url }]) => [signal, url.href]);
  expect(urls && Object.fromEntries(urls)).toEqual(expected);
});

test('every bad variable is named at once, with what it may be and without its value', () => {
  const bad = {
    OTEL_EXPORTER_OTLP_ENDPOINT: ['hush.test:4317', 'OTEL_EXPORTER_OTLP_PROTOCOL=grpc'],
    OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: ['hush', 'http/protobuf, http/json or grpc'],
    OTEL_EXPORTER_OTLP_HEADERS: ['Authorization: hush', 'NAME=VALUE'],
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: ['key=hush%0D%0Aother', 'printable'],
    OTEL_RESOURCE_ATTRIBUTES: ['hush=100%', '%25'],
    OTEL_TRACES_SAMPLER: ['hush', 'traceidratio'],
    OTEL_TRACES_SAMPLER_ARG: ['10', 'from 0 to 1'],
    OTEL_PROPAGATORS: ['tracecontext,hush', 'b3multi'],
    OTEL_BSP_MAX_QUEUE_SIZE: ['0', 'from 1 to'],
  };
  const parse = () =>
    parseTelemetrySettings(Object.fromEntries(Object.entries(bad).map(([name, [value]]) => [name, value])));
  for (const [name, [, advice]] of Object.entries(bad)) expect(parse).toThrow(new RegExp(`${name}: .*${advice}`));
  expect(parse).not.toThrow('hush');
  expect(() => parseTelemetrySettings({ OTEL_TRACES_EXPORTER: 'zipkin' })).toThrow('otlp or none');
});

test('a certificate that is missing or is none stops the start, and names its variable', async () => {
  for (const path of [`${import.meta.filename}.pem`, `${import.meta.dirname}/../package.json`]) {
    const variables = { OTEL_EXPORTER_OTLP_ENDPOINT: 'https://127.0.0.1:0', OTEL_EXPORTER_OTLP_CERTIFICATE: path };
    await expect(open({ variables })).rejects.toMatchObject({ hint: 'Check OTEL_EXPORTER_OTLP_CERTIFICATE.' });
  }
});

test('only a valid traceparent is read, and whatever is read is fit for a header', async () => {
  expect(traceContextOf(`01-${TRACE}-${SPAN}-01-later`, 'a=1')).toEqual({ traceparent, tracestate: 'a=1' });
  const invalid = [`${traceparent}-more`, `${traceparent}\n`, traceparent.toUpperCase(), `ff${traceparent.slice(2)}`];
  for (const text of [
    ...invalid,
    traceparent.replace(TRACE, '0'.repeat(32)),
    traceparent.replace(SPAN, '0'.repeat(16)),
  ])
    expect(traceContextOf(text)).toBeUndefined();
  const text = fc.string({ unit: 'binary' });
  await fc.assert(
    fc.property(fc.nat(55), text, text, (at, inserted, state) => {
      const context = traceContextOf(
        traceparent.slice(0, at) + inserted + traceparent.slice(at + inserted.length),
        state,
      );
      if (context) expect(`${context.traceparent} ${context.tracestate}`).toMatch(/^00-\w{32}-\w{16}-\w\w [ -~]+$/);
    }),
  );
});

test('a long tracestate keeps its first entries, whole, and tabs may stand between them', () => {
  const stateOf = (text) => traceContextOf(traceparent, text).tracestate;
  const entries = [...'abcdef'].map((key) => `${key}=${'x'.repeat(168)}`);
  expect(stateOf(entries.join(','))).toBe(entries.slice(0, 3).join(','));
  expect([stateOf('a=1,\tb=2'), stateOf(`a=${'x'.repeat(600)},b=2`), stateOf('a=1\r\nb: 2')]).toEqual([
    'a=1, b=2',
    undefined,
    undefined,
  ]);
});

test('a span ends with its work, also when that throws', async () => {
  const { collector, telemetry, tracer } = await open();
  const failureIn = (result) => result.failure;
  await endingWith(tracer.start('fine'), Promise.resolve({}), failureIn);
  await endingWith(tracer.start('refused'), Promise.resolve({ failure: 'full' }), failureIn);
  await expect(endingWith(tracer.start('threw'), Promise.reject(new Error('hush')), failureIn)).rejects.toThrow('hush');
  await telemetry.stop();
  expect(collector.spans.map(({ name, attributes }) => [name, attributes['error.type']])).toEqual([
    ['fine', undefined],
    ['refused', 'full'],
    ['threw', 'aborted'],
  ]);
});

test.each(PROTOCOLS)("over %s, spans arrive compressed, with the headers and each service's name", async (protocol) => {
  const variables = {
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    OTEL_EXPORTER_OTLP_HEADERS: 'Api-Key = a%2Cb=',
    OTEL_SERVICE_NAME: 'shop',
  };
  const { collector, telemetry, tracer } = await open({ protocol, variables });
  const parent = tracer.start('outer', { kind: 'server', parent: { traceparent, tracestate: 'a=1' } });
  const attributes = { text: 'é'.repeat(300), count: 3, flag: true, absent: undefined };
  const startedAt = performance.now() - 500;
  const child = telemetry.tracerFor('executor').start('inner', { parent: parent.context, attributes, startedAt });
  child.fail('broke');
  child.end(startedAt + 300);
  parent.end();
  parent.end();
  await telemetry.stop();

  const [inner, outer] = collector.spans;
  expect(collector.spans).toMatchObject([
    {
      name: 'inner',
      kind: 'internal',
      service: 'shop-executor',
      traceId: TRACE,
      parentId: outer.spanId,
      hasFailed: true,
    },
    { name: 'outer', kind: 'server', service: 'shop-router', traceId: TRACE, parentId: SPAN, tracestate: 'a=1' },
  ]);
  expect(inner.attributes).toEqual({ text: 'é'.repeat(256), count: 3, flag: true, 'error.type': 'broke' });
  expect(inner.endMs).toBeLessThan(outer.endMs - 150);
  expect(collector.exports[0]).toMatchObject({ protocol, headers: { 'api-key': 'a,b=' } });
  expect(collector.exports[0].headers[protocol === 'grpc' ? 'grpc-encoding' : 'content-encoding']).toBe('gzip');
});

test('a service that runs alone takes the given name as it is', async () => {
  const { collector, telemetry, tracer } = await open({ service: 'router', variables: { OTEL_SERVICE_NAME: 'edge' } });
  tracer.start('a').end();
  await telemetry.stop();
  expect(collector.spans).toMatchObject([{ service: 'edge' }]);
});

test.each([
  ['parentbased_always_on', ['root', 'sampled', 'failed']],
  ['parentbased_traceidratio', ['sampled', 'failed']],
  ['always_on', ['root', 'sampled', 'unsampled', 'failed']],
  ['traceidratio', ['failed']],
  ['always_off', []],
])('%s, with a ratio of 0, sends %j', async (sampler, names) => {
  const { collector, telemetry, tracer } = await open({
    variables: { OTEL_TRACES_SAMPLER: sampler, OTEL_TRACES_SAMPLER_ARG: '0' },
  });
  const unsampled = { traceparent: traceparent.replace(/1$/, '0') };
  for (const [name, parent] of Object.entries({
    root: undefined,
    sampled: { traceparent },
    unsampled,
    failed: unsampled,
  })) {
    const span = tracer.start(name, { kind: 'server', parent });
    if (name === 'failed') span.fail('500');
    span.end();
  }
  await telemetry.stop();
  expect(collector.spans.map(({ name }) => name)).toEqual(names);
});

test("the propagators say how outsiders are heard, and the platform's own hops always are", async () => {
  const { tracer } = await open({ variables: { OTEL_PROPAGATORS: 'b3multi' } });
  const read = (headers, sender) => tracer.extract((name) => headers[name], sender);
  expect([read({ traceparent }, 'outsider'), read({ b3: 'nonsense' }, 'outsider')]).toEqual([undefined, undefined]);
  expect([read({ traceparent }, 'platform'), read({ b3: `${TRACE}-${SPAN}-1` }, 'outsider')]).toEqual([
    { traceparent },
    { traceparent },
  ]);
  const headers = tracer.headersFor({ traceparent });
  expect(headers).toEqual({ traceparent, 'x-b3-traceid': TRACE, 'x-b3-spanid': SPAN, 'x-b3-sampled': '1' });
  expect(tracer.headerNames).toEqual(expect.arrayContaining(Object.keys(headers)));
});

test.each([
  ['http/protobuf', 401, 'it answers 401'],
  ['grpc', 16, 'gRPC status UNAUTHENTICATED'],
])(
  'over %s, a collector that refuses is logged once and counted, and so is its return',
  async (protocol, answer, problem) => {
    const { collector, tracer, lines, count } = await open({ protocol });
    collector.answer = answer;
    for (const batches of [1, 2, 3]) {
      tracer.start('lost').end();
      tracer.start('lost').end();
      await eventually(async () =>
        expect([await count('failures'), await count('drops')]).toEqual([batches, 2 * batches]),
      );
    }
    collector.answer = 'ok';
    tracer.start('kept').end();
    await eventually(() =>
      expect(lines).toMatchObject([
        { msg: 'exporting traces' },
        { level: 'warn', problem },
        { msg: 'the collector takes traces again' },
      ]),
    );
    expect(collector.spans).toMatchObject([{ name: 'kept' }]);
  },
);

test.each([
  ['http/json', 503],
  ['grpc', 14],
])('over %s, a batch outlasts a short outage', async (protocol, answer) => {
  const { collector, tracer, count } = await open({ protocol });
  collector.answer = answer;
  collector.once('refusal', () => {
    collector.answer = 'ok';
  });
  tracer.start('kept').end();
  await eventually(() => expect(collector.spans).toHaveLength(1));
  expect(await count('drops')).toBe(0);
});

test.each(PROTOCOLS)(
  'over %s, a collector that hangs costs a bounded queue, and a stop three seconds',
  async (protocol) => {
    const clock = new ManualClock();
    const variables = { OTEL_BSP_MAX_QUEUE_SIZE: '10', OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '4' };
    const { collector, telemetry, tracer, count } = await open({ protocol, clock, variables });
    collector.answer = 'hang';
    for (let made = 0; made < 100; made++) tracer.start('lost').end();
    expect(await count('drops')).toBe(90);
    await clock.advance(0);
    const stopping = telemetry.stop();
    await clock.advance(3000);
    await stopping;
    expect(await count('drops')).toBe(100);
  },
);
