import { randomBytes } from 'node:crypto';
import { deriveKey, signRequest } from '@isomer/hmac-auth';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SignJWT } from 'jose';
import { MASTER, send, startHarness } from './support/harness.ts';

let h;
beforeAll(async () => {
  h = await startHarness();
  await h.serve({ relativeurl: '/hello' }, undefined, { name: 'hello' });
  await h.serve({ relativeurl: '/api' }, undefined, { name: 'api', namespace: 'acme' });
  await h.serve({ relativeurl: '/hidden' }, undefined, {
    name: 'hidden',
    annotations: { 'isomer.dev/private': 'true' },
  });
  await h.serve({ relativeurl: '/web' }, undefined, { name: 'web' });
  await h.serve({ relativeurl: '/v1/users' }, undefined, { name: 'directory' });
});
afterAll(() => h.close());

const reached = (reply) =>
  reply.status === 200 ? [reply.json().headers['x-fission-function-name'], reply.json().url] : reply.status;

describe('the internal listener', () => {
  function signed(uri, { method = 'GET', body, headers, master = MASTER, service = 'router-internal' } = {}) {
    const signature = signRequest(deriveKey(master, service), { method, uri, body });
    return send(h.internalUrl, uri, { method, body, headers: { ...headers, ...signature } });
  }

  test('reaches every function by its URL', async () => {
    expect(reached(await signed('/fission-function/hello?x=1'))).toEqual(['hello', '/?x=1']);
    expect(reached(await signed('/fission-function/acme/api/a%2Fb/c', { method: 'DELETE' }))).toEqual([
      'api',
      '/a%2Fb/c',
    ]);
    expect(reached(await signed('/fission-function/hidden/'))).toEqual(['hidden', '/']);
    expect(reached(await signed('/fission-function/hello', { master: 'the-master-before' }))).toEqual(['hello', '/']);
    expect((await signed('/fission-function/hello/v2/specialize', { method: 'POST' })).status).toBe(403);
  });

  test('marks a miss', async () => {
    for (const path of ['/fission-function/default/hello', '/fission-function/helloo', '/fission-function/']) {
      expect(await signed(path)).toMatchObject({ status: 404, headers: { 'x-fission-route-miss': '1' } });
    }
    expect((await signed('/hello')).headers['x-fission-route-miss']).toBeUndefined();
  });

  test('tells a caller without the right key nothing', async () => {
    for (const reply of [
      await send(h.internalUrl, '/fission-function/hello'),
      await signed('/fission-function/hello', { service: 'executor' }),
      await send(h.internalUrl, '/fission-function/hello', { headers: { 'x-isomer-token': 'wrong' } }),
    ]) {
      expect([reply.status, reply.text, reply.headers['x-fission-request-id']]).toEqual([401, '', undefined]);
    }
  });

  test.each([10, 3_000_000])('passes on a signed body of %d bytes', async (size) => {
    const body = randomBytes(size);
    const reply = await signed('/fission-function/hello', { method: 'POST', body });
    expect(reply.json().body === body.toString('base64')).toBe(true);
  });

  test("passes a trigger's own headers, but not the signature or a false identity", async () => {
    const headers = { 'X-Fission-Timer-Name': 'nightly', 'X-Fission-Function-Name': 'other' };
    const seen = (await signed('/fission-function/hello', { headers })).json().headers;
    expect(seen).toMatchObject({ 'x-fission-timer-name': 'nightly', 'x-fission-function-name': 'hello' });
    expect(seen['x-fission-auth-signature']).toBeUndefined();
  });

  test("takes a user's Kubernetes token, and keeps it from the function", async () => {
    const headers = { 'x-isomer-token': h.api.token, 'X-Fission-Timer-Name': 'forged' };
    const reply = await send(h.internalUrl, '/fission-function/acme/api', { method: 'POST', body: 'hi', headers });
    expect(reply.json().body).toBe(btoa('hi'));
    expect(reply.text).not.toContain(h.api.token);
    expect(reply.text).not.toContain('forged');
  });

  test('refuses preflights', async () => {
    const headers = { origin: 'https://a.test', 'access-control-request-method': 'GET' };
    expect((await signed('/fission-function/hello', { method: 'OPTIONS', headers })).status).toBe(403);
  });
});

