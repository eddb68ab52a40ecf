// The parsers and decoders that Isomer has of its own. Each has valid `samples`, may throw only the codes that it
// `refuses` with, and `holds` is true of whatever it accepts.
import { isIP } from 'node:net';
import { expect } from '@jest/globals';
import { createEntryReader } from '../../../apps/billing-ingest/src/gateway/entry.ts';
import { salvage } from '../../../apps/billing-ingest/src/gateway/salvage.ts';
import { Splitter } from '../../../apps/billing-ingest/src/gateway/splitter.ts';
import { formatPlan, parsePlans } from '../../../apps/billing-ingest/src/prices/plan-yaml.ts';
import { parseCommand } from '../../../apps/builder/src/command.ts';
import { parseEnvFile } from '../../../apps/cli/src/input/env-file.ts';
import { parseIgnoreRules } from '../../../apps/cli/src/input/ignore-rules.ts';
import { parseWindow } from '../../../apps/cli/src/resources/provisioned-flags.ts';
import { parseDocuments } from '../../../apps/cli/src/specs/documents.ts';
import { Findings } from '../../../apps/cli/src/specs/findings.ts';
import { exclusionOf } from '../../../apps/cli/src/specs/globs.ts';
import { decompress } from '../../../apps/mq-trigger/src/brokers/kafka/wire/codecs.ts';
import { Cursor } from '../../../apps/mq-trigger/src/brokers/kafka/wire/cursor.ts';
import { batchesOf, decodeFetch, readRecord } from '../../../apps/mq-trigger/src/brokers/kafka/wire/records.ts';
import { parseServerUrl } from '../../../apps/mq-trigger/src/brokers/queues/settings.ts';
import { translateCron } from '../../../apps/openwhisk/src/feeds/cron.ts';
import { parseTarget } from '../../../apps/router/src/proxy/paths.ts';
import { parseRange, TrustedProxies } from '../../../apps/router/src/proxy/trusted-proxies.ts';
import { parserFor, RejectedBody } from '../../../apps/runtime-node/src/http/decode.ts';
import { parseChallenge } from '../../../apps/storage/src/images/registry.ts';
import { parseDuration, parseQuantity } from '../../../packages/api/src/units.ts';
import { parseSchedule } from '../../../packages/cron/src/index.ts';
import { parseFieldSelector } from '../../../packages/embedded-api/src/formats/field-selector.ts';
import { parseLabelSelector } from '../../../packages/embedded-api/src/formats/label-selector.ts';
import { decodeProtobuf } from '../../../packages/embedded-api/src/formats/protobuf.ts';
import { Mux, validateTemplate } from '../../../packages/http-mux/src/index.ts';
import { CallBlock, RECORD_BYTES } from '../../../packages/protocol/src/call-block.ts';
import { parseImageReference } from '../../../packages/protocol/src/image-reference.ts';
import { decodeBatch, encodeBatch } from '../../../packages/protocol/src/usage-batch.ts';
import { parseRetryAfter } from '../../../packages/retry-transport/src/delay.ts';
import { redactText } from '../../../packages/service/src/logs/redact.ts';
import { traceContextOf } from '../../../packages/service/src/telemetry/tracing.ts';
import { frameOf, readFrames } from '../../../packages/spool/src/frames.ts';
import { INVALID_PATH } from '../../../packages/workflow-language/src/paths/error.ts';
import { readPath } from '../../../packages/workflow-language/src/paths/read.ts';

const NOW = Date.UTC(2026, 2, 28, 12);
const KAFKA_REFUSALS = ['MessageUnreadable', 'MessageTooLarge'];
const MAX_OUTPUT = 4096;

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const sized = (text) => hex(text).length.toString(16).padStart(8, '0') + text;
const field = (number, ...parts) => {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.of((number << 3) | 2, body.length), body]);
};
const isFiniteNumber = (value) => expect(Number.isFinite(value)).toBe(true);
const isBounded = (output) => expect(output.length).toBeLessThanOrEqual(MAX_OUTPUT);

