import { functionAliases, functions, functionVersions } from '@isomer/api';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { Catalog } from '../src/tools/catalog.ts';
import { createWorld, REVISIONS, send } from './support.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterEach(() => world.reset());
afterAll(() => world.close());

const ORDER = { type: 'object', properties: { sku: { type: 'string' } }, required: ['sku'] };
const lastCall = () => world.router.calls.at(-1);

test.each(REVISIONS)('in %s, tools are listed, checked and called through the router', async (revision) => {
  const shop = await world.tenant({ pay: {}, order: { toolName: 'order', inputSchema: ORDER }, plain: undefined });
  const agent = await world.connect(await world.replica(), shop.key, { revision });
  expect(agent.mcp.getServerVersion().name).toBe('fission-mcp');
  expect((await agent.mcp.listTools()).tools).toEqual([
    { name: 'order', description: 'order', inputSchema: ORDER },
    { name: `${shop.namespace}-pay`, description: 'pay', inputSchema: { type: 'object' } },
  ]);
  expect(await agent.call('order', { sku: 1 })).toEqual({ error: expect.stringContaining('arguments.sku') });
  expect(world.router.calls).toEqual([]);
  expect(await agent.call(`${shop.namespace}-pay`)).toBe('{}');
  expect(await agent.call('order', { sku: 'é' })).toBe('{"sku":"é"}');
  expect(lastCall()).toMatchObject({
    url: `/fission-function/${shop.namespace}/order`,
    headers: { 'content-type': 'application/json', 'x-isomer-trigger': 'mcp/order' },
  });
  expect(JSON.stringify(lastCall().headers)).not.toContain(shop.key);
  await shop.shows('order', { status: 'True', reason: 'ToolExposed' });
  await shop.set('order', undefined);
  await shop.shows('order', undefined);
  await expect(agent.call('order', {})).rejects.toThrow('tool not found');
});

test("a function's outcomes become Fission's results", async () => {
  const shop = await world.tenant({ f: { toolName: 'f' } });
  const agent = await world.connect(await world.replica(), shop.key);
  const routers = { 'x-fission-component': 'router', 'x-isomer-limit': 'callsPerMinute', 'retry-after': '7' };
  for (const [args, error] of [
    [{ reply: [422, 'no stock'] }, 'function returned 422: no stock'],
    [{ reply: [400, `a${'é'.repeat(300)}`] }, `function returned 400: a${'é'.repeat(255)}`],
    [{ reply: [500, 'a stack trace'] }, 'function invocation failed'],
    [{ reply: [302, ''] }, 'function invocation failed'],
    [{ reply: [504, '{"reason":"function_timeout"}', routers] }, 'function invocation timed out'],
    [{ reply: [429, '{"reason":"quota_exceeded"}', routers] }, expect.stringContaining('quota; try again in 7 s')],
    [{ reply: [403, '{"reason":"tenant_suspended"}', routers] }, expect.stringContaining('suspended')],
    [{ size: 2 ** 20 + 1 }, 'function response exceeded 1048576 bytes'],
    [{ text: 'x'.repeat(2 ** 20) }, 'arguments exceeded 1048576 bytes'],
  ]) {
    expect(await agent.call('f', args)).toEqual({ error });
  }
  expect(await agent.call('f', { size: 2 ** 20 })).toHaveLength(2 ** 20);
  await expect(agent.call('f', { text: 'x'.repeat(2 ** 21) })).rejects.toThrow('arguments may have 1048576 bytes');

  const hanging = agent.call('f', { hang: true });
  await world.until(() => expect(lastCall().body).toContain('hang'));
  await world.clock.advance(60_000);
  expect(await hanging).toEqual({ error: 'function invocation timed out' });
  await world.until(() => expect(lastCall().isClosed).toBe(true));
});

