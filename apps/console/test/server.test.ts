import { eventually } from '@isomer/service/testing';
import * as fc from 'fast-check';
import { contentOf, readStart } from '../src/http/content.ts';
import { CODE_LIFE_MS, signInUrl } from '../src/sessions/codes.ts';
import { LONG_TOKEN, ORIGIN, SECRET, startRig, UNREVIEWABLE } from './rig.ts';

const FUNCTIONS = '/api/namespaces/acme/functions';
let rig;
let web;
beforeEach(async () => {
  rig = await startRig();
  web = rig.replica();
});
afterEach(() => rig.close());

const statusOf = async (answer) => (await answer).status;
const bodyOf = async (answer) => (await answer).json();

describe('a token', () => {
  test("gives its own rights, and never the console's client's", async () => {
    const [acme, root] = await Promise.all([
      web.signIn({ token: ' "Bearer of-\r\nacme"\n' }),
      web.signIn({ token: 'of-root' }),
    ]);
    expect(acme.session).toMatchObject({ namespaces: ['acme'], isNamespaceListComplete: false, isOperator: false });
    expect(root.session).toMatchObject({
      namespaces: ['acme', 'bolt', 'default'],
      defaultNamespace: 'default',
      isOperator: true,
    });
    expect(await bodyOf(web.ask(FUNCTIONS, acme.headers))).toEqual({ functions: [], isTruncated: false });
    for (const page of ['functions', 'functions/a/logs', 'releases', 'access']) {
      expect(await statusOf(web.ask(`/api/namespaces/bolt/${page}`, acme.headers))).toBe(403);
    }
    expect(await statusOf(web.ask('/api/namespaces/bolt/functions', root.headers))).toBe(200);
  });

  test.each([
    [{ token: 'wrong' }],
    [{ token: '' }],
    [{ token: 'é' }],
    [{}],
    [{ code: signInUrl(ORIGIN, SECRET).split('=')[1] }],
  ])('is refused as %j', async (given) => {
    expect(await web.signIn(given)).toMatchObject({ status: 401, cookies: [], session: { code: 'BAD_CREDENTIALS' } });
  });

  test('that Kubernetes stops accepting signs its user out', async () => {
    const { headers } = await web.signIn({ token: 'of-acme' });
    rig.users.delete('of-acme');
    for (const path of [FUNCTIONS, `${FUNCTIONS}/a/logs`]) {
      expect(await bodyOf(web.ask(path, headers))).toMatchObject({ code: 'SIGNED_OUT' });
    }
    expect(await bodyOf(web.ask('/api/session', headers))).toEqual({ isSignedIn: false, method: 'token' });
  });

  test('is sealed, in cookies that a browser keeps', async () => {
    const { cookies, headers } = await web.signIn(
      { token: LONG_TOKEN, namespace: 'acme' },
      { origin: 'https://127.0.0.1:8899' },
    );
    for (const cookie of cookies) {
      expect(cookie).toMatch(/^isomer-console-8899.*; Path=\/api; HttpOnly; Secure; SameSite=Strict$/);
      expect(cookie.length).toBeLessThan(4096);
      expect(Buffer.from(cookie.split(/[=;]/)[1], 'base64url').toString()).not.toContain('eeeeeeee');
    }
    expect(await bodyOf(web.ask('/api/session', headers))).toMatchObject({ user: 'ada', namespaces: ['acme'] });
    rig.users.set(LONG_TOKEN + LONG_TOKEN, 'bob');
    expect(await web.signIn({ token: LONG_TOKEN + LONG_TOKEN })).toMatchObject({ status: 413, cookies: [] });
  });
});

test('a namespace is called missing only if Kubernetes says so, and not if the user may not ask', async () => {
  const [acme, root] = await Promise.all([web.signIn({ token: 'of-acme' }), web.signIn({ token: 'of-root' })]);
  const accessTo = (namespace, { headers }) => bodyOf(web.ask(`/api/namespaces/${namespace}/access`, headers));
  expect(await accessTo('typo', root)).toEqual({ isMissing: true });
  expect(await accessTo('bolt', root)).toEqual({});
  expect(await accessTo('acme', acme)).toEqual({});
});

