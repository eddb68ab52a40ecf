import { randomBytes } from 'node:crypto';
import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { httpTriggers, messageQueueTriggers, timeTriggers, workflowRuns } from '@isomer/api';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Collector, outline } from '../support/collector.ts';
import { connectAgent } from '../support/mcp.ts';
import { eventually } from '../support/patience.ts';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction, addWorkflow, routeAdmitted } from '../support/resources.ts';
import { User } from './cli-support.ts';

const CALLER = 'c0ffee00c0ffee00';
const ECHO =
  'module.exports = async ({ request }) => ({ status: 200, body: { headers: request.headers, env: process.env } })';
const FAIL = 'module.exports = async () => ({ status: 500, body: "no" })';
const RELAY = `module.exports = async ({ invoke }) => {
  await invoke('echo');
  await invoke('job', { async: true });
  return { status: 200 };
}`;

const user = new User();
const ref = (name) => ({ name, namespace: 'default' });
const named = (name) => ({ type: 'name', name });
let collector: Collector;
let platform: Platform;

const start = (more = {}) =>
  Platform.start({
    home: user.home,
    variables: {
      ...collector.variables,
      OTEL_METRICS_EXPORTER: 'none',
      OTEL_LOGS_EXPORTER: 'none',
      OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20collector-secret',
      OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=test',
      ...more,
    },
  });

beforeAll(async () => {
  collector = await Collector.start();
  platform = await start();
  const { client } = platform;
  await addEnvironment(client, 'node', { poolsize: 1 });
  const invocation = { onSuccess: { topic: { messageQueueType: 'statestore', topic: 'done' } } };
  await Promise.all([
    addFunction(client, 'echo', ECHO, { requestsPerPod: 20, tool: { description: 'Echoes' } }),
    addFunction(client, 'fail', FAIL),
    addFunction(client, 'relay', RELAY, { invocation: { onSuccess: { function: named('job') } } }),
    addFunction(client, 'job', ECHO, { requestsPerPod: 20, invocation }),
  ]);
}, 60_000);

afterAll(async () => {
  await platform?.[Symbol.asyncDispose]();
  await collector[Symbol.asyncDispose]();
  await user.leave();
});

function newTrace(flags = '01') {
  const id = randomBytes(16).toString('hex');
  return { id, headers: { traceparent: `00-${id}-${CALLER}-${flags}` } };
}

const spansOf = (traceId) => collector.spans.filter((span) => span.traceId === traceId);
const spanOf = (traceId, name) => spansOf(traceId).find((span) => span.name === name);
/** Without what depends on whether an instance was warm. */
const shapeOf = (traceId) => outline(collector.spans, traceId).filter((line) => !/queue wait|executor:/.test(line));
const becomes = (traceId, lines) =>
  eventually(() => expect(shapeOf(traceId).join('\n')).toBe(lines.trim().replace(/^ {4}/gm, '')));

test('one trace has the router, the wait, the cold start and the function, which gets no credential', async () => {
  const { id, headers } = newTrace();
  const sent = { ...headers, tracestate: 'vendor=1', authorization: 'Bearer header-secret' };
  const seen = await (await fetch(`${platform.url}/echo/path-secret?token=query-secret`, { headers: sent })).json();
  await eventually(() =>
    expect(outline(collector.spans, id)).toEqual([
      'router: GET /echo',
      '  router: queue wait',
      '    executor: cold start',
      '      executor: fetch code',
      '      executor: get instance',
      '      executor: load code',
      '  router: function echo',
    ]),
  );
  const [root, wait, cold, fn] = ['GET /echo', 'queue wait', 'cold start', 'function echo'].map((name) =>
    spanOf(id, name),
  );
  expect(root).toMatchObject({
    kind: 'server',
    parentId: CALLER,
    tracestate: 'vendor=1',
    resource: { 'service.name': 'isomer-router', 'deployment.environment.name': 'test' },
    attributes: {
      'faas.name': 'echo',
      'faas.coldstart': true,
      'faas.invocation_id': seen.headers['x-isomer-call-id'],
      'http.response.status_code': 200,
    },
  });
  const times = [root.startMs, wait.startMs, cold.startMs, cold.endMs, wait.endMs, fn.startMs, fn.endMs, root.endMs];
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(seen.headers).toMatchObject({ traceparent: `00-${id}-${fn.spanId}-01`, tracestate: 'vendor=1' });
  expect(collector.exports[0].headers.authorization).toBe('Bearer collector-secret');
  expect(JSON.stringify(seen)).not.toMatch(/collector-secret|OTEL_/);
  expect(JSON.stringify(collector.spans)).not.toContain('-secret');

  const warm = newTrace();
  await fetch(`${platform.url}/echo`, warm);
  await eventually(() =>
    expect(outline(collector.spans, warm.id)).toEqual(['router: GET /echo', '  router: function echo']),
  );
});

