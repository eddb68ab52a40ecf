import { eventually } from '@isomer/service/testing';
import { afterAll, afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { annotationsOf, createWorld, overQuota, RawReply, routerFailure } from './support.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterEach(() => world.reset());
afterAll(() => world.close());

const echo = (given) => given;
const never = () => new Promise(() => {});
const add = (amount) => (given) => ({ n: given.n + amount });

describe('a blocking call', () => {
  test('answers the record, the result alone, or a bare array', async () => {
    const space = await world.space();
    await space.action('echo', (given) => given.list ?? given);
    const { status, body, headers } = await space.post('actions/echo?blocking=true', { a: 1 });
    expect(status).toBe(200);
    expect(body).toMatchObject({ namespace: space.name, name: 'echo', version: '0.0.2', logs: [] });
    expect(body.response).toEqual({ status: 'success', success: true, result: { a: 1 }, size: 7 });
    expect(headers.get('x-openwhisk-activation-id')).toBe(body.activationId);
    const [{ envelope, headers: sent, callId }] = space.calls;
    expect(annotationsOf(body)).toMatchObject({ path: `${space.name}/echo`, kind: 'nodejs:20', callId });
    expect([envelope.activationId, sent['x-fission-request-id']]).toEqual([body.activationId, body.activationId]);
    expect(await space.record(body.activationId)).toEqual({ ...body, logs: ['ran echo'] });
    expect((await space.post('actions/echo?blocking=true&result=true', { a: 1 })).body).toEqual({ a: 1 });
    expect((await space.post('actions/echo?blocking=true', { list: [1] })).body).toEqual([1]);
  });

  test("layers the package's, the binding's and the action's parameters, and guards final ones", async () => {
    const space = await world.space();
    await space.add('package', 'base', { parameters: { a: 'package', b: 'package', c: 'package', d: null } });
    await space.add('package', 'bound', { binding: 'base', parameters: { b: 'binding', c: 'binding' } });
    await space.action('base/echo', echo, { parameters: { c: 'action' }, annotations: { final: true } });
    const { body } = await space.post('actions/bound/echo?blocking=true', { d: 'payload' });
    expect(body.response.result).toEqual({ a: 'package', b: 'binding', c: 'action', d: 'payload' });
    expect(annotationsOf(body)).toMatchObject({ path: `${space.name}/base/echo`, binding: `${space.name}/bound` });
    expect((await space.post('actions/bound/echo', { b: 1 })).status).toBe(400);
  });

  test('tells failures apart', async () => {
    const space = await world.space();
    const long = 'x'.repeat(100_000);
    const cases = [
      [() => ({ error: long }), 'application error', long],
      [() => routerFailure(504, 'function_timeout'), 'action developer error', /time limits of 60000/],
      [() => routerFailure(500, 'function_error'), 'action developer error', /exited unexpectedly/],
      [() => new RawReply(200, '{"statusCode":9}', { 'x-openwhisk-outcome': '1' }), 'action developer error', /valid/],
    ];
    for (const [index, [main, text, error]] of cases.entries()) {
      await space.action(`a${index}`, main);
      const { status, body } = await space.post(`actions/a${index}?blocking=true`);
      expect([status, body.response.status, body.code]).toEqual([502, text, undefined]);
      expect(body.response.result.error).toMatch(error);
    }
  });

  test('passes on refusals, which leave no record', async () => {
    const space = await world.space();
    const refusals = [overQuota(), routerFailure(403, 'tenant_suspended'), routerFailure(429, 'capacity_exceeded')];
    await space.action('refused', () => refusals.shift());
    for (const status of [429, 403, 503]) {
      const body = { error: expect.any(String), code: expect.any(String) };
      expect(await space.post('actions/refused?blocking=true')).toMatchObject({ status, body });
    }
    expect((await space.get('activations')).body).toEqual([]);
  });

  test('waits for the router to hear of a new action', async () => {
    const space = await world.space();
    const answers = [new RawReply(404, '', { 'x-fission-route-miss': '1' }), { ok: true }];
    await space.action('new', () => answers.shift());
    const reply = space.post('actions/new?blocking=true&result=true');
    await space.called(1);
    await world.until(() => expect(answers).toEqual([]));
    expect((await reply).body).toEqual({ ok: true });
  });

  test('refuses bad input', async () => {
    const space = await world.space();
    await space.action('echo', echo);
    await space.add('trigger', 'tick');
    const cases = [
      ['echo?timeout=0', {}, 400],
      ['echo?timeout=60001', {}, 400],
      ['echo?blocking=maybe', {}, 400],
      ['echo', '{', 400],
      ['echo', [], 400],
      ['absent', {}, 404],
      ['tick', {}, 409],
      ['echo', { big: 'x'.repeat(2 ** 20) }, 413],
    ];
    for (const [path, body, status] of cases) {
      expect([path, (await space.post(`actions/${path}`, body)).status]).toEqual([path, status]);
    }
    expect(space.calls).toEqual([]);
  });

  test('goes on after its wait, runs once, and holds its place until it ends', async () => {
    const space = await world.space({ OPENWHISK_MAX_IN_FLIGHT: '1' });
    await world.replica();
    const result = Promise.withResolvers();
    await space.action('slow', () => result.promise);
    const reply = space.post('actions/slow?blocking=true&timeout=500');
    await space.called(1);
    await world.clock.advance(500);
    const { status, body } = await reply;
    expect(status).toBe(202);
    for (let seconds = 0; seconds < 60; seconds++) await world.clock.advance(1000);
    expect((await space.get(`activations/${body.activationId}`)).status).toBe(404);
    expect((await space.post('actions/slow')).status).toBe(429);
    result.resolve({ done: true });
    await world.until(async () =>
      expect((await world.store.queues.stats({ queue: 'openwhisk' })).live.messages).toBe(0),
    );
    expect((await space.record(body.activationId)).response.result).toEqual({ done: true });
    expect(space.calls).toHaveLength(1);
    expect((await space.post('actions/slow')).status).toBe(202);
  });

  test('needs no store, and without one nothing gets a 202', async () => {
    const space = await world.space();
    const result = Promise.withResolvers();
    await space.action('slow', () => result.promise);
    space.replica.setStoreDown(true);
    expect((await space.post('actions/slow')).status).toBe(503);
    const reply = space.post('actions/slow?blocking=true&result=true&timeout=500');
    await space.called(1);
    await world.clock.advance(2000);
    result.resolve({ done: true });
    expect(await reply).toMatchObject({ status: 200, body: { done: true } });
  });
});

describe('what has had a 202', () => {
  test.each(['', '?blocking=true&timeout=500'])('resumes elsewhere after a crash: %j', async (query) => {
    const space = await world.space();
    const second = [never, add(10)];
    await space.action('first', add(1));
    await space.action('second', (given) => second.shift()(given));
    await space.add('sequence', 'both', { components: ['first', 'second'] });
    const reply = space.post(`actions/both${query}`, { n: 0 });
    await space.called(2);
    await world.clock.advance(500);
    const { status, body } = await reply;
    expect(status).toBe(202);
    await space.replica.crash();
    space.replica = await world.replica();
    expect((await world.until(() => space.record(body.activationId))).response.result).toEqual({ n: 11 });
    expect(space.calls.map(({ name }) => name)).toEqual(['first', 'second', 'second']);
    expect((await space.get('activations?count=true')).body).toEqual({ activations: 3 });
  });

  test('waits for a quota, while further calls get 429', async () => {
    const space = await world.space();
    const answers = [overQuota(), { ok: true }];
    await space.action('limited', () => answers.shift() ?? {});
    const { body } = await space.post('actions/limited');
    const refused = await eventually(async () => {
      const reply = await space.post('actions/limited');
      expect(reply.status).toBe(429);
      return reply;
    });
    expect(refused.body.error).toMatch('17 s');
    expect((await world.until(() => space.record(body.activationId))).response.success).toBe(true);
    expect((await space.post('actions/limited')).status).toBe(202);
  });

  test('ends as an internal error if no instance ever starts', async () => {
    const space = await world.space();
    await space.action('stuck', () => routerFailure(500, 'specialization_failed'));
    const { body } = await space.post('actions/stuck');
    const record = await world.until(() => world.clock.advance(9000).then(() => space.record(body.activationId)));
    expect(record.response.status).toBe('whisk internal error');
  });

  test('whose payload or result is too deep to store is refused, or fails once', async () => {
    const space = await world.space();
    const deep = `{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
    const outcome = `{"statusCode":0,"start":0,"end":0,"logs":[],"result":${deep}}`;
    await space.action('deep', () => new RawReply(200, outcome, { 'x-openwhisk-outcome': '0' }));
    expect((await space.post('actions/deep', deep)).status).toBe(400);
    const { body } = await space.post('actions/deep');
    const { response } = await world.until(() => space.record(body.activationId));
    expect([response.status, space.calls.length]).toEqual(['action developer error', 1]);
  });

  test('is bounded, and is not taken from a suspended tenant', async () => {
    const space = await world.space({ OPENWHISK_MAX_QUEUED: '2' });
    const suspended = await world.space({}, { suspended: true });
    for (const each of [space, suspended]) await each.action('hang', never);
    const replies = await Promise.all([1, 2, 3].map(() => space.post('actions/hang')));
    expect(replies.map(({ status }) => status).sort()).toEqual([202, 202, 429]);
    expect((await suspended.post('actions/hang')).status).toBe(403);
  });
});

describe('a sequence', () => {
  test('nests, with a record for each part', async () => {
    const space = await world.space();
    await space.action('one', add(1));
    await space.add('sequence', 'inner', { components: ['one', 'one'] });
    await space.add('sequence', 'outer', { components: ['inner', 'one'] });
    const { body: outer } = await space.post('actions/outer?blocking=true', { n: 0 });
    expect(outer.response.result).toEqual({ n: 3 });
    expect(annotationsOf(outer)).toMatchObject({ kind: 'sequence', topmost: true });
    const [inner, last] = await Promise.all(outer.logs.map(space.record));
    expect([inner.name, inner.cause, last.cause]).toEqual(['inner', outer.activationId, outer.activationId]);
    expect(annotationsOf(inner)).toMatchObject({ causedBy: 'sequence' });
    expect(await space.record(inner.logs[1])).toMatchObject({
      cause: inner.activationId,
      response: { result: { n: 2 } },
    });
  });

  test('stops at an error, a missing component, a cycle, or its 51st action', async () => {
    const space = await world.space();
    await space.action('one', add(1));
    await space.action('fail', () => ({ error: 'no' }));
    await space.add('sequence', 'thirty', { components: Array(30).fill('one') });
    const cases = [
      ['failing', ['fail', 'one'], 'no', 1],
      ['missing', ['one', 'absent', 'one'], "'absent' does not exist", 1],
      ['cycle', ['one', 'cycle'], 'itself', 1],
      ['long', ['thirty', 'thirty'], 'Too many', 50],
    ];
    for (const [name, components, error, calls] of cases) {
      await space.add('sequence', name, { components });
      const { status, body } = await space.post(`actions/${name}?blocking=true&result=true`, { n: 0 });
      expect([status, body.error, space.calls.splice(0).length]).toEqual([502, expect.stringContaining(error), calls]);
    }
  });

  test('that has begun waits for a quota', async () => {
    const space = await world.space();
    const answers = [{ n: 1 }, overQuota(), { n: 2 }];
    await space.action('step', () => answers.shift());
    await space.add('sequence', 'twice', { components: ['step', 'step'] });
    const reply = space.post('actions/twice?blocking=true&result=true');
    await space.called(2);
    await world.until(() => expect(answers).toEqual([]));
    expect((await reply).body).toEqual({ n: 2 });
  });
});

test('a trigger fires its active rules, and its record names them', async () => {
  const space = await world.space();
  await space.action('echo', echo, { parameters: { a: 'action', b: 'action' } });
  await space.add('trigger', 'tick', { parameters: { b: 'trigger', c: 'trigger' } });
  await space.add('rule', 'off', { trigger: 'tick', action: 'echo', status: 'inactive' });
  expect((await space.post('triggers/tick')).status).toBe(204);
  expect((await space.post('triggers/absent')).status).toBe(404);
  await space.add('rule', 'on', { trigger: 'tick', action: 'echo', status: 'active' });
  await space.add('rule', 'stale', { trigger: 'tick', action: 'gone', status: 'active' });
  await world.clock.advance(1);
  const { status, body } = await space.post('triggers/tick', { c: 'payload' });
  const record = await space.record(body.activationId);
  expect([status, record.end, record.response.result]).toEqual([202, undefined, { c: 'payload' }]);
  const [off, on, stale] = record.logs.map((line) => JSON.parse(line));
  expect([off.success, stale.success]).toEqual([false, false]);
  expect(on).toMatchObject({ success: true, statusCode: 0, rule: `${space.name}/on`, action: `${space.name}/echo` });
  const { result } = (await eventually(() => space.record(on.activationId))).response;
  expect(result).toMatchObject({ a: 'action', b: 'trigger', c: 'payload' });
  expect(result.__ow_headers['content-type']).toBe('application/json');
  expect(result.__ow_headers.authorization).toBeUndefined();
  expect(space.calls).toHaveLength(1);
});

describe('a web action', () => {
  const web = (space, path, init) => fetch(`${space.replica.url}/api/v1/web/${space.name}/${path}`, init);

  test('gets the request, and makes the response', async () => {
    const space = await world.space();
    const annotations = { 'web-export': true, final: true };
    await space.action('my app.v2', echo, { annotations, parameters: { key: 'bound' } });
    await space.action('page', () => ({ statusCode: 201, headers: { 'set-cookie': ['a=1', 'b=2'] }, body: 'hi' }));
    await space.add('package', 'site');
    await space.add('sequence', 'site/home', { annotations, components: ['page'] });

    const echoed = await web(space, 'default/my%20app.v2.json/a%2Fb/?q=1', { method: 'PUT' });
    expect(await echoed.json()).toMatchObject({ q: '1', key: 'bound', __ow_method: 'put', __ow_path: '/a%2Fb/' });
    expect((await space.record(echoed.headers.get('x-openwhisk-activation-id'))).name).toBe('my app.v2');
    const page = await web(space, 'site/home');
    expect([page.status, await page.text(), page.headers.getSetCookie()]).toEqual([201, 'hi', ['a=1', 'b=2']]);
    expect(page.headers.get('access-control-allow-origin')).toBe('*');
    const cases = { 'default/my%20app.v2': 204, 'default/my%20app.v2?key=x': 400, 'default/page': 404, '%ff/x': 404 };
    for (const [path, status] of Object.entries(cases)) expect((await web(space, path)).status).toBe(status);
  });

  test('asks for its secret or a credential', async () => {
    const space = await world.space();
    await space.action('secret', echo, { annotations: { 'web-export': true, 'require-whisk-auth': 's3' } });
    await space.action('user', echo, { annotations: { 'web-export': true, 'require-whisk-auth': true } });
    for (const name of ['secret', 'user']) expect((await web(space, `default/${name}.json`)).status).toBe(401);
    expect(space.calls).toEqual([]);
    expect((await web(space, 'default/secret.json', { headers: { 'x-require-whisk-auth': 's3' } })).status).toBe(200);
    const known = await web(space, 'default/user.json', { headers: { authorization: space.authorization } });
    expect((await known.json()).__ow_user).toBe(space.name);
    const other = await world.space();
    const visitor = await eventually(async () => {
      const given = await (
        await web(space, 'default/user.json', { headers: { authorization: other.authorization } })
      ).json();
      expect(given.__ow_user).toBe(other.name);
      return given;
    });
    expect(visitor.__ow_headers.authorization).toBeUndefined();
  });

  test('answers 202 after a minute, and its callers do not shut the owner out', async () => {
    const space = await world.space({ OPENWHISK_MAX_IN_FLIGHT: '1' });
    await space.action('hang', never, { annotations: { 'web-export': true } });
    const reply = web(space, 'default/hang');
    await space.called(1);
    const refused = await web(space, 'default/hang');
    expect([refused.status, refused.headers.get('access-control-allow-origin')]).toEqual([429, '*']);
    expect((await space.post('actions/hang')).status).toBe(202);
    await world.clock.advance(60_000);
    expect((await reply).status).toBe(202);
  });
});

test.each([
  ['number', { OPENWHISK_MAX_QUEUED: '2' }, {}],
  ['bytes', { OPENWHISK_MAX_QUEUED_MIB: '2' }, { text: 'x'.repeat(800_000) }],
])("a firing is refused whole if its rules' invocations pass the bound on their %s", async (_, variables, payload) => {
  const space = await world.space(variables);
  await space.action('echo', echo);
  for (const [trigger, rules] of Object.entries({ wide: 'abc', narrow: 'de' })) {
    await space.add('trigger', trigger);
    for (const rule of rules) await space.add('rule', rule, { trigger, action: 'echo', status: 'active' });
  }
  const { status, body } = await space.post('triggers/wide', payload);
  expect([status, body.error]).toEqual([429, expect.stringContaining('Too many invocations are waiting')]);
  expect((await world.store.queues.stats({ queue: 'openwhisk', namespace: space.namespace })).live.messages).toBe(0);
  expect((await space.post('triggers/narrow', payload)).status).toBe(202);
  await space.called(2);
});

test('anonymous look-ups of web actions that do not exist count as in flight', async () => {
  const space = await world.space({ OPENWHISK_MAX_IN_FLIGHT: '1' });
  const ask = async (name) => (await fetch(`${space.replica.url}/api/v1/web/${space.name}/default/${name}`)).status;
  const [held, asked, get] = [Promise.withResolvers(), new Set(), world.client.get.bind(world.client)];
  const spy = jest.spyOn(world.client, 'get').mockImplementation(async (resource, ref) => {
    if (ref.name.startsWith('ow-absent')) {
      asked.add(ref.name);
      await held.promise;
    }
    return get(resource, ref);
  });
  try {
    const first = ask('absent1');
    await eventually(() => expect(asked.size).toBe(1));
    expect([await ask('absent2'), asked.size]).toEqual([429, 1]);
    held.resolve();
    expect([await first, await ask('absent2')]).toEqual([404, 404]);
  } finally {
    held.resolve();
    spy.mockRestore();
  }
});
