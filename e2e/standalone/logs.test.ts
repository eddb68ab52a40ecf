// Plants secrets wherever the platform takes one, makes things fail at debug level, and searches all that it wrote.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { unpack } from '@isomer/archive';
import { listen } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Collector } from '../support/collector.ts';
import { User } from './cli-support.ts';

const user = new User();
const traceId = 'ab'.repeat(16);
const ids = { 'x-fission-request-id': 'order-7', traceparent: `00-${traceId}-${'cd'.repeat(8)}-01` };

/** Every planted secret has this in it, but for those that the platform makes. */
const MARK = 'Planted9';
const made: string[] = [];
const leaksIn = (text: string) =>
  text
    .split('\n')
    .filter((line) => [MARK, btoa(`${MARK}-in-a-secret`), ...made].some((secret) => line.includes(secret)));

let platform: Awaited<ReturnType<User['up']>>;
let collector: Collector;
let refuser: Awaited<ReturnType<typeof listen>>;
const records = () =>
  platform.output.stderr
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));
const logged = (fields: object) => eventually(() => expect(records()).toContainEqual(expect.objectContaining(fields)));

function filesOf(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

beforeAll(async () => {
  collector = await Collector.start();
  refuser = await listen(
    createServer((request, response) => response.writeHead(403).end(request.url)),
    { host: '127.0.0.1', port: 0 },
  );
  const address = `127.0.0.1:${refuser.port}`;
  const variables = {
    ...collector.variables,
    OTEL_TRACES_EXPORTER: 'none',
    OTEL_EXPORTER_OTLP_HEADERS: `x-vendor=${MARK}-otlp`,
    LOG_LEVEL: 'debug',
    ROUTER_ACCESS_LOG: 'true',
    ROUTER_REDIS_URL: `redis://:${MARK}-redis@${address}`,
    BILLING_COUCHDB_URL: `http://admin:${MARK}-couch@${address}/usage`,
    BILLING_ALERT_URL: `http://${address}/hooks/${MARK}-hook`,
    AUTH_PASSWORD: `${MARK}-login`,
  };
  platform = await user.up('', { variables });
  user.write({
    'talk.js': `// ${MARK}-in-code\nmodule.exports = async ({ request }) => (console.log('heard ' + request.query.word), { status: 200 });`,
    'leak.js': "throw new Error('cannot use ' + process.env.WORD);",
    '.env': `WORD=${MARK}-in-a-secret`,
  });
  const [key] = await Promise.all([
    user.ok('apikey create ci'),
    user.ok(`deploy talk.js --env-var COLOUR=${MARK}-variable`),
  ]);
  await Promise.all([
    user.run('deploy leak.js --env-file .env'),
    user.run(`pkg create far --env node --deploy http://me:${MARK}-url@${address}/a.zip?sig=${MARK}-query --insecure`),
    user.ok(
      `mqt create in --function talk --mqtype redis --mqtkind fission --topic in --metadata address=redis://:${MARK}-broker@${address}`,
    ),
  ]);
  const own = (file: string) => readFileSync(join(user.home, file), 'utf8');
  const { consoleUrl, storageUrl } = await user.json('status');
  const code = /#code=(.+)/.exec(consoleUrl)?.[1];
  made.push(
    key.slice(-64),
    own('master-key'),
    own('ingest-token'),
    own('console-key'),
    /token: "?([^"\s]+)/.exec(own('kubeconfig'))[1],
    code,
  );
  expect(made).toEqual(Array(6).fill(expect.stringMatching(/^\S{16,}$/)));
  const headers = { ...ids, 'x-api-key': key, authorization: `Bearer ${MARK}-bearer`, cookie: `a=${MARK}-cookie` };
  for (const url of [
    `${platform.url}/talk?word=one&token=${MARK}-call`,
    `${platform.url}/isomer-callback/${MARK}.callback`,
    `${storageUrl}/v1/archive?id=x`,
  ]) {
    await fetch(url, { headers });
  }
  await fetch(`${platform.url}/talk?word=two`);
});

