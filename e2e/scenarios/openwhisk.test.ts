// OpenWhisk's own JavaScript client against the platform.
import { configMaps, functions } from '@isomer/api';
import { afterAll, beforeAll, expect } from '@jest/globals';
import openwhisk from 'openwhisk';
import { eventually } from '../support/patience.ts';
import { addRoute } from '../support/resources.ts';
import { scenario, useStage } from '../support/stage.ts';
import { ON_CLUSTER } from '../support/target.ts';

const NAME = 'ada@example.com';
const keys = [];
let [undo, apihost, wsk] = [];

async function clientWithNewKey(...flags) {
  const [api_key] = /[\da-f-]{36}:\w{64}/.exec(await t.cli('openwhisk', 'key', 'create', ...flags));
  keys.push(api_key);
  const client = openwhisk({ apihost, api_key });
  await eventually(() => client.namespaces.list());
  return client;
}

// The chart's default is without the service. Hooks that end things run in the order in which they are defined.
beforeAll(async () => {
  if (!ON_CLUSTER) return;
  const { serviceUrl, upgrade } = await import('../cluster/support/index.ts');
  undo = await upgrade({ openwhisk: { enabled: true, preStopSleep: 0 } });
  apihost = await serviceUrl('openwhisk');
}, 300_000);
afterAll(() => Promise.all(keys.map((key) => t.cli('openwhisk', 'key', 'revoke', key))));
const t = useStage('openwhisk', { poolsize: 2 });
afterAll(async () => undo?.(), 300_000);

const call = (name, params = {}) => wsk.actions.invoke({ name, params, blocking: true, result: true });
const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value }));

beforeAll(async () => {
  apihost ??= (await t.client.get(configMaps, { namespace: 'fission', name: 'isomer-endpoints' })).data.openwhiskUrl;
  wsk = await clientWithNewKey('--openwhisk-namespace', NAME);
  await wsk.packages.create({ name: 'My Shop', package: { parameters: pairs({ greeting: 'Hello' }) } });
  const action = `function main({ greeting, who }) {
    console.log('greeting', who);
    return who ? { text: greeting + ', ' + who } : { error: 'Whom?' };
  }`;
  await wsk.actions.create({ name: 'My Shop/Greet', action });
});

scenario("a Node action gets its package's parameters, and leaves activations", async () => {
  const { activationId, response } = await wsk.actions.invoke({
    name: 'My Shop/Greet',
    params: { who: 'Ada' },
    blocking: true,
  });
  expect(response).toMatchObject({ status: 'success', result: { text: 'Hello, Ada' } });
  await eventually(async () => {
    expect((await wsk.activations.logs(activationId)).logs).toEqual([expect.stringMatching(/stdout: greeting Ada$/)]);
    const listed = await wsk.activations.list({ name: 'My Shop/Greet' });
    expect(listed).toContainEqual(expect.objectContaining({ activationId, namespace: NAME, statusCode: 0 }));
  });
  await expect(call('My Shop/Greet', {})).rejects.toMatchObject({
    statusCode: 502,
    error: { response: { status: 'application error', result: { error: 'Whom?' } } },
  });
});

scenario('a sequence joins Node and Python, and a rule runs it', async () => {
  const action = 'def main(args):\n    return {"text": args["text"].upper()}\n';
  await wsk.actions.create({ name: 'shout', kind: 'python:default', action });
  await wsk.actions.create({ name: 'both', sequence: ['/_/My Shop/Greet', '/_/shout'] });
  expect(await call('both', { who: 'Bo' })).toEqual({ text: 'HELLO, BO' });

  await wsk.triggers.create({ name: 'arrived' });
  await wsk.rules.create({ name: 'welcome', trigger: 'arrived', action: 'both' });
  const firing = await wsk.triggers.invoke({ name: 'arrived', params: { who: 'Cy' } });
  await eventually(async () => {
    const [line] = (await wsk.activations.get(firing.activationId)).logs;
    expect((await wsk.activations.result(JSON.parse(line).activationId)).result).toEqual({ text: 'HELLO, CY' });
  });
});

