import { z } from 'zod';
import { MAX_TIMER_MS } from '../clock.ts';
import { parseSettings, setting, type Variables } from '../settings.ts';

const SIGNALS = ['traces', 'metrics', 'logs'] as const;
export type Signal = (typeof SIGNALS)[number];

const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;
const SAMPLERS = [
  'parentbased_always_on',
  'parentbased_always_off',
  'parentbased_traceidratio',
  'always_on',
  'always_off',
  'traceidratio',
] as const;
const PROPAGATORS = ['tracecontext', 'baggage', 'b3', 'b3multi', 'none'] as const;
const MAX_QUEUE_SIZE = 1_000_000;
/** A collector's gRPC port takes 4 MiB by default. */
const MAX_BATCH_SIZE = 4096;

/** Where one signal goes. */
export interface Destination {
  protocol: (typeof PROTOCOLS)[number];
  /** For gRPC only its origin counts. It may hold a password. */
  url: URL;
  headers: Record<string, string>;
  isCompressed: boolean;
  /** For one batch, with its retries. */
  timeoutMs: number;
  /** Paths of PEM files. */
  tls: { ca: string | undefined; cert: string | undefined; key: string | undefined };
}

export interface Batching {
  maxQueued: number;
  maxBatch: number;
  delayMs: number;
}

export interface TelemetrySettings {
  /** Only the signals that are on. */
  destinations: Partial<Record<Signal, Destination>>;
  serviceName: string | undefined;
  resourceAttributes: Record<string, string>;
  sampler: (typeof SAMPLERS)[number];
  samplingRatio: number;
  propagators: (typeof PROPAGATORS)[number][];
  spanBatching: Batching;
  logBatching: Batching;
  metricIntervalMs: number;
}

const anyOf = (names: readonly string[]) => `${names.slice(0, -1).join(', ')} or ${names.at(-1)}`;

const oneOf = <const Name extends string>(names: readonly Name[]) =>
  z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(names, { error: `expected ${anyOf(names)}` }));

const someOf = <const Name extends string>(names: readonly Name[]) =>
  z
    .string()
    .transform((text): string[] => text.toLowerCase().match(/[^\s,]+/g) ?? [])
    .pipe(z.array(z.enum(names, { error: `expected a list of ${anyOf(names)}` })));

/** Undefined if it is malformed. */
function pairsIn(text: string): Record<string, string> | undefined {
  const pairs: [string, string][] = [];
  for (const pair of text.split(',')) {
    if (!pair.trim()) continue;
    const [, name, value] = /^\s*([^=\s][^=]*)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined || value === undefined) return undefined;
    try {
      pairs.push([decodeURIComponent(name.trim()), decodeURIComponent(value.trim())]);
    } catch {
      return undefined;
    }
  }
  return Object.fromEntries(pairs);
}

const pairs = z
  .string()
  .transform(pairsIn)
  .pipe(
    z.record(z.string(), z.string(), {
      error: 'expected NAME=VALUE pairs between commas; write , as %2C and % as %25',
    }),
  );

const headers = pairs.refine(
  (given) => Object.entries(given).every(([name, value]) => /^[\w.-]+$/.test(name) && /^[ -~]*$/.test(value)),
  'expected names of letters, digits, dots, hyphens and underscores, and values of printable ASCII',
);

/** Each is `OTEL_EXPORTER_OTLP_NAME`, and for one signal `OTEL_EXPORTER_OTLP_SIGNAL_NAME`. */
const EXPORTER_OPTIONS = {
  ENDPOINT: z.string().trim(),
  PROTOCOL: oneOf(PROTOCOLS).default('http/protobuf'),
  HEADERS: headers.default({}),
  COMPRESSION: oneOf(['gzip', 'none']).default('none'),
  TIMEOUT: setting.integer(10_000, 1, MAX_TIMER_MS),
  INSECURE: setting.flag(false),
  CERTIFICATE: setting.optionalText(),
  CLIENT_CERTIFICATE: setting.optionalText(),
  CLIENT_KEY: setting.optionalText(),
};
type Option = keyof typeof EXPORTER_OPTIONS;

const switches = z.object({
  OTEL_TRACES_EXPORTER: someOf(['otlp', 'none']).optional(),
  // /metrics is served whatever this says.
  OTEL_METRICS_EXPORTER: someOf(['otlp', 'prometheus', 'none']).optional(),
  OTEL_LOGS_EXPORTER: someOf(['otlp', 'none']).optional(),
});

const RATIO_ERROR = { error: 'expected a number from 0 to 1' };

const common = z.object({
  OTEL_SERVICE_NAME: setting.optionalText(),
  OTEL_RESOURCE_ATTRIBUTES: pairs.default({}),
  OTEL_TRACES_SAMPLER: oneOf(SAMPLERS).default('parentbased_always_on'),
  OTEL_TRACES_SAMPLER_ARG: z.coerce.number(RATIO_ERROR).min(0, RATIO_ERROR).max(1, RATIO_ERROR).default(1),
  OTEL_PROPAGATORS: someOf(PROPAGATORS).default(['tracecontext', 'baggage']),
  OTEL_BSP_MAX_QUEUE_SIZE: setting.integer(8192, 1, MAX_QUEUE_SIZE),
  OTEL_BSP_MAX_EXPORT_BATCH_SIZE: setting.integer(512, 1, MAX_BATCH_SIZE),
  OTEL_BSP_SCHEDULE_DELAY: setting.integer(5000, 0, MAX_TIMER_MS),
  OTEL_BLRP_MAX_QUEUE_SIZE: setting.integer(2048, 1, MAX_QUEUE_SIZE),
  OTEL_BLRP_MAX_EXPORT_BATCH_SIZE: setting.integer(512, 1, MAX_BATCH_SIZE),
  OTEL_BLRP_SCHEDULE_DELAY: setting.integer(1000, 0, MAX_TIMER_MS),
  OTEL_METRIC_EXPORT_INTERVAL: setting.integer(60_000, 1, MAX_TIMER_MS),
});