const SNAPPY_BLOCK = '12 0c 61626364 09 04 1e 0400';
const KAFKA_RECORD = '18 00 00 00 026b 0276 02 0268 0278';
const KAFKA_BATCH = `${'00'.repeat(8)} ${sized(`00000000 02 00000000 0010 ${'00'.repeat(34)} 00000001 ${KAFKA_RECORD}`)}`;
const KAFKA_FETCH = `${'00'.repeat(10)} 00000001 0001 74 00000001 ${'00'.repeat(30)} 00000001 ${'01'.repeat(16)} ${sized(KAFKA_BATCH)}`;
const GATEWAY_ENTRY =
  '{"start_time":1790000000123,"latency":1.5,"request":{"uri":"/v1/shop/a%20b?x=1","headers":{"a":["\\""]}},"response":{"status":200}}';
const FRAMES = [frameOf(Buffer.from('one'), NOW).bytes, frameOf(Buffer.from('ISB1 two'), NOW).bytes];
const USAGE = encodeBatch({
  ...{ spool: 's', sequence: 1, warm: [], logs: [] },
  calls: [
    {
      source: { namespace: 'n', function: 'f', version: '', trigger: 'http', triggerName: '' },
      block: new CallBlock(Buffer.alloc(2 * RECORD_BYTES, 1), { 1: { requestId: 'r' } }),
    },
  ],
});

const readEntry = createEntryReader([], ['/v1/']);
const proxies = new TrustedProxies(['10.0.0.0/8']);

function split(bytes, size) {
  const pieces = [];
  const splitter = new Splitter((_, object) => pieces.push(object));
  for (let at = 0; at < bytes.length; at += size) splitter.write(bytes.subarray(at, at + size));
  splitter.end();
  return pieces;
}

