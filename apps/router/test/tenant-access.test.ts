import { ANNOTATIONS, configMaps, httpTriggers } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { ApiKeys } from '@isomer/protocol/api-key-table';
import { createApiKey, MAX_API_KEYS } from '@isomer/protocol/api-keys';
import { PlatformError, systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { jest } from '@jest/globals';
import { startHarness } from './support/harness.ts';

const store = openStore({ driver: 'memory' });
let h;
let instance;
const seen = [];
const fns = {};
const KEYED = { [ANNOTATIONS.requireApiKey]: 'true' };

async function deploy(key, annotations?) {
  const [namespace, name] = key.split('/');
  fns[key] = await h.addFunction({ namespace, name, annotations });
  await h.executor.announce(fns[key], [instance]);
  return fns[key];
}

async function answer(path, headers = {}, router = h) {
  const { status, text } = await router.call(path, { headers });
  return status === 200 ? text : status;
}

async function grant(namespace, name, expiresAt?) {
  const { key, configMap } = createApiKey({ namespace, name, expiresAt });
  await h.client.create(configMaps, configMap);
  return { 'x-api-key': key };
}

beforeAll(async () => {
  h = await startHarness({ FISSION_TENANCY_MODE: 'cluster', ROUTER_GATEWAY_MODE: 'true' }, { store });
  instance = await h.instance(({ headers }, res) => {
    seen.push(headers);
    res.end(`${headers['x-fission-function-namespace']}/${headers['x-fission-function-name']}`);
  });
  await h.addTrigger(await deploy('default/site'), { relativeurl: '/v1/acme/legacy' });
  await h.addTrigger(fns['default/site'], { prefix: '/site' });
  await deploy('default/bolt');
  await h.setTenant('acme', { hosts: ['*.acme.test'] });
  await h.setTenant('bolt');
  await h.setTenant('safe', { requireApiKey: true });
  for (const key of ['acme/app', 'acme/legacy', 'bolt/app', 'default/acme', 'safe/app']) await deploy(key);
  await eventually(async () => expect(await answer('/v1/safe/app')).toBe(401));
});
afterAll(async () => {
  await h.close();
  await store.close();
});

describe('hosts and paths', () => {
  test("on a claimed host, however it is spelled, only its owner's routes and the router's own paths answer", async () => {
    await h.addTrigger(fns['acme/app'], { relativeurl: '/{page:[a-r]+}', host: 'www.acme.test' });
    await h.addTrigger(fns['acme/app'], { prefix: '/acme' });
    for (const host of ['www.acme.test', 'WWW.Acme.test.:8443']) {
      const paths = ['/home', '/acme/x', '/v1/acme/app', '/site', '/v1/site', '/fission-function/bolt/app', '/readyz'];
      const answers = await Promise.all(paths.map((path) => answer(path, { host })));
      expect(answers).toEqual(['acme/app', 'acme/app', 'acme/app', 404, 404, 404, '']);
    }
    expect([await answer('/home'), await answer('/%61cme%2Fx'), await answer('/site')]).toEqual([
      404,
      'acme/app',
      'default/site',
    ]);
  });

  test('a refusal names the fix and not the other tenant, and ends with its cause', async () => {
    const trigger = await h.addTrigger(fns['bolt/app'], { prefix: '/a', host: 'bolt.test' }, 'HostNotAllowed');
    expect((await h.verdictOn(trigger, 'HostNotAllowed')).message).toContain('spec.hosts');
    await h.addTrigger(fns['default/site'], { prefix: '/a', host: 'www.acme.test' }, 'HostNotAllowed');
    await h.setTenant('bolt', { hosts: ['bolt.test'] });
    await h.verdictOn(trigger, 'RouteAdmitted');
    expect(await answer('/a', { host: 'bolt.test' })).toBe('bolt/app');
  });

  test('who holds a segment is recorded, and a router that starts later agrees', async () => {
    const old = await h.addTrigger(fns['bolt/app'], { prefix: '/bolt' });
    const held = await h.addTrigger(fns['acme/app'], { prefix: '/shop' });
    const { status } = await h.client.get(httpTriggers, held.metadata);
    expect(findCondition(status.conditions, 'PathHeld').message).toContain(
      `/shop since ${held.metadata.creationTimestamp}`,
    );
    await h.client.patch(httpTriggers, held.metadata, { spec: { keepPrefix: true } });
    await h.client.patch(httpTriggers, old.metadata, { spec: { prefix: '/shop/cart' } });
    const { message } = await h.verdictOn(old, 'PathTaken');
    expect(message).toBe(
      'Paths under /shop belong to another namespace. Start the path with /bolt/, or set spec.host.',
    );

    const encoded = await h.startRouter({ USE_ENCODED_PATH: 'true' });
    expect([await answer('/shop/cart', {}, encoded), await answer('/sh%6fp/cart', {}, encoded)]).toEqual([
      'acme/app',
      404,
    ]);
    await encoded.stop();
  });

  test.each([
    ['/v1/acme/app', 'acme/app'],
    ['/v1/acme/missing', 404],
    ['/v1/acme/legacy', 'default/site'],
    ['/fission-function/acme/legacy', 'acme/legacy'],
    ['/v1/bolt/app', 'default/bolt'],
  ])('the gateway URL %s is answered by %s', async (path, expected) => {
    expect(await answer(path)).toBe(expected);
  });
});

describe('API keys', () => {
  let key;
  beforeAll(async () => {
    key = await grant('safe', 'web');
    await h.addTrigger(fns['safe/app'], { prefix: '/safe', corsConfig: { allowOrigins: ['https://a.test'] } });
    await eventually(async () => expect(await answer('/safe', key)).toBe('safe/app'));
  });

  test.each(['/safe', '/v1/safe/app'])('%s needs a key, and the function learns only its name', async (path) => {
    const refused = await h.call(path, { headers: { 'x-isomer-api-key-name': 'web' } });
    expect(refused).toMatchObject({ status: 401, text: expect.stringContaining('X-Api-Key') });
    expect(await answer(path, { 'x-fission-invoke-mode': 'async' })).toBe(401);
    expect(await answer(path, { ...key, authorization: 'Basic own', 'x-isomer-api-key-name': 'admin' })).toBe(
      'safe/app',
    );
    expect(seen.at(-1)).toMatchObject({ 'x-isomer-api-key-name': 'web', authorization: 'Basic own' });
    expect(seen.at(-1)).not.toHaveProperty('x-api-key');
  });

  test('a key for MCP tools opens no route', async () => {
    const made = createApiKey({ namespace: 'safe', name: 'agent', use: 'mcp' });
    await h.client.create(configMaps, made.configMap);
    await eventually(async () => {
      const refused = await h.call('/safe', { headers: { 'x-api-key': made.key } });
      expect(refused).toMatchObject({ status: 401, text: expect.stringContaining('only MCP tools') });
    });
  });

  test('an asynchronous call is stored without its key', async () => {
    expect(await answer('/safe', { ...key, 'x-fission-invoke-mode': 'async', 'x-mark': 'later' })).toBe(202);
    const delivered = await eventually(() => {
      expect(seen.at(-1)).toMatchObject({ 'x-mark': 'later', 'x-isomer-api-key-name': 'web' });
      return seen.at(-1);
    });
    expect(JSON.stringify(delivered)).not.toContain(key['x-api-key']);
  });

  test('a key opens its own namespace until it expires or is revoked', async () => {
    const [foreign, expired, fresh] = [
      await grant('default', 'web'),
      await grant('safe', 'old', new Date(0)),
      await grant('safe', 'new'),
    ];
    await eventually(async () => expect(await answer('/safe', fresh)).toBe('safe/app'));
    for (const headers of [foreign, { 'x-api-key': 'junk' }]) expect(await answer('/safe', headers)).toBe(401);
    expect((await h.call('/safe', { headers: expired })).text).toContain('expired');
    await h.client.delete(configMaps, { namespace: 'safe', name: 'isomer-api-key-new' });
    await eventually(async () => expect(await answer('/safe', fresh)).toBe(401));
  });

  test("where none is needed, a function gets its own X-Api-Key but never one of the platform's", async () => {
    await answer('/site', { 'x-api-key': 'its-own' });
    await answer('/site', key);
    expect(seen.slice(-2).map((headers) => [headers['x-api-key'], headers['x-isomer-api-key-name']])).toEqual([
      ['its-own', undefined],
      [undefined, undefined],
    ]);
  });

  test('an annotation requires one, of a function or of one trigger', async () => {
    await h.addTrigger(await deploy('default/locked', KEYED), { prefix: '/locked' });
    const { metadata } = await h.addTrigger(fns['default/site'], { prefix: '/staff' });
    await h.client.patch(httpTriggers, metadata, { metadata: { annotations: KEYED } });
    await eventually(async () => expect(await answer('/staff')).toBe(401));
    expect([await answer('/locked'), await answer('/v1/locked'), await answer('/site')]).toEqual([
      401,
      401,
      'default/site',
    ]);
  });

  test('a preflight passes without running the function, and a page can read a 401', async () => {
    const calls = seen.length;
    const headers = { origin: 'https://a.test', 'access-control-request-method': 'POST' };
    const allowed = async (path, options) => {
      const reply = await h.call(path, options);
      return [reply.status, reply.headers['access-control-allow-origin']];
    };
    expect(await allowed('/safe', { method: 'OPTIONS', headers })).toEqual([204, 'https://a.test']);
    expect(await allowed('/v1/safe/app', { method: 'OPTIONS', headers })).toEqual([204, '*']);
    expect(await allowed('/safe', { method: 'OPTIONS', headers: { origin: headers.origin } })).toEqual([
      401,
      'https://a.test',
    ]);
    expect(seen).toHaveLength(calls);
  });

  test('a router that may not list ConfigMaps starts, and refuses what needs a key until it may', async () => {
    const headers = await grant('default', 'late');
    await h.addTrigger(await deploy('default/closed', KEYED), { prefix: '/closed' });
    const snapshot = h.client.snapshot.bind(h.client);
    const forbidden = jest
      .spyOn(h.client, 'snapshot')
      .mockImplementation((kind, options) =>
        kind === configMaps ? Promise.reject(new PlatformError('FORBIDDEN', 'No.')) : snapshot(kind, options),
      );
    const router = await h.startRouter({ FISSION_TENANCY_MODE: undefined });
    const answers = [
      await answer('/site', {}, router),
      await answer('/closed', {}, router),
      await answer('/closed', headers, router),
    ];
    forbidden.mockRestore();
    expect(answers).toEqual(['default/site', 401, 503]);
    await eventually(async () => expect(await answer('/closed', headers, router)).toBe('default/closed'));
    await router.stop();
  });

  test("only a namespace's oldest keys work, and one with a damaged expiry does not", () => {
    const keys = new ApiKeys(systemClock);
    const made = Array.from({ length: MAX_API_KEYS + 1 }, (_, n) => {
      const { key, configMap } = createApiKey({ namespace: 'a', name: `k${n}` });
      Object.assign(configMap.metadata, { uid: 'uid', creationTimestamp: new Date(n * 1000).toISOString() });
      keys.set(`a/k${n}`, configMap);
      return { key, configMap };
    });
    expect(keys.check('a', made.at(-1).key, 'http')).toBe('over_limit');
    keys.set('a/k0', undefined);
    expect(keys.check('a', made.at(-1).key, 'http')).toMatchObject({ name: `k${MAX_API_KEYS}` });
    keys.set('a/k1', { ...made[1].configMap, data: { ...made[1].configMap.data, expiresAt: '9999' } });
    expect(keys.check('a', made[1].key, 'http')).toBe('expired');
  });
});