describe('function URLs on the public listener', () => {
  test('are not served by default', async () => {
    expect(reached(await h.call('/fission-function/hello'))).toBe(404);
    expect(reached(await h.call('/v1/hello'))).toBe(404);
  });

  test('are served in gateway mode, but for private functions and the paths of OpenWhisk', async () => {
    const gateway = await h.startRouter({ ROUTER_GATEWAY_MODE: 'true' });
    const at = async (path) => reached(await gateway.call(path));
    expect(await at('/fission-function/hello/x?y')).toEqual(['hello', '/x?y']);
    expect(await at('/v1/acme/api/x')).toEqual(['api', '/x']);
    expect(await at('/fission-function/web')).toEqual(['web', '/']);
    for (const path of [
      '/fission-function/hidden',
      '/v1/hidden',
      '/v1/%68idden',
      '/v1/web',
      '/v1/web/x',
      '/v1/namespaces/_',
    ]) {
      expect([path, await at(path)]).toEqual([path, 404]);
    }
    expect(await at('/hidden')).toEqual(['hidden', '/']);
    expect(await at('/v1/users')).toEqual(['directory', '/']);
  });
});

describe('JWT', () => {
  const KEY = 'a-signing-key';
  let router;
  beforeAll(async () => {
    router = await h.startRouter({
      AUTHENTICATION_ENABLED: 'true',
      AUTH_PASSWORD: 'open sesame',
      JWT_SIGNING_KEY: KEY,
    });
  });
  const login = (body) => router.call('/auth/login', { method: 'POST', body });
  const callWith = (token) => router.call('/hello', { headers: { authorization: `Bearer ${token}` } });
  const token = (claims, key = KEY) => new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(key));

  test('a login gives a token that opens the routes', async () => {
    const reply = await login('{"username":"admin","password":"open sesame"}');
    expect([reply.status, reply.json().tokentype]).toEqual([201, 'Bearer']);
    const { accesstoken } = reply.json();
    const claims = JSON.parse(Buffer.from(accesstoken.split('.')[1], 'base64url'));
    expect([claims.iss, claims.exp - claims.nbf]).toEqual(['fission', 120]);
    expect([(await callWith(accesstoken)).status, (await callWith(accesstoken)).status]).toEqual([200, 200]);
  });

  test('a bad login is refused', async () => {
    expect((await login('{')).status).toBe(400);
    const chunked = (body) =>
      router.call('/auth/login', { method: 'POST', body, headers: { 'transfer-encoding': 'chunked' } });
    expect((await chunked('{}')).status).toBe(401);
    expect((await chunked(JSON.stringify({ password: 'x'.repeat(20_000) }))).status).toBe(400);
    expect(await login('{"username":"admin","password":"no"}')).toMatchObject({
      status: 401,
      text: 'unauthorized: invalid username or password\n',
    });
  });

  test('covers everything but the probes', async () => {
    for (const path of ['/hello', '/_version', '/', '/no-such-route']) {
      expect(await router.call(path)).toMatchObject({ status: 401, text: 'unauthorized: malformed token\n' });
    }
    for (const path of ['/router-healthz', '/readyz']) expect((await router.call(path)).status).toBe(200);
  });

  test('says why a token is no good', async () => {
    const now = Math.floor(Date.now() / 1000);
    const outOfDate = 'unauthorized: token is either expired or not active yet\n';
    expect((await callWith(await token({ exp: now - 1 }))).text).toBe(outOfDate);
    expect((await callWith(await token({ nbf: now + 600 }))).text).toBe(outOfDate);
    expect((await callWith(await token({}, 'another key'))).text).toMatch(/^unauthorized: signature/);
    const unsigned = `${Buffer.from('{"alg":"none"}').toString('base64url')}.e30.`;
    expect((await callWith(unsigned)).status).toBe(401);
  });

  test('cannot be turned on without a password and a key', async () => {
    await expect(h.startRouter({ AUTHENTICATION_ENABLED: 'true' })).rejects.toThrow(/AUTH_PASSWORD.*JWT_SIGNING_KEY/s);
  });
});