scenario('a web action answers without a credential, at both paths, and calls the API with its own', async () => {
  const action = `async function main({ who, __ow_path }) {
    const { text } = await require('openwhisk')().actions.invoke({ name: 'My Shop/Greet', params: { who }, blocking: true, result: true });
    return { statusCode: 201, headers: { 'x-path': __ow_path }, body: text };
  }`;
  await wsk.actions.create({ name: 'page', action, annotations: { 'web-export': true, 'provide-api-key': true } });
  for (const prefix of ['/api/v1', '/v1']) {
    const reply = await fetch(`${apihost}${prefix}/web/${NAME}/default/page/more?who=Di`);
    expect([reply.status, reply.headers.get('x-path'), await reply.text()]).toEqual([201, '/more', 'Hello, Di']);
  }
});

scenario('an envelope that comes through a public route is an ordinary request', async () => {
  const annotations = { 'web-export': true, final: true };
  await wsk.actions.create({
    name: 'open',
    action: 'const main = (body) => ({ body });',
    params: { role: 'guest' },
    annotations,
  });
  const all = await t.client.list(functions, { namespace: t.namespace });
  const { metadata } = all.find((fn) => fn.metadata.annotations?.['isomer.dev/openwhisk-name'] === 'open');
  const prefix = `/${t.namespace}/open`;
  await addRoute(t.client, 'open', metadata.name, { prefix });
  const value = { role: 'admin', __ow_user: 'root' };
  for (const header of ['X-Fission-Openwhisk-Envelope', 'x_fission_openwhisk_envelope']) {
    const headers = { [header]: '1', 'content-type': 'application/json' };
    const given = await eventually(async () => {
      const reply = await fetch(t.target.routers[0] + prefix, {
        method: 'POST',
        headers,
        body: JSON.stringify({ value }),
      });
      expect(reply.status).toBe(200);
      return reply.json();
    });
    expect(given).toMatchObject({ role: 'guest', value });
    expect(given.__ow_user).toBeUndefined();
  }
});

scenario('an alarm fires its trigger', async () => {
  const feed = { name: '/whisk.system/alarms/alarm', trigger: 'tick' };
  await wsk.triggers.create({ name: 'tick' });
  await wsk.rules.create({ name: 'on-tick', trigger: 'tick', action: 'My Shop/Greet' });
  await wsk.feeds.create({ ...feed, params: { cron: '* * * * * *', trigger_payload: { who: 'Eve' } } });
  await eventually(async () => {
    const records = await wsk.activations.list({ name: 'My Shop/Greet', docs: true });
    expect(records.map(({ response }) => response.result)).toContainEqual({ text: 'Hello, Eve' });
  });
  await wsk.feeds.delete(feed);
});

scenario("calls during an update never get one revision's code with another's parameters", async () => {
  const put = (n) =>
    wsk.actions.update({ name: 'changing', action: `const main = ({ n }) => ({ n, code: ${n} });`, params: { n } });
  await put(1);
  const results = [await call('changing')];
  const updated = put(2);
  while (results.at(-1).code !== 2 && results.length < 5000) results.push(await call('changing'));
  await updated;
  expect(results.filter(({ n, code }) => n !== code)).toEqual([]);
  expect(await call('changing')).toEqual({ n: 2, code: 2 });
});

scenario("another namespace's key is refused, and a revoked one opens nothing", async () => {
  const other = await clientWithNewKey('--namespace', 'default');
  const name = `/${NAME}/My Shop/Greet`;
  for (const attempt of [() => other.actions.get(name), () => other.actions.invoke(name)]) {
    await expect(attempt()).rejects.toMatchObject({ statusCode: 403 });
  }
  expect(await other.actions.list()).toEqual([]);
  expect(await t.cli('openwhisk', 'key', 'revoke', keys.at(-1))).toContain('revoked');
  await eventually(() => expect(other.actions.list()).rejects.toMatchObject({ statusCode: 401 }));
});
