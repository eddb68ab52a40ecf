import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { listen, parseSettings, silentLogger } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { identifyBy } from '../src/callers.ts';
import { accessSettings, start } from '../src/index.ts';
import { startRelay } from '../src/relay.ts';

const LOOPBACK = { host: '127.0.0.1', port: 0 };
const request = (path) => `GET ${path} HTTP/1.1\r\nHost: elsewhere\r\nConnection: close\r\n\r\n`;

const tokenOf = (namespace, signature = 'signed') => {
  const claims = JSON.stringify({ sub: `system:serviceaccount:${namespace}:isomer-developer` });
  return `e30.${Buffer.from(claims).toString('base64url')}.${signature}`;
};
/** As the executor does. */
const judge = ({ url, headers }) => (headers['x-isomer-token'].startsWith(tokenOf(url.split('/')[3])) ? 200 : 401);

const held = new Set();
let services;
beforeAll(async () => {
  const serviceNamed = (name) =>
    createServer((request, response) => {
      if (request.method === 'HEAD') return response.writeHead(judge(request)).end();
      if (request.url === '/echo') return request.pipe(response);
      if (request.url === '/refuse') return response.writeHead(413, { connection: 'close' }).end('too large');
      if (request.url !== '/hold') return response.end(name);
      held.add(response);
      response.on('close', () => held.delete(response));
    });
  services = await Promise.all(['a', 'b', 'c', 'd', 'e'].map((name) => listen(serviceNamed(name), LOOPBACK)));
});
afterAll(() => Promise.all(services.map((service) => service.close(0))));

const relays = [];
afterEach(async () => {
  await Promise.all(relays.splice(0).map((relay) => relay.close(0)));
  await eventually(() => expect(held.size).toBe(0));
});

async function relayWith(options = {}) {
  const usual = { service: new URL(services[0].url), maxConnections: 10, idleMs: 60_000, startMs: 60_000 };
  const relay = await startRelay(LOOPBACK, { ...usual, log: silentLogger, ...options });
  relays.push(relay);
  const dial = (bytes) => {
    const socket = connect(relay.port, LOOPBACK.host);
    if (bytes) socket.write(bytes);
    return socket;
  };
  return { ...relay, dial, url: `http://127.0.0.1:${relay.port}` };
}

test('each port leads to its own service, and one that is not installed gets no port', async () => {
  const names = ['ROUTER', 'ROUTER_INTERNAL', 'EXECUTOR', 'STORAGE', 'WORKFLOW'];
  const variables = Object.fromEntries(names.map((name, at) => [`ACCESS_${name}_URL`, services[at].url]));
  const access = await start({
    settings: parseSettings(accessSettings, variables),
    log: silentLogger,
    portOf: () => 0,
  });
  const answers = {};
  for (const [endpoint, port] of Object.entries(access.ports)) {
    const socket = connect(port, LOOPBACK.host);
    socket.write(request('/'));
    answers[endpoint] = (await text(socket)).at(-1);
  }
  await access.stop();
  expect(answers).toEqual({
    routerUrl: 'a',
    routerInternalUrl: 'b',
    executorUrl: 'c',
    storageUrl: 'd',
    workflowUrl: 'e',
  });
  expect(() => parseSettings(accessSettings, { ...variables, ACCESS_STATE_URL: 'statesvc' })).toThrow(
    'ACCESS_STATE_URL',
  );
});

test('a large body passes both ways unchanged, and an early refusal reaches its sender', async () => {
  const { url, dial } = await relayWith();
  const body = randomBytes(4 * 2 ** 20);
  const echoed = await (await fetch(`${url}/echo`, { method: 'POST', body })).arrayBuffer();
  expect(body.equals(Buffer.from(echoed))).toBe(true);
  expect(await text(dial('POST /refuse HTTP/1.1\r\nHost: a\r\nContent-Length: 999999\r\n\r\nsome'))).toMatch(
    /413.*too large/s,
  );
});

test('past the bound a caller gets 503 at once, and a caller who leaves frees both of its connections', async () => {
  const { dial } = await relayWith({ maxConnections: 1 });
  const first = dial(request('/hold'));
  await eventually(() => expect(held.size).toBe(1));
  expect(await text(dial(request('/')))).toMatch(/^HTTP\/1.1 503 .*ACCESS_MAX_CONNECTIONS/s);
  first.destroy();
  await eventually(() => expect(held.size).toBe(0));
  await eventually(async () => expect(await text(dial(request('/')))).toMatch(/^HTTP\/1.1 200/));
});

test('a namespace gets half of what is free, whatever its tokens, and unproven callers share one such part', async () => {
  const { dial } = await relayWith({ maxConnections: 8, identify: identifyBy(new URL(services[2].url)) });
  const ask = (path, token) => dial(request(path).replace('\r\n', `\r\nX-Isomer-Token: ${token}\r\n`));
  for (let n = 0; n < 4; n++) ask('/hold', tokenOf('acme', `signed-${n}`));
  await eventually(() => expect(held.size).toBe(4));
  expect(await text(ask('/', tokenOf('acme')))).toMatch(/^HTTP\/1.1 503 .*4 of its 8 .*acme/s);

  for (const token of [tokenOf('bolt', 'made-up'), 'junk']) ask('/hold', token);
  await eventually(() => expect(held.size).toBe(6));
  expect(await text(ask('/', tokenOf('core', 'made-up')))).toMatch(/^HTTP\/1.1 503 .*without a tenant's token/s);
  expect(await text(ask('/', tokenOf('bolt')))).toMatch(/^HTTP\/1.1 200/);
});

test('connections that have not finished a request take nothing from those that have', async () => {
  const { dial } = await relayWith({ maxConnections: 1 });
  const slow = dial(request('/').slice(0, -1));
  await once(slow, 'connect');
  expect(await text(dial(request('/')))).toMatch(/^HTTP\/1.1 200/);
  slow.destroy();
});

test('a caller that never speaks is cut, and so is a connection that falls silent', async () => {
  expect(await text((await relayWith({ startMs: 50 })).dial())).toBe('');
  expect(await text((await relayWith({ idleMs: 50 })).dial(request('/hold')))).toBe('');
});

test('a service that is down is named in a 503', async () => {
  const gone = await listen(createServer(), LOOPBACK);
  await gone.close(0);
  const response = await fetch((await relayWith({ service: new URL(gone.url) })).url);
  expect([response.status, (await response.json()).message]).toEqual([503, expect.stringContaining(`:${gone.port}`)]);
});

test('stopping lets a running request finish', async () => {
  const { dial, close } = await relayWith();
  const answer = text(dial(request('/hold')));
  await eventually(() => expect(held.size).toBe(1));
  const closed = close(60_000);
  await once(dial(), 'error');
  for (const response of held) response.end('late');
  expect(await answer).toMatch(/late$/);
  await closed;
});