describe('a session', () => {
  test('needs both its cookie and its CSRF token, which no later answer repeats', async () => {
    const [{ headers }, other] = await Promise.all([
      web.signIn({ token: 'of-acme' }),
      web.signIn({ token: 'of-acme' }),
    ]);
    const { cookie } = headers;
    const altered = cookie.replace(/=./, (start) => (start === '=A' ? '=B' : '=A'));
    for (const given of [
      {},
      { cookie },
      { ...other.headers, cookie },
      { ...headers, cookie: '' },
      { ...headers, cookie: altered },
    ]) {
      expect(await statusOf(web.ask(FUNCTIONS, given))).toBe(401);
      expect(await bodyOf(web.ask('/api/session', given))).toMatchObject({ isSignedIn: false });
    }
    expect(await (await web.ask('/api/session', headers)).text()).not.toContain(headers['x-csrf-token']);
  });

  test('works on every replica with the same key, until it expires', async () => {
    const { headers } = await web.signIn({ token: 'of-acme' });
    expect(await statusOf(rig.replica({ secret: 'another' }).ask(FUNCTIONS, headers))).toBe(401);
    await rig.clock.advance(12 * 3_600_000 - 1);
    expect(await statusOf(rig.replica().ask(FUNCTIONS, headers))).toBe(200);
    await rig.clock.advance(1);
    expect(await statusOf(web.ask(FUNCTIONS, headers))).toBe(401);
  });

  test('is left alone by a sign-in that fails halfway', async () => {
    rig.users.set('of-nobody', UNREVIEWABLE);
    expect(await web.signIn({ token: 'of-nobody' })).toMatchObject({ status: 403, cookies: [] });
  });

  test('is ended by signing out', async () => {
    const { headers } = await web.signIn({ token: 'of-acme' });
    const response = await web.ask('/api/session', headers, { method: 'DELETE' });
    expect(response.headers.getSetCookie()).toEqual(Array(3).fill(expect.stringContaining('=; Max-Age=0')));
    expect(await statusOf(web.ask(FUNCTIONS, headers))).toBe(401);
  });
});

test('a code signs in until it expires, or only once, and nothing else does where codes are used', async () => {
  const local = rig.replica({ signIn: 'code' });
  const codeOf = (once, secret = SECRET) =>
    signInUrl(ORIGIN, secret, { now: rig.clock.now(), once }).split('#code=')[1];
  const [code, single] = [codeOf(false), codeOf(true)];
  const tries = [code, code, single, single, single.replace('.1.', '.0.'), `9${code}`, codeOf(false, 'another'), ''];
  const statuses = [];
  for (const one of tries) statuses.push((await local.signIn({ code: one })).status);
  expect(statuses).toEqual([200, 200, 200, 401, 401, 401, 401, 401]);
  expect((await local.signIn({ token: 'of-root' })).status).toBe(401);
  const { headers } = await local.signIn({ code });
  expect(await statusOf(web.ask(FUNCTIONS, headers))).toBe(401);
  await rig.clock.advance(CODE_LIFE_MS);
  expect((await local.signIn({ code })).session.hint).toContain('isomer console');
  rig.users.delete('own');
  expect(await statusOf(local.ask(FUNCTIONS, headers))).toBe(503);
});

test.each([
  [{ origin: ORIGIN, 'sec-fetch-site': 'same-origin' }, 200],
  [{ origin: 'https://console.example.com' }, 200],
  [{ origin: 'http://127.0.0.1:8888' }, 403],
  [{ origin: 'null' }, 403],
  [{ 'sec-fetch-site': 'same-site' }, 403],
  [{ 'content-type': 'text/plain' }, 400],
])('signing in with the headers %j gives %d', async (headers, status) => {
  const proxied = rig.replica({ variables: { CONSOLE_PUBLIC_URL: 'https://console.example.com/' } });
  expect((await proxied.signIn({ token: 'of-acme' }, headers)).status).toBe(status);
});