const ownVariable = (signal: Signal, option: Option) => `OTEL_EXPORTER_OTLP_${signal.toUpperCase()}_${option}`;

/** The variable that decides an option for a signal. */
function variableFor(signal: Signal, option: Option, variables: Variables): string {
  return variables[ownVariable(signal, option)] ? ownVariable(signal, option) : `OTEL_EXPORTER_OTLP_${option}`;
}

function urlOf(endpoint: string, isGrpc: boolean, isInsecure: boolean): URL | undefined {
  const scheme = isGrpc && !endpoint.includes('://') ? (isInsecure ? 'http://' : 'https://') : '';
  const url = URL.parse(scheme + endpoint);
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

function endpointSchema(isGrpc: boolean) {
  const expected = isGrpc
    ? 'expected a URL or HOST:PORT, such as http://collector:4317'
    : 'expected a URL such as http://collector:4318; for gRPC, also set OTEL_EXPORTER_OTLP_PROTOCOL=grpc';
  return EXPORTER_OPTIONS.ENDPOINT.refine((endpoint) => urlOf(endpoint, isGrpc, false), expected).optional();
}

/** Of the variables that a signal uses. */
function schemaFor(signal: Signal, variables: Variables) {
  const protocol = EXPORTER_OPTIONS.PROTOCOL.safeParse(
    variables[variableFor(signal, 'PROTOCOL', variables)] || undefined,
  );
  const schemas = { ...EXPORTER_OPTIONS, ENDPOINT: endpointSchema(!protocol.success || protocol.data === 'grpc') };
  const named = Object.entries(schemas).map(([option, schema]): [string, z.ZodType] => [
    variableFor(signal, option as Option, variables),
    schema,
  ]);
  return z.object(Object.fromEntries(named));
}

function destinationOf(signal: Signal, variables: Variables): Destination {
  const parsed = parseSettings(schemaFor(signal, variables), variables);
  const read = <Name extends Option>(option: Name) =>
    parsed[variableFor(signal, option, variables)] as z.output<(typeof EXPORTER_OPTIONS)[Name]>;
  const protocol = read('PROTOCOL');
  const isGrpc = protocol === 'grpc';
  const url = urlOf(read('ENDPOINT') || `http://localhost:${isGrpc ? 4317 : 4318}`, isGrpc, read('INSECURE')) as URL;
  if (!variables[ownVariable(signal, 'ENDPOINT')]) url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/${signal}`;
  return {
    protocol,
    url,
    headers: read('HEADERS'),
    isCompressed: read('COMPRESSION') === 'gzip',
    timeoutMs: read('TIMEOUT'),
    tls: { ca: read('CERTIFICATE'), cert: read('CLIENT_CERTIFICATE'), key: read('CLIENT_KEY') },
  };
}

function signalsOn(variables: Variables): Signal[] {
  if (parseSettings(z.object({ OTEL_SDK_DISABLED: setting.flag(false) }), variables).OTEL_SDK_DISABLED) return [];
  const chosen: Record<string, string[] | undefined> = parseSettings(switches, variables);
  return SIGNALS.filter((signal) => {
    const exporters = chosen[`OTEL_${signal.toUpperCase()}_EXPORTER`];
    if (!exporters) return Boolean(variables[variableFor(signal, 'ENDPOINT', variables)]);
    return exporters.includes('otlp') && !exporters.includes('none');
  });
}

const batching = (maxQueued: number, maxBatch: number, delayMs: number): Batching => ({
  maxQueued,
  maxBatch: Math.min(maxBatch, maxQueued),
  delayMs,
});

/** OpenTelemetry's standard variables. Undefined if they turn nothing on: a signal needs an endpoint, or `otlp` by name. */
export function parseTelemetrySettings(variables: Variables): TelemetrySettings | undefined {
  const signals = signalsOn(variables);
  if (signals.length === 0) return undefined;
  // Together first, so that every bad variable is reported at once.
  const all = signals.reduce<z.ZodType<z.output<typeof common>>>(
    (schema, signal) => schema.and(schemaFor(signal, variables)),
    common,
  );
  const given = parseSettings(all, variables);
  return {
    destinations: Object.fromEntries(signals.map((signal) => [signal, destinationOf(signal, variables)])),
    serviceName: given.OTEL_SERVICE_NAME ?? given.OTEL_RESOURCE_ATTRIBUTES['service.name'],
    resourceAttributes: given.OTEL_RESOURCE_ATTRIBUTES,
    sampler: given.OTEL_TRACES_SAMPLER,
    samplingRatio: given.OTEL_TRACES_SAMPLER_ARG,
    propagators: given.OTEL_PROPAGATORS,
    spanBatching: batching(
      given.OTEL_BSP_MAX_QUEUE_SIZE,
      given.OTEL_BSP_MAX_EXPORT_BATCH_SIZE,
      given.OTEL_BSP_SCHEDULE_DELAY,
    ),
    logBatching: batching(
      given.OTEL_BLRP_MAX_QUEUE_SIZE,
      given.OTEL_BLRP_MAX_EXPORT_BATCH_SIZE,
      given.OTEL_BLRP_SCHEDULE_DELAY,
    ),
    metricIntervalMs: given.OTEL_METRIC_EXPORT_INTERVAL,
  };
}
