import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { startHarness } from './support/harness.ts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

let h;
let served;
beforeAll(async () => {
  h = await startHarness();
  served = await h.serve({ relativeurl: '/echo/{id}' });
});
afterAll(() => h.close());

const seenWith = async (headers, router = h) => (await router.call('/echo/1', { headers })).json().headers;

test('the function is told who it is and what was called', async () => {
  const { name, uid, resourceVersion } = served.fn.metadata;
  const reply = await h.call('/echo/7?a=1', { headers: { host: 'shop.test', authorization: 'Basic abc' } });
  expect(reply.json().headers).toMatchObject({
    host: `127.0.0.1:${served.address.port}`,
    authorization: 'Basic abc',
    forwarded: 'host=shop.test;',
    'x-forwarded-host': 'shop.test',
    'x-forwarded-for': '127.0.0.1',
    'x-forwarded-proto': 'http',
    'x-fission-function-name': name,
    'x-fission-function-namespace': 'default',
    'x-fission-function-uid': uid,
    'x-fission-function-resourceversion': resourceVersion,
    'x-fission-params-id': '7',
    'x-fission-full-url': '/echo/7?a=1',
    'x-fission-request-id': reply.headers['x-fission-request-id'],
    'x-isomer-call-id': reply.headers['x-isomer-call-id'],
  });
  expect(reply.headers).toMatchObject({ 'x-content-type-options': 'nosniff', vary: 'Origin' });
  expect((await seenWith({ host: '[::1]:8888' })).forwarded).toBe('host="[::1]:8888";');
});

test("a caller's request id is kept as a label, but the call's id is always new", async () => {
  const headers = { 'X-Fission-Request-ID': 'mine', 'X-Isomer-Call-Id': 'mine' };
  const [a, b] = [await h.call('/echo/1', { headers }), await h.call('/echo/1', { headers })];
  expect(a.headers).toMatchObject({ 'x-fission-request-id': 'mine', 'x-isomer-call-id': expect.stringMatching(UUID) });
  expect(a.headers['x-isomer-call-id']).not.toBe(b.headers['x-isomer-call-id']);
  for (const unusable of ['has space', 'x'.repeat(193)]) {
    expect((await seenWith({ 'X-Fission-Request-ID': unusable }))['x-fission-request-id']).toMatch(UUID);
  }
});

test("callers cannot set the platform's headers, or hop-by-hop ones", async () => {
  const forged = ['X-Fission-Function-Name', 'X-Fission-Params-Role', 'X_Fission_Params_Role', 'X-Isomer-Control'];
  const seen = await seenWith({
    ...Object.fromEntries([...forged, 'X-Hop', 'Proxy-Authorization', 'TE'].map((name) => [name, 'forged'])),
    connection: 'close, X-Hop, X-Fission-Function-Uid',
  });
  expect(JSON.stringify(seen)).not.toContain('forged');
  expect(seen['x-fission-function-uid']).toBe(served.fn.metadata.uid);
});

test("functions cannot set the platform's headers, and keep their own", async () => {
  await h.serve({ relativeurl: '/sly' }, (_, res) => {
    res.writeHead(503, 'Not Today', {
      'X-Fission-Component': 'forged',
      'X-Fission-Route-Miss': 'forged',
      'X-Fission-Request-Id': 'forged',
      'X-Isomer-Call-Id': 'forged',
      'X-Isomer-Refused': 'forged',
      Connection: 'X-Hop',
      'X-Hop': 'forged',
      'Set-Cookie': ['a=1', 'b=2'],
      'X-Content-Type-Options': 'own',
      'Access-Control-Allow-Origin': '*',
    });
    res.end('mine');
  });
  const { status, text, headers } = await h.call('/sly');
  expect([status, text]).toEqual([503, 'mine']);
  expect(JSON.stringify(headers)).not.toContain('forged');
  expect(headers).toMatchObject({ 'set-cookie': ['a=1', 'b=2'], 'x-content-type-options': 'own' });
  expect(headers['access-control-allow-origin']).toBe('*');
  expect(headers.vary).toBeUndefined();
});

test('a file name in UTF-8 arrives byte for byte', async () => {
  const disposition = Buffer.from('attachment; filename="résumé €.pdf"').toString('latin1');
  await h.serve({ relativeurl: '/download' }, (req) =>
    req.socket.write(`HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Disposition: ${disposition}\r\n\r\nok`, 'latin1'),
  );
  expect(await h.call('/download')).toMatchObject({ text: 'ok', headers: { 'content-disposition': disposition } });
});