export const PARSERS = {
  'route patterns': {
    samples: [
      '/shop/{id:[0-9]+}/{rest:.*}',
      '/{a:(?:x|y){1,3}}-{b:\\d+?}.json',
      '/{v:(?i)\\Qa.b\\E[^/[:alpha:]]*\\pL}',
    ],
    read: (path) => (validateTemplate(path) ? undefined : path),
    holds(path) {
      const mux = new Mux();
      mux.add({ id: 'route', path, kind: 'exact' });
      for (const asked of ['/shop/12/a/b', '/xy-1.json', `/${'x'.repeat(200)}`]) mux.match('GET', 'host', asked);
    },
  },
  'request targets': {
    samples: ['/a/%C3%A9%2f/b?x=%&y', 'http://host:80/a;b/../c?d'],
    read: (url) => parseTarget(url, false),
    holds: ({ rawPath, query }, url) => expect(rawPath[0] === '/' && url.endsWith(rawPath.slice(1) + query)).toBe(true),
  },
  'address ranges': {
    samples: ['10.0.0.0/8', 'fc00::1/7', '::ffff:10.1.2.3', 'fe80::1%eth0/64'],
    read: parseRange,
    holds: (_, range) => new TrustedProxies([range]),
  },
  'X-Forwarded-For': {
    samples: ['203.0.113.9:80, [2001:db8::1]:443, ::ffff:10.0.0.2, 10.0.0.3', 'fe80::1%eth0'],
    read: (chain) =>
      proxies.forwardingHeaders({ socket: { remoteAddress: '10.0.0.1' }, headers: { 'x-forwarded-for': chain } }),
    holds: (lines) => expect(isIP(lines.split('X-Real-Ip: ').at(-1).split('\r')[0])).not.toBe(0),
  },
  traceparent: {
    samples: [`00-${'a1'.repeat(16)}-${'b2'.repeat(8)}-01 a=1,b@c=2`],
    read: (text) => traceContextOf(text.slice(0, 55), text.slice(56)),
    holds: (context) => expect(traceContextOf(context.traceparent, context.tracestate)).toEqual(context),
  },
  'Retry-After': {
    samples: ['120', 'Sat, 28 Mar 2026 13:00:00 GMT'],
    read: (text) => parseRetryAfter(text, NOW),
    holds: (ms) => expect(ms).toBeGreaterThanOrEqual(0),
  },
  'forms and charsets': {
    samples: [
      'application/x-www-form-urlencoded; charset=iso-8859-1|a=%e9+b&a=2&c',
      'application/json;charset="utf-8"|{"a":[1]}',
      'text/plain; charset=utf-16|ab',
    ],
    read: (text) => parserFor(text.split('|')[0])?.(Buffer.from(text.split('|')[1] ?? '')),
    refuses: [RejectedBody],
  },
  cron: {
    samples: ['CRON_TZ=Europe/Berlin */5 0-30/7,45 2 ? jan-mar mon,fri', '0 0 29 2 *', '@every 1h30m', '@daily'],
    read: (text) => parseSchedule(text, { anchor: NOW }),
    refuses: ['INVALID_CRON'],
    holds: ({ next }) => expect(next(NOW) ?? Infinity).toBeGreaterThan(NOW),
  },
  "OpenWhisk's cron": {
    samples: ['*/5 0-30/7,45 2 1 0-2,dec mon-7', '0 0 1,15 * *'],
    read: translateCron,
    holds: (cron) => cron.length > 200 || parseSchedule(cron, { anchor: NOW }),
  },
  'provisioning windows': {
    samples: ['name=day;start=0 9 * * 1-5;duration=1h30m;target=5'],
    read: parseWindow,
    refuses: ['commander.invalidArgument'],
    holds: ({ duration }) => expect(parseDuration(duration)).toBeGreaterThan(0),
  },
  durations: { samples: ['-1h30.5m', '.5s250ms3µs'], read: parseDuration, holds: isFiniteNumber },
  quantities: { samples: ['1.5Gi', '+250m', '12e-3'], read: parseQuantity, holds: isFiniteNumber },
  JSONPath: {
    samples: ['$.a[0,-1][\'b\\u0041\',"c"]', '$..a[1:5:2].*', '$.a[::-1]..[*]'],
    read: (path) => readPath(path, { a: [{ c: 1, a: [1, [2]] }, null, 'x'] }),
    refuses: [INVALID_PATH],
  },
  'label selectors': {
    samples: ['app.io/name=shop,tier in (web, api),!canary', 'a notin (b,),c>1,d!=,e'],
    read: parseLabelSelector,
    refuses: ['BadRequest'],
    holds: (tests) => expect(tests.every((test) => typeof test({ tier: 'web', c: '2' }) === 'boolean')).toBe(true),
  },
  'field selectors': {
    samples: ['metadata.name=a\\,b\\\\,type!=Opaque,c==\\='],
    read: parseFieldSelector,
    refuses: ['BadRequest'],
    holds(all) {
      const terms = all.map(
        ({ field, equal, value }) => `${field}${equal ? '=' : '!='}${value.replace(/[\\,=]/g, '\\$&')}`,
      );
      expect(parseFieldSelector(terms.join(','))).toEqual(all);
    },
  },
  "Kubernetes' protobuf": {
    samples: [
      Buffer.concat([
        Buffer.from('k8s\0'),
        field(1, field(1, 'v1'), field(2, 'Secret')),
        field(2, field(1, field(1, 'a'), field(14, 'f')), field(2, field(1, 'k'), field(2, 'v')), hex('2801 3801')),
      ]),
    ],
    read: decodeProtobuf,
    refuses: ['BadRequest', 'UnsupportedMediaType'],
  },
  'spec files': {
    samples: [
      'kind: List\nitems:\n- &a {kind: A, mode: 0644, n: "x\\n"}\n- <<: *a\n  b: |\n    text\n---\n? [k]\n: !!str 1\n',
    ],
    read: (text) => parseDocuments(text, 'file', new Findings()),
    holds: (documents) => documents.map(({ value, placeOf }) => [JSON.stringify(value), placeOf(['kind'])]),
  },
  'price plans': {
    samples: ['- &a {name: p, currency: USD}\n- <<: *a\n  name: q\n'],
    read: parsePlans,
    refuses: ['bad_request'],
    holds: (plans) => expect(plans.flatMap((plan) => parsePlans(formatPlan(plan)))).toEqual(plans),
  },
  'env files': {
    samples: ['# note\nexport A=1 # why\r\nB="x\\n\\"\ny"\nC=\'z\'\nD=`w`\n'],
    read: (text) => parseEnvFile(text, '.env'),
    refuses: ['BAD_ENV_FILE'],
    holds(variables) {
      const lines = [...variables].map(([name, value]) => `${name}="${value.replace(/["\\]/g, '\\$&')}"`);
      expect(parseEnvFile(lines.join('\n'), '.env')).toEqual(variables);
    },
  },
  'ignore rules': {
    samples: ['*.log # why\n!./keep/**/a?.[a-c]\nsecrets\\keys\n/build/\n\\#x\n'],
    read: parseIgnoreRules,
    refuses: ['BAD_IGNORE_RULE'],
    holds: (include) =>
      expect(['keep/deep/a1.log', '.env'].filter((path) => include(path, false))).not.toContain('.env'),
  },
  "a spec's exclusions": {
    samples: ['*.log\n!./keep/**/a?.[a-c]\n..\\lib\\*\n'],
    read: (text) => exclusionOf('/root', text.split('\n'))('/root/keep/deep/a1.log', false),
    refuses: ['BAD_IGNORE_RULE'],
  },
  'build commands': {
    samples: ['./build.sh --mode fast'],
    read: parseCommand,
    refuses: ['BUILD_FAILED'],
    holds: (words) => expect(words.join('')).not.toMatch(/[\s;|&`$]/),
  },
  'image references': {
    samples: [`registry.example:5000/a/b-c__d:v1.2@sha256:${'a1'.repeat(32)}`, 'node'],
    read: parseImageReference,
  },
  "registries' challenges": {
    samples: ['Bearer realm="https://auth.example/token",service=registry,scope="repository:a:pull"'],
    read: parseChallenge,
  },
  "brokers' addresses": {
    samples: ['amqp://user:p%40ss@[::1]:5672/a%2Fb?x=1', 'broker.example'],
    read: (text) => parseServerUrl('host', text, { amqp: 5672 }),
    refuses: ['InvalidSpec'],
    holds: ({ port }) => expect(port > 0 && port < 65_536).toBe(true),
  },
  Snappy: {
    samples: [hex(SNAPPY_BLOCK), hex(`82534e4150505900 00000001 00000001 ${sized(SNAPPY_BLOCK)}`)],
    read: (bytes) => decompress(2, bytes, MAX_OUTPUT),
    refuses: KAFKA_REFUSALS,
    holds: isBounded,
  },
  LZ4: {
    samples: [hex('04224d18 6040 82 02000080 6162 08000000 1f 63 0200 ff01 10 64 00000000')],
    read: (bytes) => decompress(3, bytes, MAX_OUTPUT),
    refuses: KAFKA_REFUSALS,
    holds: isBounded,
  },
  "Kafka's fetches": {
    samples: [hex(KAFKA_FETCH)],
    read: (bytes) =>
      decodeFetch(bytes, 8)
        .partitions.flatMap((partition) => [...batchesOf(partition)])
        .map((batch) => readRecord(new Cursor(batch.records), batch, '0'))[0],
    refuses: KAFKA_REFUSALS,
  },
  'batches of call blocks': {
    samples: [USAGE],
    read: decodeBatch,
    refuses: ['MALFORMED_BATCH', 'NEWER_BATCH'],
    holds(batch) {
      const callsIn = ({ calls }) =>
        calls.map(({ block }) => Array.from({ length: block.length }, (_, at) => block.at(at)));
      expect(callsIn(decodeBatch(encodeBatch(batch)))).toEqual(callsIn(batch));
    },
  },
  "the spool's frames": {
    samples: [Buffer.concat(FRAMES)],
    read: readFrames,
    holds: ({ frames }) => expect(frames.every(({ bytes }) => FRAMES.some((one) => one.equals(bytes)))).toBe(true),
  },
  'gateway logs': {
    samples: [`[${GATEWAY_ENTRY},${GATEWAY_ENTRY}]`, `${GATEWAY_ENTRY}\n${GATEWAY_ENTRY}\n`],
    read: (text) => split(Buffer.from(text), 61),
    holds: (objects) => objects.filter(Boolean).map((object) => readEntry(object)),
  },
  'broken gateway entries': { samples: [GATEWAY_ENTRY], read: salvage, holds: (object) => readEntry(object) },
  redaction: {
    samples: [
      'at postgres://user:pw@host:5432/db?sig=abc#x, user:pw@broker token="a b" {"password": "a\\"b"}',
      'Authorization: Bearer eyJhbGciOiJI.a.b\n-----BEGIN PRIVATE KEY-----\nabc\n-----END x isomer_key_0a1b2c3d_e',
    ],
    read: (text) => redactText(`${text}\n password=hunter2-§`, ['hunter2-§']),
    holds: (text) => expect(text).not.toContain('§'),
  },
};
