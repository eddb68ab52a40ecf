import { join } from 'node:path';
import { functions, hasTenantCondition, namespaces, packages, tenants } from '@isomer/api';
import { connect } from '@isomer/controller';
import { findCondition } from '@isomer/k8s-conditions';
import { MAX_CALL_DEPTH } from '@isomer/protocol/function-calls';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { addEnvironment, addFunction, literal, prefixOf, readiness } from '../support/resources.ts';
import { scenario, useStage } from '../support/stage.ts';
import { call } from '../support/traffic.ts';

let elsewhere;
// Before the stage's own hook, which takes the platform away.
afterAll(async () => {
  await elsewhere?.delete(namespaces, { name: elsewhere.defaultNamespace });
  await elsewhere?.close();
});

const t = useStage('composition');

/** Does what its `?do=` names, with the arguments in its body. Every function here has this code. */
const CODE = `
const { readFileSync, statSync } = require('node:fs');
const actions = {
  state: ({ state }, method, ...args) => state[method](...args),
  add: ({ state }, key) => state.update(key, (n = 0) => n + 1),
  invoke: async ({ invoke }, name, options) => {
    const reply = await invoke(name, options);
    return options?.async ? reply : reply.json();
  },
  status: async ({ invocationStatus }, id) => {
    const found = await invocationStatus(id);
    return found && { ...found, response: await found.response?.json() };
  },
  echo: ({ request: { method, path, query, headers, body } }) => ({ method, path, query, headers, body }),
  recurse: async ({ invoke, request }, name) => {
    const reply = await invoke(name, { query: { do: 'recurse' }, body: [name] }).catch((error) => error);
    return reply.code ? [reply.code, request.get('x-isomer-call-depth')] : (await reply.json()).value;
  },
  async asInFission(_, key, claims) {
    const path = process.env.FISSION_STATE_TOKEN_PATH;
    const file = JSON.parse(readFileSync(path, 'utf8'));
    const { namespace, keyspace, token } = { ...file, ...claims };
    const reply = await fetch(process.env.FISSION_STATE_URL + '/v1/state/' + key, {
      headers: { Authorization: 'Bearer ' + token, 'X-Fission-State-Namespace': namespace, 'X-Fission-State-Keyspace': keyspace },
    });
    return { file, mode: statSync(path).mode & 0o777, status: reply.status, text: await reply.text() };
  },
};
module.exports = async (context) => {
  const { query, body } = context.request;
  try {
    return { status: 200, body: { value: await actions[query.do](context, ...(Array.isArray(body) ? body : [])) } };
  } catch ({ code, message }) {
    return { status: 200, body: { code, message } };
  }
};`;

async function ask(url, action, ...args) {
  const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(args) };
  const { status, text, callId } = await call(`${url}?do=${action}`, init);
  expect({ status, text }).toMatchObject({ status: 200 });
  return { ...JSON.parse(text), callId };
}

// Four functions serve every scenario, since a pod is slow to start. All but `hidden` name the same keyspace.
const state = { keyspace: 'shared', maxValueBytes: 1024 };
const first = (...args) => ask(deployed.first.nextUrl(), ...args);
const second = (...args) => ask(deployed.second.nextUrl(), ...args);
const foreign = (...args) => ask(t.target.routers[0] + prefixOf(elsewhere, 'foreign'), ...args);
/** It has no route, so `first` asks it. */
async function hidden(action, ...args) {
  const { value, ...failure } = await first('invoke', 'hidden', { query: { do: action }, body: args });
  return value ?? failure;
}
const deployed = {};

beforeAll(async () => {
  const { KUBECONFIG, ISOMER_HOME } = t.target.cliVariables;
  const name = `${t.namespace}-other`;
  elsewhere = await connect({ kubeconfig: KUBECONFIG ?? join(ISOMER_HOME, 'kubeconfig'), namespace: name });
  const { uid } = (await elsewhere.create(namespaces, { metadata: { name } })).metadata;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Namespace', name, uid }];
  await elsewhere.create(tenants, { metadata: { name, ownerReferences }, spec: { namespace: name, trusted: true } });
  await eventually(async () => expect(hasTenantCondition(await elsewhere.get(tenants, { name }), 'Ready')).toBe(true));
  await addEnvironment(elsewhere, 'node', { runtime: { image: t.target.image }, poolsize: 1 });
  const environment = t.ref('node');
  await t.client.create(packages, { metadata: t.ref('hidden'), spec: { environment, deployment: literal(CODE) } });
  await t.client.create(functions, {
    metadata: { ...t.ref('hidden'), annotations: { 'isomer.dev/private': 'true' } },
    spec: { environment, package: { packageref: t.ref('hidden') }, InvokeStrategy: {}, state: {}, requestsPerPod: 50 },
  });
  [deployed.first, deployed.second] = await Promise.all([
    t.deploy('first', CODE, { state, requestsPerPod: 50 }),
    t.deploy('second', CODE, { state, requestsPerPod: 50 }),
    addFunction(elsewhere, 'foreign', CODE, { state, requestsPerPod: 50 }),
    readiness(t.client, 'hidden'),
  ]);
  // The state service and the routers each have their own watch of Functions.
  await Promise.all(
    [first, second, foreign, hidden].map((fn) =>
      eventually(async () => expect((await fn('state', 'list')).code).toBeUndefined()),
    ),
  );
});