test('a malformed traceparent begins a new trace, and outside the sample only a failure is sent', async () => {
  const seen = await (
    await fetch(`${platform.url}/echo`, { headers: { traceparent: '00-nonsense', tracestate: 'a=1' } })
  ).json();
  expect(seen.headers.traceparent).toMatch(/^00-\w{32}-\w{16}-01$/);
  expect(seen.headers.tracestate).toBeUndefined();

  const [fine, failed] = [newTrace('00'), newTrace('00')];
  expect((await (await fetch(`${platform.url}/echo`, fine)).json()).headers.traceparent).toMatch(`00-${fine.id}-`);
  await fetch(`${platform.url}/fail`, failed);
  await becomes(failed.id, 'router: GET /fail !');
  expect(spansOf(fine.id)).toEqual([]);
});

test("code that cannot load fails its cold start, and the error's body names the trace", async () => {
  await addFunction(platform.client, 'broken', 'throw new Error("load-secret")');
  const { traceId } = await (await fetch(`${platform.url}/broken`)).json();
  await eventually(() => expect(spanOf(traceId, 'GET /broken').attributes['error.type']).toBe('specialization_failed'));
  expect(spanOf(traceId, 'cold start')).toMatchObject({ hasFailed: true, attributes: { 'error.type': 'LoadFailed' } });
  expect(JSON.stringify(collector.spans)).not.toContain('-secret');
});

test("a trace goes on through a function's calls, asynchronous calls, a topic, and a trigger's response and error topics", async () => {
  const subscribe = (topic, fn, more) =>
    platform.client.create(messageQueueTriggers, {
      metadata: ref(topic),
      spec: { messageQueueType: 'statestore', mqtkind: 'fission', topic, functionref: named(fn), ...more },
    });
  await subscribe('failed', 'echo');
  await subscribe('replies', 'fail', { errorTopic: 'failed' });
  await subscribe('done', 'echo', { respTopic: 'replies' });
  await eventually(async () => {
    for (const name of ['failed', 'replies', 'done'])
      expect((await platform.client.get(messageQueueTriggers, ref(name))).status.conditions).toContainEqual(
        expect.objectContaining({ type: 'Ready', status: 'True' }),
      );
  });
  const { id, headers } = newTrace();
  await fetch(`${platform.url}/relay`, { headers });
  await becomes(
    id,
    `
    router: GET /relay
      router: function relay
        router: GET echo
          router: function echo
        router: GET job
          router: deliver job
            router: function job
            mq-trigger: publish done
              mq-trigger: process done
                router: POST echo
                  router: function echo
                mq-trigger: publish replies
                  mq-trigger: process replies !
                    router: POST fail !
                      router: function fail !
                    mq-trigger: publish failed
                      mq-trigger: process failed
                        router: POST echo
                          router: function echo`,
  );

  const chained = newTrace();
  await fetch(`${platform.url}/relay`, { headers: { ...chained.headers, 'x-fission-invoke-mode': 'async' } });
  await eventually(() =>
    expect(shapeOf(chained.id).filter((line) => /^ {0,4}\S/.test(line))).toEqual([
      'router: GET /relay',
      '  router: deliver relay',
      '    router: function relay',
      '    router: deliver job',
    ]),
  );
});

test('a tick begins a trace', async () => {
  await platform.client.create(timeTriggers, {
    metadata: ref('beat'),
    spec: { cron: '@every 1s', functionref: named('echo') },
  });
  const traceId = await eventually(() => collector.spans.find(({ name }) => name === 'timer beat').traceId);
  await platform.client.delete(timeTriggers, ref('beat'));
  await becomes(
    traceId,
    `
    event-trigger: timer beat
      router: POST echo
        router: function echo`,
  );
});

