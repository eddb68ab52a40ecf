import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { configMaps, httpTriggers, messageQueueTriggers, workflows } from '@isomer/api';
import { createNodeVerifier, deriveKey, keysFromMasters, signRequest } from '@isomer/hmac-auth';
import { createApiKey } from '@isomer/protocol/api-keys';
import { connectorKeys, connectorTokens, signAsConnector } from '@isomer/protocol/connector';
import { STEP_HEADERS } from '@isomer/protocol/workflow-api';
import { listen } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { MASTER, send, startHarness } from './support/harness.ts';

const RUN = { name: 'order-1', uid: 'u1', isRepeat: false };
const SPEC = { startAt: 'done', states: { done: { type: 'Succeed' } } };
const TOKEN = 'a-secret.token_1';
let [h, listener, seen, answer, names] = [undefined, undefined, [], undefined, 0];

/** It checks the signatures of starts, as the real one does. */
function workflowService() {
  const verify = createNodeVerifier({ keys: keysFromMasters({ current: MASTER }, 'workflow') });
  return createServer(async (request, response) => {
    const verified = request.url.startsWith('/v1/') ? await verify(request) : undefined;
    if (verified?.ok === false) return void response.writeHead(401).end();
    const body = String(await buffer(verified?.body.stream() ?? request));
    await verified?.body.dispose();
    seen.push({ url: request.url, headers: request.headers, body });
    const [status, reply] = answer;
    if (status) response.writeHead(status).end(JSON.stringify(reply));
    else response.destroy();
  });
}

const addWorkflow = (name, namespace = 'default', annotations = {}) =>
  h.client.create(workflows, { metadata: { name, namespace, annotations }, spec: SPEC });

function addRoute(relativeurl, { workflow = 'order', namespace = 'default', reason, on = h, ...spec } = {}) {
  const functionref = { type: 'workflow', name: workflow };
  const route = { name: `start-${++names}`, relativeurl, methods: ['POST'], functionref, ...spec };
  return on.addTrigger({ metadata: { namespace } }, route, reason);
}

const post = (path, headers = {}, body = '{"id":7}', url = h.url) => send(url, path, { method: 'POST', headers, body });

function fromService(uri, headers = {}, body = 'm') {
  const signature = signRequest(deriveKey(MASTER, 'router-internal'), { method: 'POST', uri, body });
  return post(uri, { ...signature, ...headers }, body, h.internalUrl);
}

beforeAll(async () => {
  listener = await listen(workflowService(), { host: '127.0.0.1', port: 0 });
  h = await startHarness({ WORKFLOW_URL: listener.url, FISSION_TENANCY_MODE: 'cluster' });
  await addWorkflow('order');
  await addRoute('/orders', { name: 'orders' });
});
beforeEach(() => {
  [seen, answer] = [[], [202, RUN]];
});
afterAll(() => Promise.all([h.close(), listener.close(0)]));

test("a route starts a run with the body, and passes on none of the caller's claims", async () => {
  const reply = await post('/orders?x=1', { 'x-isomer-trigger': 'timer/job', authorization: 'mine' });
  expect([reply.status, reply.json()]).toEqual([202, RUN]);
  expect(seen).toMatchObject([{ url: '/v1/workflows/default/order/runs', body: '{"id":7}' }]);
  expect(seen[0].headers['x-isomer-trigger']).toBe('http/orders');
  expect(Object.keys(seen[0].headers).filter((name) => /authorization|idempotency/.test(name))).toEqual([]);
});

test('a route follows its workflow, and never a function of that name', async () => {
  await h.addFunction({ name: 'twin' });
  const route = await addRoute('/twin', { workflow: 'twin', reason: 'WorkflowNotFound' });
  const { metadata } = await addWorkflow('twin');
  await h.verdictOn(route, 'RouteAdmitted');
  await h.client.delete(workflows, metadata);
  await h.verdictOn(route, 'WorkflowNotFound');
  expect((await post('/twin')).status).toBe(404);
});

test('a key is repeated only within its trigger', async () => {
  await addRoute('/again');
  const headers = { 'idempotency-key': 'k' };
  for (const path of ['/orders', '/orders', '/again']) await post(path, headers);
  for (const trigger of ['timer/orders', 'queue/orders', 'queue/other'])
    await fromService('/isomer-workflow/default/order', { ...headers, 'x-isomer-trigger': trigger });
  const [first, ...others] = seen.map((call) => call.headers['idempotency-key']);
  expect(others[0]).toBe(first);
  expect(new Set(others).size).toBe(5);
});