scenario('two functions that add to one counter at once lose no count', async () => {
  const replies = await Promise.all(Array.from({ length: 60 }, (_, n) => (n % 2 ? first : second)('add', 'count')));
  expect(replies.map(({ value }) => value).sort((a, b) => a - b)).toEqual(replies.map((_, n) => n + 1));
  expect((await first('state', 'getWithVersion', 'count')).value).toEqual({ value: 60, version: 60 });
});

scenario('keys are listed, expire, and are held to their version and their quota', async () => {
  const keys = ['list/a b?', 'list/é%2F', 'list/ü/../x'];
  for (const key of keys) expect((await first('state', 'set', key, { key })).value).toEqual({ version: 1 });
  const { value: page } = await second('state', 'list', { prefix: 'list/', limit: 2 });
  const { value: last } = await second('state', 'list', { prefix: 'list/', cursor: page.cursor });
  expect([page.keys, last]).toEqual([keys.slice(0, 2), { keys: keys.slice(2) }]);

  expect((await first('state', 'delete', keys[0], { ifVersion: 2 })).code).toBe('STATE_CONFLICT');
  expect((await first('state', 'set', 'large', 'x'.repeat(1024))).code).toBe('STATE_VALUE_TOO_LARGE');
  await first('state', 'set', keys[0], 'brief', { ttl: 0.05 });
  await eventually(async () =>
    expect((await first('state', 'list', { prefix: 'list/' })).value.keys).toEqual(keys.slice(1)),
  );
});

scenario('another keyspace, and the same one in another namespace, are apart', async () => {
  await Promise.all(Object.entries({ first, foreign, hidden }).map(([name, fn]) => fn('state', 'set', 'owner', name)));
  const seen = await Promise.all([second, foreign, hidden].map((fn) => fn('state', 'get', 'owner')));
  expect(seen.map(({ value }) => value)).toEqual(['first', 'foreign', 'hidden']);
  const { status } = await t.client.get(functions, t.ref('hidden'));
  expect(findCondition(status.conditions, 'StateAvailable')).toMatchObject({ status: 'True', reason: 'Granted' });
});

scenario("a function written for Fission finds its token file, which opens no other's keys", async () => {
  await first('state', 'set', 'plain', 'as it is', { as: 'text' });
  expect((await second('asInFission', 'plain')).value).toEqual({
    file: { namespace: t.namespace, keyspace: 'shared', token: expect.stringMatching(/^[0-9a-f]{64}$/) },
    mode: 0o444,
    status: 200,
    text: 'as it is',
  });
  for (const claims of [{ keyspace: 'hidden' }, { namespace: elsewhere.defaultNamespace }]) {
    expect((await second('asInFission', 'plain', claims)).value.status).toBe(403);
  }
});

const ECHO = { method: 'PUT', path: '/a b', query: { do: 'echo' }, headers: { 'x-mine': '1' }, body: { n: 1 } };
const echoOf = (parentId) => ({
  ...ECHO,
  path: '/a%20b',
  headers: {
    'x-mine': '1',
    'x-isomer-caller': 'first',
    'x-isomer-parent-call-id': parentId,
    'x-isomer-call-depth': '1',
  },
});

scenario('a private function is called, and told by whom', async () => {
  const { value: reply, callId } = await first('invoke', 'hidden', ECHO);
  expect(reply.value).toMatchObject(echoOf(callId));
  expect(reply.value.headers).not.toHaveProperty('x-isomer-function-token');
});

scenario('a private function is called asynchronously, and only its namespace reads the result', async () => {
  const { value, callId } = await first('invoke', 'hidden', { ...ECHO, async: true });
  await eventually(async () => {
    const { value: found } = await second('status', value.invocationId);
    expect(found).toMatchObject({
      function: 'hidden',
      status: 'succeeded',
      attempts: 1,
      response: { value: echoOf(callId) },
    });
  });
  expect(await foreign('status', value.invocationId)).toEqual({ callId: expect.any(String) });
});

scenario("another namespace's function cannot be called", async () => {
  for (const options of [{}, { async: true }]) {
    expect((await foreign('invoke', 'hidden', options)).code).toBe('FUNCTION_NOT_FOUND');
  }
});

scenario('a function that calls itself without end is stopped at the limit', async () => {
  expect((await first('recurse', 'hidden')).value).toEqual(['CALL_TOO_DEEP', String(MAX_CALL_DEPTH)]);
});