afterAll(async () => {
  await user.leave();
  await Promise.all([collector[Symbol.asyncDispose](), refuser.close(0)]);
});

test("a request's lines are found by its id and by its trace, in the services' log and in the function's", async () => {
  const own = { requestId: 'order-7', traceId };
  await logged({ ...own, service: 'router', path: '/talk', status: 200 });
  await logged({ ...own, service: 'storage', msg: 'refused a request' });
  const [byRequest, byTrace] = await Promise.all([
    user.ok('fn logs talk --request-id order-7'),
    user.ok(`fn logs talk --trace-id ${traceId.toUpperCase()}`),
  ]);
  expect(byRequest).toBe('heard one');
  expect(byTrace).toMatch(/^\[call \S+\] heard one$/);
});

test('the failures are in the log, and none of the secrets', async () => {
  await logged({ service: 'executor', msg: expect.stringContaining('cannot use [redacted]') });
  await logged({ service: 'router', msg: expect.stringContaining('Redis is away') });
  await logged({ service: 'mq-trigger', trigger: 'default/in' });
  expect(platform.output.stderr.trim().split('\n')).toHaveLength(records().length);
  expect(leaksIn(platform.output.stderr)).toEqual([]);
});

test('a bundle is a private zip of every part, with none of the secrets', async () => {
  const zip = join(user.folder, await user.ok('support dump'));
  expect(zip).toMatch(/fission-dump\/fission-dump_\d+\.zip$/);
  expect(statSync(zip).mode & 0o777).toBe(0o600);
  await unpack(zip, join(user.folder, 'unpacked'));
  const files = filesOf(join(user.folder, 'unpacked'));
  expect(JSON.parse(files['summary.json'])).toMatchObject({ omitted: [], versions: { server: expect.any(String) } });
  expect(files).toMatchObject({
    'check.json': expect.stringContaining('"router"'),
    'instances/default.json': expect.stringContaining('"talk"'),
    'logs/standalone.log': expect.stringContaining('order-7'),
    'metrics/standalone.txt': expect.stringContaining('fission_function_calls_total{'),
    'resources/functions.yaml': expect.stringContaining('COLOUR'),
    'resources/packages.yaml': expect.stringContaining('a.zip?sig=[redacted]'),
    'settings/standalone.json': expect.stringContaining('redis://[redacted]@'),
  });
  made.push(btoa(`// ${MARK}-`));
  expect(leaksIn(Object.values(files).join('\n'))).toEqual([]);
});

test('an interrupted dump leaves nothing', async () => {
  const folder = join(user.folder, 'interrupted');
  platform.child.kill('SIGSTOP');
  try {
    const dumping = user.start('support dump -o interrupted');
    await eventually(() =>
      expect(existsSync(folder) && Object.keys(filesOf(folder)).join()).toContain('standalone.log'),
    );
    dumping.child.kill('SIGINT');
    await dumping.ended;
  } finally {
    platform.child.kill('SIGCONT');
  }
  expect(readdirSync(folder)).toEqual([]);
});

test('the collector has the lines and the metrics by the time that the platform has stopped, and a dump still has its log', async () => {
  platform.child.kill('SIGTERM');
  await platform.ended;
  const sent = (signal: string) =>
    JSON.stringify(
      collector.exports.flatMap((each) => (each.signal === signal ? [each.request] : [])),
      null,
      1,
    );
  expect(sent('logs')).toContain('order-7');
  expect(sent('metrics')).toContain('fission_function_overhead_seconds');
  expect(leaksIn(sent('logs') + sent('metrics'))).toEqual([]);

  const files = filesOf(join(user.folder, await user.ok('support dump --nozip')));
  expect(JSON.parse(files['summary.json']).omitted).toMatchObject([
    { reason: expect.stringContaining('is not running') },
  ]);
  expect(files['logs/standalone.log']).toMatch(/"started".*order-7.*"stopped"/s);
  expect(files).toHaveProperty(['settings/standalone.json']);
});