test('arguments keep their digits, and what is no message is refused with the reason', async () => {
  const shop = await world.tenant({ f: { toolName: 'f' } });
  const replica = await world.replica();
  const answerTo = async (body) => (await send(replica, shop.key, body)).text();
  const callWith = (args) =>
    answerTo(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"f","arguments":${args}}}`);
  await callWith('{"id":9007199254740993,"__proto__":1}');
  expect(lastCall().body).toBe('{"id":9007199254740993,"__proto__":1}');
  expect(await callWith(`{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}`)).toContain('nested too deeply');
  expect(await callWith('[1]')).toContain('"error"');
  expect(await answerTo('{')).toContain('not JSON');
  expect(await answerTo('[]')).toContain('not a batch');
  expect(await answerTo({ method: 'prompts/list' })).toContain('-32601');
  expect(world.router.calls).toHaveLength(1);
});

test('the condition says why a tool is not offered, and the others are', async () => {
  const remote = { type: 'object', properties: { a: { $ref: `${world.router.url}/schema` } } };
  const long = 'l'.repeat(63);
  const shop = await world.tenant({ b: { toolName: 'x' }, remote: { inputSchema: remote }, [long]: {} });
  const agent = await world.connect(await world.replica({ MCP_MAX_TOOLS: '4' }), shop.key);
  await shop.shows('remote', {
    status: 'False',
    reason: 'ToolInvalid',
    message: expect.stringContaining('#/properties/a/$ref'),
  });
  await shop.shows(long, { reason: 'ToolInvalid', message: expect.stringContaining('Set spec.tool.toolName') });
  await shop.set('a', { toolName: 'x' });
  await shop.shows('b', { status: 'False', reason: 'ToolNameConflict' });
  await shop.set('fifth', {});
  await shop.shows('fifth', { status: 'False', reason: 'TooManyTools' });
  expect(await agent.names()).toEqual(['x']);
  await world.client.delete(functions, { namespace: shop.namespace, name: 'a' });
  for (const name of ['b', 'fifth']) await shop.shows(name, { status: 'True' });
  expect(world.router.calls).toEqual([]);
});

test('a tool without a description, or whose arguments are no object, is stored but not offered', async () => {
  const shop = await world.tenant({ blank: { description: ' ' }, text: { inputSchema: { type: 'string' } } });
  const agent = await world.connect(await world.replica(), shop.key);
  await shop.shows('blank', { status: 'False', message: expect.stringContaining('description is blank') });
  await shop.shows('text', { status: 'False', message: expect.stringContaining('"type": "object"') });
  expect(await agent.names()).toEqual([]);
});

test('a function that was made anew while the watch was down has its own tool', () => {
  const catalog = new Catalog({ aliases: new Map(), versions: new Map() }, 1);
  for (const uid of ['old', 'new']) {
    const metadata = { namespace: 'shop', name: 'f', uid, generation: 1 };
    catalog.set('shop/f', { metadata, spec: { tool: { description: uid } } });
  }
  expect(catalog.list('*')).toMatchObject([{ description: 'new' }]);
});

test('a long list comes in pages', async () => {
  const inputSchema = { type: 'object', description: 'x'.repeat(60_000) };
  const names = Array.from({ length: 20 }, (_, index) => `f${10 + index}`);
  const shop = await world.tenant(Object.fromEntries(names.map((toolName) => [toolName, { toolName, inputSchema }])));
  const replica = await world.replica();
  const { result } = await (await send(replica, shop.key, { method: 'tools/list' })).json();
  expect(result.nextCursor).toBe('f27');
  expect(await (await world.connect(replica, shop.key)).names()).toEqual(names);
  for (const name of names) await world.client.delete(functions, { namespace: shop.namespace, name });
});

test('an alias gives the tool its version, and a version without a tool is described by the live function', async () => {
  const shop = await world.tenant();
  const { namespace } = shop;
  const publish = (sequence, { metadata, spec: snapshot }) =>
    world.client.create(functionVersions, {
      metadata: { namespace, name: `f-v${sequence}` },
      spec: {
        ...{
          functionName: 'f',
          functionUID: metadata.uid,
          functionGeneration: metadata.generation,
          sequence,
          snapshot,
        },
        ...{ packageDigest: `sha256:${'a'.repeat(64)}`, publishedAt: '2026-01-01T00:00:00Z' },
      },
    });
  await publish(1, await shop.set('f', undefined));
  await publish(2, await shop.set('f', { toolName: 'two' }));
  await shop.set('f', { toolName: 'live', alias: 'prod' });
  const agent = await world.connect(await world.replica(), shop.key);
  const serves = async (name, callee, reason, why) => {
    await shop.shows('f', { status: 'True', reason, message: expect.stringContaining(why) });
    expect(await agent.names()).toEqual([name]);
    await agent.call(name);
    expect(lastCall().url).toBe(`/fission-function/${namespace}/${callee}`);
  };
  await serves('live', 'f', 'ToolAliasFallback', 'calls go to the live function');
  const metadata = { namespace, name: 'prod' };
  const alias = await world.client.create(functionAliases, { metadata, spec: { functionName: 'f', version: 'f-v1' } });
  await serves('live', 'f:prod', 'ToolAliasFallback', '"f-v1" has no spec.tool');
  await world.client.replace(functionAliases, { ...alias, spec: { functionName: 'f', version: 'f-v2' } });
  await serves('two', 'f:prod', 'ToolExposed', '"two"');
  await world.client.delete(functionAliases, metadata);
  await serves('two', 'f:prod', 'ToolAliasFallback', 'stays as it was');
});