test("an MCP call joins the trace in its _meta, an OpenWhisk invocation that of its headers, and a feed's that of its tick", async () => {
  const agent = await connectAgent(platform.record.mcpUrl, (await user.ok('apikey create agent --mcp')).trim());
  const tool = newTrace();
  await agent.callTool({ name: 'default-echo', arguments: {}, _meta: tool.headers });
  await agent.close();
  await becomes(
    tool.id,
    `
    mcp: tools/call default-echo
      router: POST echo
        router: function echo`,
  );

  const { APIHOST, AUTH } = parseEnv(await readFile(join(user.home, 'wskprops'), 'utf8'));
  const whisk = (method, path, headers, body = {}) =>
    fetch(`${APIHOST}/api/v1/${path}`, {
      method,
      headers: { ...headers, authorization: `Basic ${btoa(AUTH)}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  const exec = { kind: 'nodejs:default', code: 'function main() { return {}; }' };
  await whisk('PUT', 'namespaces/_/actions/hello', {}, { exec, annotations: [{ key: 'web-export', value: true }] });
  await whisk('PUT', 'namespaces/_/triggers/ring', {});
  await whisk('PUT', 'namespaces/_/rules/greet', {}, { trigger: '/_/ring', action: '/_/hello' });
  const fn = 'ow-hello-2cf24dba5fb0a30e26e8';
  const ways = {
    invoke: 'namespaces/_/actions/hello',
    fire: 'namespaces/_/triggers/ring',
    'web request': 'web/default/default/hello.json/path-secret',
  };
  for (const [name, path] of Object.entries(ways)) {
    const { id, headers } = newTrace();
    expect((await whisk('POST', path, headers)).ok).toBe(true);
    await becomes(
      id,
      `
    openwhisk: ${name}
      openwhisk: action hello
        router: POST ${fn}
          router: function ${fn}`,
    );
  }

  const alarms = 'namespaces/whisk.system/actions/alarms/alarm?blocking=true';
  const feed = (lifecycleEvent) =>
    whisk('POST', alarms, {}, { lifecycleEvent, triggerName: 'ring', cron: '* * * * * *' });
  expect((await feed('CREATE')).ok).toBe(true);
  const tick = await eventually(() => collector.spans.find(({ name }) => name.startsWith('timer owf-')).traceId);
  await eventually(() => expect(shapeOf(tick)).toContain('      openwhisk: action hello'));
  await feed('DELETE');
  expect(JSON.stringify(collector.spans)).not.toContain('-secret');
});

test("a run's steps stay in its trace across a restart, and a stop sends the last spans", async () => {
  const states = {
    ask: { type: 'Task', function: { name: 'asker' }, callback: { timeout: '1h' }, next: 'finish' },
    finish: { type: 'Task', function: { name: 'echo' }, end: true },
  };
  const asker =
    'module.exports = async ({ request }) => { console.log(request.headers["x-isomer-callback-path"]); return { status: 200 } }';
  await addFunction(platform.client, 'asker', asker);
  await addWorkflow(platform.client, 'order', { startAt: 'ask', states });
  const route = { relativeurl: '/orders', methods: ['POST'], functionref: { type: 'workflow', name: 'order' } };
  await platform.client.create(httpTriggers, { metadata: ref('orders'), spec: route });
  await routeAdmitted(platform.client, 'orders');
  const { id, headers } = newTrace();
  const { name } = await (await fetch(`${platform.url}/orders`, { method: 'POST', headers })).json();
  const callback = await eventually(
    async () => (await platform.logsOf('asker')).find(({ text }) => text.startsWith('/')).text,
  );
  await eventually(() => expect(spanOf(id, 'step ask')).toBeDefined());

  await platform[Symbol.asyncDispose]();
  platform = await start({ OTEL_BSP_SCHEDULE_DELAY: '3600000' });
  await eventually(async () =>
    expect((await fetch(platform.url + callback, { method: 'POST', body: '{}' })).status).toBe(204),
  );
  await eventually(async () =>
    expect((await platform.client.get(workflowRuns, ref(name))).status.phase).toBe('Succeeded'),
  );
  expect(spanOf(id, 'step finish')).toBeUndefined();
  expect(await platform.signal('SIGTERM')).toBe(0);

  expect(shapeOf(id)).toEqual([
    'router: POST workflow order',
    '  workflow: start order',
    '    workflow: run order',
    '    workflow: step ask',
    '      router: POST asker',
    '        router: function asker',
    '    workflow: step finish',
    '      router: POST echo',
    '        router: function echo',
  ]);
  expect(JSON.stringify(collector.spans)).not.toContain(callback.slice(-20));
}, 60_000);

test('only OTEL_* variables load the SDK; without them a traceparent passes as it is, and a dead collector fails no call', async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'isomer-modules-'));
  await using grpc = await Collector.start('grpc');
  const MODULE_LIST = join(folder.path, 'list');
  const listing = {
    MODULE_LIST,
    NODE_OPTIONS: `--require=${join(import.meta.dirname, '../support/list-telemetry-modules.cjs')}`,
  };
  const loaded = async () => [...new Set((await readFile(MODULE_LIST, 'utf8')).match(/.+/g))];
  const { id, headers } = newTrace();

  await platform[Symbol.asyncDispose]();
  platform = await Platform.start({ home: user.home, variables: listing });
  expect((await (await fetch(`${platform.url}/echo`, { headers })).json()).headers).toMatchObject(headers);
  // prom-client requires the API, which is inert, for its exemplars.
  expect(await loaded()).toEqual(['@opentelemetry/api']);

  await platform[Symbol.asyncDispose]();
  platform = await start({ ...listing, ...grpc.variables, OTEL_EXPORTER_OTLP_TIMEOUT: '1000' });
  await fetch(`${platform.url}/echo`, { headers });
  await eventually(() => expect(outline(grpc.spans, id)).toContain('  router: function echo'));
  expect(await loaded()).toEqual(expect.arrayContaining(['@opentelemetry/sdk-trace', '@grpc/grpc-js']));

  grpc.answer = 'hang';
  const statuses = new Set();
  await eventually(async () => {
    statuses.add((await fetch(`${platform.url}/echo`)).status);
    expect(await platform.metrics()).toMatch(/^fission_error_span_export_drops_total [1-9]/m);
  });
  expect([...statuses]).toEqual([200]);
}, 60_000);