test.each([
  [[404, { code: 'WORKFLOW_NOT_FOUND', message: 'detail' }], 404, 'workflow_not_found'],
  [[409, { code: 'WORKFLOW_INVALID', message: 'detail' }], 409, 'workflow_invalid'],
  [[413, { code: 'INPUT_TOO_LARGE', message: 'at most 1' }], 413, 'input_too_large'],
  [[429, { code: 'TOO_MANY_RUNS', message: 'detail' }], 429, 'too_many_runs'],
  [[400, 'from some proxy'], 503, 'workflows_unavailable'],
  [[500, { code: 'INTERNAL', message: 'detail' }], 503, 'workflows_unavailable'],
  [[], 503, 'workflows_unavailable'],
])("the service's %j is %i %s", async (given, status, reason) => {
  answer = given;
  const [outside, inside] = [await post('/orders'), await fromService('/isomer-workflow/default/order')];
  for (const reply of [outside, inside]) expect([reply.status, reply.json().reason]).toEqual([status, reason]);
  expect(outside.text).not.toContain('detail');
  expect(inside.text.includes('detail')).toBe([404, 409, 429].includes(status));
});

test('a body that is too large or compressed goes no further', async () => {
  const large = Buffer.alloc(2 ** 20 + 1);
  for (const path of ['/orders', `/isomer-callback/${TOKEN}`]) {
    expect((await post(path, {}, large)).status).toBe(413);
    expect((await post(path, { 'transfer-encoding': 'chunked' }, large)).status).toBe(413);
    expect((await post(path, { 'content-encoding': 'gzip' })).status).toBe(415);
  }
  expect((await fromService('/isomer-workflow/default/order', {}, large)).status).toBe(413);
  expect(seen).toEqual([]);
  await fromService('/isomer-workflow/default/order', {}, large.subarray(1));
  expect(seen[0].body).toHaveLength(2 ** 20);
});

test('hosts, conflicts and CORS hold, and no OPTIONS starts a run', async () => {
  await addRoute('/orders', { reason: 'RouteConflict' });
  await addRoute('/web', { host: 'shop.test', corsConfig: { allowOrigins: ['https://a.test'] } });
  const headers = { host: 'shop.test', origin: 'https://a.test' };
  const options = (more) => send(h.url, '/web', { method: 'OPTIONS', headers: { ...headers, ...more } });
  expect((await options({ 'access-control-request-method': 'POST' })).status).toBe(204);
  expect((await options()).status).toBe(405);
  expect((await post('/web')).status).toBe(404);
  expect(seen).toEqual([]);
  expect(await post('/web', headers)).toMatchObject({
    status: 202,
    headers: { 'access-control-allow-origin': 'https://a.test' },
  });
});

test('the route or the workflow can ask for an API key', async () => {
  const annotations = { 'isomer.dev/require-api-key': 'true' };
  await addWorkflow('guarded', 'default', annotations);
  await addRoute('/guarded', { workflow: 'guarded' });
  const { metadata } = await addRoute('/keyed');
  await h.client.patch(httpTriggers, metadata, { metadata: { annotations } });
  const { key, configMap } = createApiKey({ namespace: 'default', name: 'web' });
  await h.client.create(configMaps, configMap);
  for (const path of ['/guarded', '/keyed']) {
    await eventually(async () => expect((await post(path)).status).toBe(401));
    await eventually(async () => expect((await post(path, { 'x-api-key': key })).status).toBe(202));
  }
});

test("a tenant's rate quota and suspension hold on every listener, and the callbacks' path is not its to take", async () => {
  await h.setTenant('shop', { quotas: { callsPerMinute: 1 } });
  await addWorkflow('order', 'shop');
  await addRoute('/shop/orders', { namespace: 'shop' });
  await addRoute('/isomer-callback/{token}', { namespace: 'shop', reason: 'PathNotAllowed' });
  const reasons = async () =>
    [await post('/shop/orders'), await fromService('/isomer-workflow/shop/order')].map((reply) => reply.json().reason);
  expect((await post('/shop/orders')).status).toBe(202);
  expect(await reasons()).toEqual(['quota_exceeded', 'quota_exceeded']);
  await h.setTenant('shop', { suspended: true });
  await eventually(async () => expect(await reasons()).toEqual(['tenant_suspended', 'tenant_suspended']));
  expect(seen).toHaveLength(1);
});