describe('forwarding headers', () => {
  const claimed = {
    host: 'router.test',
    'X-Forwarded-For': '198.51.100.1, 203.0.113.9, 10.0.0.7',
    'X-Forwarded-Proto': 'https',
    'X-Forwarded-Host': 'shop.test',
    'X-Real-IP': '192.0.2.1',
  };

  test('are believed from a trusted proxy, as far back as the first outsider', async () => {
    const seen = await seenWith(claimed);
    expect(seen).toMatchObject({
      'x-forwarded-for': '198.51.100.1, 203.0.113.9, 10.0.0.7, 127.0.0.1',
      'x-real-ip': '203.0.113.9',
      'x-forwarded-proto': 'https',
      'x-forwarded-host': 'shop.test',
    });
    expect(seen.forwarded).toBeUndefined();
  });

  test('are replaced for anyone else', async () => {
    const router = await h.startRouter({ ROUTER_TRUSTED_PROXIES: '10.0.0.0/8' });
    expect(await seenWith({ ...claimed, Forwarded: 'for=192.0.2.1' }, router)).toMatchObject({
      'x-forwarded-for': '127.0.0.1',
      'x-real-ip': '127.0.0.1',
      'x-forwarded-proto': 'http',
      'x-forwarded-host': 'router.test',
      forwarded: 'host=router.test;',
    });
    await router.stop();
  });

  test('a mistyped range is refused at start', async () => {
    await expect(h.startRouter({ ROUTER_TRUSTED_PROXIES: '10.0.0.0/33' })).rejects.toThrow('ROUTER_TRUSTED_PROXIES');
  });
});

describe('CORS', () => {
  const preflight = (path, origin) =>
    h.call(path, { method: 'OPTIONS', headers: { origin, 'access-control-request-method': 'POST' } });
  const permissive = (_, res) => res.writeHead(200, { 'Access-Control-Allow-Origin': 'https://own.test' }).end('ran');
  const corsOf = ({ headers }) =>
    Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('access-')));

  test('a listed origin is allowed; another is refused its preflight but still reaches the function', async () => {
    const corsConfig = {
      allowOrigins: ['https://app.test'],
      allowHeaders: ['X-A', 'X-B'],
      exposeHeaders: ['X-Total'],
      allowCredentials: true,
      maxAge: '10m',
    };
    await h.serve({ relativeurl: '/cors', corsConfig }, permissive);
    const allowed = await preflight('/cors', 'https://app.test');
    expect(allowed.status).toBe(204);
    expect(corsOf(allowed)).toEqual({
      'access-control-allow-origin': 'https://app.test',
      'access-control-allow-methods': 'GET, POST',
      'access-control-allow-headers': 'X-A, X-B',
      'access-control-allow-credentials': 'true',
      'access-control-max-age': '600',
    });
    expect(corsOf(await h.call('/cors', { headers: { origin: 'https://app.test' } }))).toEqual({
      'access-control-allow-origin': 'https://app.test',
      'access-control-allow-credentials': 'true',
      'access-control-expose-headers': 'X-Total',
    });
    expect(await preflight('/cors', 'https://evil.test')).toMatchObject({
      status: 403,
      text: 'cross-origin requests not permitted\n',
    });
    const other = await h.call('/cors', { headers: { origin: 'https://evil.test' } });
    expect([other.text, corsOf(other)]).toEqual(['ran', {}]);
  });

  test('a preflight is answered by the trigger that would serve the call', async () => {
    const origin = 'https://app.example';
    for (const method of ['GET', 'PUT']) {
      await h.serve({ relativeurl: '/shared', methods: [method], corsConfig: { allowOrigins: [origin] } });
    }
    const headers = { origin, 'access-control-request-method': 'PUT' };
    const reply = await h.call('/shared', { method: 'OPTIONS', headers });
    expect(reply.headers['access-control-allow-methods']).toBe('PUT');
  });

  test('* allows all, an empty list none, and without a config the function decides', async () => {
    await h.serve({ relativeurl: '/any', corsConfig: { allowOrigins: ['*'] } }, permissive);
    await h.serve({ relativeurl: '/none', corsConfig: {} }, permissive);
    await h.serve({ relativeurl: '/own', methods: ['OPTIONS'] }, permissive);
    expect((await preflight('/any', 'https://x.test')).headers['access-control-allow-origin']).toBe('*');
    expect((await preflight('/none', 'https://x.test')).status).toBe(403);
    expect((await preflight('/_version', 'https://x.test')).status).toBe(403);
    expect((await preflight('/own', 'https://x.test')).headers['access-control-allow-origin']).toBe('https://own.test');
  });
});