test('it answers to addresses and its own names only, and every answer has the policy', async () => {
  const named = rig.replica({
    variables: { CONSOLE_PUBLIC_URL: 'https://c.example.com', CONSOLE_ALLOWED_HOSTS: 'console.fission' },
  });
  const hosts = {
    'localhost:1': 200,
    '[::1]': 200,
    'c.example.com': 200,
    'console.fission': 200,
    'localhost.other.test': 421,
  };
  const answers = [[await web.ask(FUNCTIONS), 401]];
  for (const [host, status] of Object.entries(hosts))
    answers.push([await named.ask(`http://${host}/api/session`), status]);
  for (const [answer, status] of answers) {
    expect(answer.status).toBe(status);
    expect(Object.fromEntries(answer.headers)).toMatchObject({
      'content-security-policy': expect.stringMatching(/^default-src 'none';.*frame-ancestors 'none'; sandbox$/),
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
  }
});

test('bad input is refused with its cause, and a part that is off says how to turn it on', async () => {
  const { headers } = await web.signIn({ token: 'of-acme' });
  const call = (fields) => web.post(`${FUNCTIONS}/a/test`, { method: 'GET', ...fields }, headers);
  const cases = [
    [web.ask('/api/namespaces/a%2F..%2Fb/functions', headers), 400, 'not a valid namespace'],
    [web.ask(`${FUNCTIONS}/a%3Fwatch`, headers), 400, 'not a valid name'],
    [web.ask('/api/namespaces/acme/series?range=1y', headers), 400, 'range'],
    [web.ask('/api/namespaces/acme/series', headers), 501, 'billing.enabled'],
    [web.ask('/api/nothing', headers), 404, 'no such request'],
    [web.post('/api/namespaces/acme/dead-letters/redrive', {}, headers), 400, 'ids or all'],
    [web.post('/api/namespaces/acme/dead-letters/purge', { ids: ['a'] }, headers), 400, 'ids'],
    [web.post('/api/session', { token: 'x'.repeat(40_000) }), 413, '32 KiB'],
    [web.post('/api/session', null), 400, 'no object'],
    [call({ headers: [['a', 'b\r\nc: d']] }), 400, 'one line'],
    [call({ headers: [['X-Isomer-Token', 'other']] }), 400, 'sets itself'],
    [
      web.post(
        `${FUNCTIONS}/stream/test`,
        {
          method: 'GET',
          headers: [
            ['Host', 'a'],
            ['host', 'b'],
          ],
        },
        headers,
      ),
      400,
      'one Host',
    ],
    [call({ body: 'é'.repeat(600_000) }), 413, '1 MiB'],
  ];
  for (const [answer, status, cause] of cases) {
    expect([await statusOf(answer), await (await answer).text()]).toEqual([status, expect.stringContaining(cause)]);
  }
});

test('a followed log frees its place and its connection, however it ends', async () => {
  const { headers } = await web.signIn({ token: 'of-acme' });
  const follow = (path = FUNCTIONS) => web.ask(`${path}/a/logs/follow`, headers);
  async function fill() {
    const streams = await Promise.all(Array.from({ length: 8 }, () => follow()));
    expect(streams.map(({ status }) => status)).toEqual(Array(8).fill(200));
    expect(await bodyOf(follow())).toMatchObject({ code: 'BUSY' });
    const readers = streams.map(({ body }) => body.pipeThrough(new TextDecoderStream()).getReader());
    for (const reader of readers) {
      await reader.read();
      expect(JSON.parse((await reader.read()).value).line.text).toBe('<b>red</b>');
    }
    return readers;
  }
  const refused = JSON.parse(await (await follow('/api/namespaces/bolt/functions')).text());
  expect(refused.failure.code).toBe('FORBIDDEN');
  const endings = [
    (readers) => Promise.all(readers.map((reader) => reader.cancel())),
    () => rig.clock.advance(5 * 60_000),
    () => web.stop(),
  ];
  for (const end of endings) {
    const readers = await fill();
    await end(readers);
    for (const reader of readers) expect((await reader.read()).done).toBe(true);
    await eventually(() => expect(rig.followers.size).toBe(0));
  }
});

test('a test call shows what came of an answer that breaks off or never ends', async () => {
  const { headers } = await web.signIn({ token: 'of-acme' });
  const call = (path) => bodyOf(web.post(`${FUNCTIONS}/stream/test`, { method: 'GET', path }, headers));
  const body = { text: 'so far', isTruncated: true };
  expect(await call('/cut')).toMatchObject({ body, note: expect.stringContaining('broke off') });
  const endless = call('/');
  await eventually(() => expect(rig.followers.size).toBe(1));
  await eventually(async () => {
    await rig.clock.advance(10_000);
    expect(rig.followers.size).toBe(0);
  });
  expect(await endless).toMatchObject({ body, note: expect.stringContaining('10 s') });
});

test("headers that the router finds too large are not reported as the function's answer", async () => {
  const { headers } = await web.signIn({ token: 'of-acme' });
  const call = { method: 'GET', headers: Array(3).fill(['a', 'x'.repeat(8000)]) };
  const result = await bodyOf(web.post(`${FUNCTIONS}/stream/test`, call, headers));
  expect(result).toMatchObject({ status: 431, isFromPlatform: true });
});

test("its port takes a long token beside a domain's other cookies, and outwaits a proxy's idle connections", async () => {
  const running = await rig.serve();
  try {
    const { headers } = await web.signIn({ token: LONG_TOKEN });
    const cookie = `${headers.cookie.replaceAll('8899', new URL(running.url).port)}; other=${'x'.repeat(8000)}`;
    const response = await fetch(`${running.url}/api/session`, { headers: { ...headers, cookie } });
    expect(await response.text()).toContain('"user":"ada"');
    expect(response.headers.get('keep-alive')).toBe('timeout=620');
  } finally {
    await running.stop();
  }
});

test('text stays text wherever it is cut, and other bytes arrive whole', async () => {
  const texts = fc.string({ unit: 'binary' }).filter((text) => !/\0|^\ufeff/.test(text));
  const property = fc.asyncProperty(texts, fc.nat(40), fc.uint8Array(), async (text, bound, noise) => {
    const bytes = Buffer.from(text);
    const content = contentOf(await readStart([bytes.subarray(0, 3), bytes.subarray(3)], bound));
    expect(content.isTruncated).toBe(bytes.length > bound);
    expect(text.startsWith(content.text)).toBe(true);
    expect(Buffer.byteLength(content.text)).toBeGreaterThan(Math.min(bound, bytes.length) - 4);
    const binary = Buffer.from([0xff, ...noise]);
    expect(contentOf({ bytes: binary, isTruncated: false })).toMatchObject({
      text: undefined,
      base64: binary.toString('base64'),
    });
  });
  await fc.assert(property);
});