test("a connector's key opens its own namespace, and its token one workflow", async () => {
  const spec = { mqtkind: 'keda', messageQueueType: 'redis', topic: 'jobs' };
  const { metadata } = await h.client.create(messageQueueTriggers, {
    metadata: { namespace: 'default', name: 'jobs' },
    spec,
  });
  const credentials = [{ current: MASTER }, { triggerUid: metadata.uid, keyGeneration: 0 }];
  const signed = (uri) => {
    const signature = signAsConnector(connectorKeys(...credentials)[0], metadata.uid, {
      method: 'POST',
      uri,
      body: 'm',
    });
    return post(uri, { ...signature, 'x-isomer-trigger': 'http/orders' }, 'm', h.functionsUrl);
  };
  const withToken = (given, asked) =>
    post(`/connector/${connectorTokens(...credentials, given)[0]}/${asked}`, {}, 'm', h.functionsUrl);
  await eventually(async () => expect((await signed('/isomer-workflow/shop/order')).status).toBe(404));
  expect((await withToken('order', '_workflow:order')).status).toBe(401);
  for (const url of [h.internalUrl, h.functionsUrl])
    expect((await post('/isomer-workflow/default/order', {}, 'm', url)).status).toBe(401);
  expect((await post('/isomer-workflow/default/order')).status).toBe(404);
  expect(seen).toEqual([]);
  await signed('/isomer-workflow/default/order');
  await withToken('_workflow:order', '_workflow:order');
  expect(seen.map(({ headers }) => headers['x-isomer-trigger'])).toEqual(['queue/jobs', 'queue/jobs']);
});

test('with the login on, a route needs it and a callback does not; its token is in no metric', async () => {
  const router = await h.startRouter({
    AUTHENTICATION_ENABLED: 'true',
    AUTH_PASSWORD: 'p',
    JWT_SIGNING_KEY: 'k'.repeat(32),
  });
  expect((await post('/orders', {}, '', router.url)).status).toBe(401);
  expect((await router.call(`/isomer-callback/${TOKEN}`)).status).toBe(405);
  answer = [204];
  expect((await post(`/isomer-callback/${TOKEN}`, {}, '1', router.url)).status).toBe(204);
  answer = [410, { code: 'NOT_WAITING' }];
  const late = await post(`/isomer-callback/${TOKEN}/fail`, {}, '{}', router.url);
  expect([late.status, late.json()]).toEqual(answer);
  expect(seen).toMatchObject([
    { url: `/isomer-callback/${TOKEN}`, body: '1' },
    { url: `/isomer-callback/${TOKEN}/fail`, body: '{}' },
  ]);
  const metrics = await router.metrics();
  expect(metrics).toContain('"/isomer-callback/*"');
  expect(metrics).not.toContain(TOKEN);
});

test("no path under the callbacks' prefix reaches another of the service", async () => {
  const piece = fc.constantFrom('..', '.', '%2e%2e', '%2f', '/', '/', '\\', 'v1', 'fail', '?', '#');
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 5 }), async (pieces) => {
    await post(`/isomer-callback/${pieces.join('')}`);
  });
  await fc.assert(property, { numRuns: 80, examples: [[['../v1']], [['..']], [['v1']]] });
  expect(seen.length).toBeGreaterThan(0);
  for (const { url } of seen) expect(url).toMatch(/^\/isomer-callback\/\w[\w.]*(\/fail)?$/);
});

test("a step's headers reach its function from a signed caller, and from no outsider", async () => {
  await h.serve({ relativeurl: '/step' }, undefined, { name: 'step' });
  const headers = Object.fromEntries(Object.values(STEP_HEADERS).map((name) => [name, 'given']));
  expect((await fromService('/fission-function/step', headers)).json().headers).toMatchObject(headers);
  const outsiders = (await post('/step', headers)).json().headers;
  expect(Object.keys(headers).filter((name) => name in outsiders)).toEqual(['idempotency-key']);
});

test('without WORKFLOW_URL, conditions and answers say so', async () => {
  await using bare = await startHarness();
  const route = await addRoute('/orders', { on: bare, reason: 'WorkflowsDisabled' });
  expect((await bare.verdictOn(route, 'WorkflowsDisabled')).message).toContain('WORKFLOW_URL');
  const reply = await post(`/isomer-callback/${TOKEN}`, {}, '', bare.url);
  expect([reply.status, reply.json().reason]).toEqual([501, 'workflows_disabled']);
});
