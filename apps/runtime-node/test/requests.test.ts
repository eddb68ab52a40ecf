import { createHash, randomBytes } from 'node:crypto';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseBodyLimit } from '../src/settings.ts';
import { folderWith, serveAll, startRuntime } from './harness.ts';

const MIB = 1024 * 1024;
const JSON_TYPE = 'application/json';
const FORM = 'application/x-www-form-urlencoded';
const handlers = {
  body: '({ request }) => ({ status: 200, body: { body: request.body } })',
  raw: '({ request }) => ({ status: 200, body: request.rawBody })',
  piped: '({ request }) => ({ status: 200, body: request })',
  ignore: `() => ({ status: 200, body: 'ignored' })`,
  form: 'async ({ request }) => ({ status: 200, body: [...(await request.formData())] })',
  members: `({ request: r }) => ({ status: 200, body: {
    query: r.query, params: r.params, userId: r.params.userId, path: r.path, originalUrl: r.originalUrl,
    referrer: r.get('Referrer'), header: r.header('X-REAL-IP'), is: [r.is('json'), r.is(['html'])],
    accepts: r.accepts('json', 'html'), language: r.acceptsLanguages(['en', 'fr']), range: r.range(10),
    ip: r.ip, ips: r.ips, host: r.host, hostname: r.hostname, subdomains: r.subdomains,
    protocol: r.protocol, secure: r.secure, xhr: r.xhr, stale: r.stale } })`,
};
const runtime = await serveAll(handlers);
const limited = await serveAll(handlers, {
  variables: { BODY_PARSER_LIMIT: '1b' },
  isomer: { env: { BODY_PARSER_LIMIT: '1KB' } },
});

const post = (path, type, body, headers = {}, target = runtime) =>
  target.call(path, { body, headers: { ...(type && { 'content-type': type }), ...headers } });
const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');

test.each([
  [JSON_TYPE, '{"a":"é"}', { a: 'é' }],
  ['Application/JSON; Charset="UTF-8"', '\uFEFF[1]', [1]],
  [JSON_TYPE, '', {}],
  [`${JSON_TYPE}; charset=utf-16`, Buffer.from('\uFEFF["é"]', 'utf16le').swap16(), ['é']],
  [FORM, 'a=1&a=2&b=x+%C3%A9&c[d]=', { a: ['1', '2'], b: 'x é', 'c[d]': '' }],
  [`${FORM}; charset=iso-8859-1`, 'a=%E9+b', { a: 'é b' }],
  ['text/csv', '\uFEFFa,é\r\n', 'a,é\r\n'],
  ['text/plain; charset=iso-8859-1', Buffer.from([0xe9]), 'é'],
  ['text/plain; charset=shift_jis', Buffer.from([0x82, 0xa0]), 'あ'],
  ['application/octet-stream', Buffer.from([0, 255]), { type: 'Buffer', data: [0, 255] }],
  ['image/png', 'x', undefined],
  [undefined, 'x', undefined],
])('parses a body of type %s (%#), and keeps its bytes', async (type, body, expected) => {
  expect((await post('/body', type, body)).json).toEqual({ body: expected });
  expect((await post('/raw', type, body)).bytes).toEqual(Buffer.from(body));
});

test("a call's idle timeout is not left on its connection for the next call", async () => {
  const { call } = await serveAll({
    timed: '({ request }) => (request.setTimeout(30_000), { status: 200 })',
    next: '({ request }) => ({ status: 200, body: { timeout: request.socket.timeout } })',
  });
  await call('/timed');
  expect(await call('/next')).toMatchObject({ reused: true, json: { timeout: 0 } });
});

test.each([null, 7, 'a'])("a workflow's step takes %j as its body", async (body) => {
  expect((await post('/body', JSON_TYPE, JSON.stringify(body), { 'x-fission-workflow-run': 'u' })).json).toEqual({
    body,
  });
});

test.each([
  [400, JSON_TYPE, '{"a":', {}, /not valid JSON/],
  [400, JSON_TYPE, 'null', {}, /object or an array/],
  [400, JSON_TYPE, '{}', { 'content-encoding': 'gzip' }, /not valid gzip/],
  [415, JSON_TYPE, '{}', { 'content-encoding': 'rar' }, /"rar".*Use gzip/],
  [415, 'text/plain; charset=klingon', 'a', {}, /"klingon"/],
  [413, FORM, 'a&'.repeat(10_000), {}, /10000 fields.*real Content-Type/],
])('answers %i to a bad body (%#)', async (status, type, body, headers, message) => {
  expect(await post('/body', type, body, headers)).toMatchObject({ status, text: expect.stringMatching(message) });
});

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('decompresses %s, within the limit', async (encoding, compress) => {
  const send = (path, text) => post(path, 'text/plain', compress(text), { 'content-encoding': encoding }, limited);
  expect((await send('/body', 'a'.repeat(1024))).json.body).toHaveLength(1024);
  expect((await send('/raw', 'a')).bytes).toEqual(compress('a'));
  expect(await send('/body', 'a'.repeat(1025))).toMatchObject({
    status: 413,
    text: expect.stringContaining('BODY_PARSER_LIMIT'),
  });
});

test('any bytes, however framed, are in rawBody and can also be read from the stream', () =>
  fc.assert(
    fc.asyncProperty(
      fc.uint8Array({ maxLength: 300 }),
      fc.constantFrom('text/plain', FORM, 'image/png'),
      fc.boolean(),
      async (bytes, type, chunked) => {
        for (const path of ['/raw', '/piped']) {
          const reply = await post(path, type, bytes, chunked ? { 'transfer-encoding': 'chunked' } : {});
          expect(reply.bytes).toEqual(Buffer.from(bytes));
        }
      },
    ),
    { numRuns: 40 },
  ));

test('any form arrives field for field', () => {
  const text = fc.string({ unit: 'grapheme' });
  return fc.assert(
    fc.asyncProperty(
      fc.dictionary(
        text.map((name) => `k${name}`),
        text,
      ),
      async (fields) => {
        const body = new URLSearchParams(fields).toString();
        expect((await post('/body', FORM, body)).json.body).toEqual(fields);
        expect((await post('/form', FORM, gzipSync(body), { 'content-encoding': 'gzip' })).json).toEqual(
          Object.entries(fields),
        );
      },
    ),
    { numRuns: 40 },
  );
});

test('takes 32 MiB and no more, and answers even if the function ignores them', async () => {
  const body = randomBytes(32 * MIB);
  expect(digest((await post('/raw', 'image/png', body)).bytes)).toBe(digest(body));
  expect((await post('/ignore', 'image/png', body, { connection: 'close' })).text).toBe('ignored');
  expect((await post('/ignore', 'image/png', Buffer.alloc(32 * MIB + 1), { connection: 'close' })).status).toBe(413);
});

test('a chunked body over the limit gets 413, and the connection goes on', async () => {
  const wire = limited.wire();
  wire.write(
    `POST /raw HTTP/1.1\r\nhost: a\r\ntransfer-encoding: chunked\r\n\r\n100000\r\n${'a'.repeat(MIB)}\r\n0\r\n\r\n`,
  );
  wire.write('GET /ignore HTTP/1.1\r\nhost: a\r\n\r\n');
  await eventually(() => expect(wire.text).toMatch(/^HTTP\/1.1 413 .*1024 bytes.*HTTP\/1.1 200 .*ignored$/s));
});

test('a body that is announced as too large is not asked for', async () => {
  const wire = limited.wire();
  wire.write('POST /raw HTTP/1.1\r\nhost: a\r\nexpect: 100-continue\r\ncontent-length: 2000\r\n\r\n');
  await eventually(() => expect(wire.text).toMatch(/^HTTP\/1.1 413 /));
});

test('BODY_PARSER_LIMIT is a size, or the function does not load', async () => {
  expect(['100', ' 1.5 kb', '2MiB', '1g', ''].map(parseBodyLimit)).toEqual([100, 1536, 2 * MIB, 1024 * MIB, 32 * MIB]);
  const misset = await startRuntime({ variables: { BODY_PARSER_LIMIT: 'lots' } });
  expect((await misset.specialize(folderWith())).json.message).toMatch(/BODY_PARSER_LIMIT must be a size.*"lots"/);
});

test("has Express's members, with the client as the router reports it", async () => {
  const reply = await post('/members/a%20b?q=1&q=a+b&r=?', JSON_TYPE, '{}', {
    accept: 'text/html, */*;q=0.1',
    'accept-language': 'fr',
    range: 'bytes=-3',
    referer: 'http://example.test/',
    'x-fission-params-Userid': Buffer.from('é').toString('latin1'),
    'x-forwarded-for': '192.0.2.1, 192.0.2.2, 10.0.0.1',
    'x-real-ip': '192.0.2.2',
    'x-forwarded-host': 'a.b.example.test:8443',
    'x-forwarded-proto': 'https',
    'x-requested-with': 'XMLHttpRequest',
  });
  expect(reply.json).toMatchObject({
    ...{ query: { q: ['1', 'a b'], r: '?' }, path: '/members/a%20b', originalUrl: '/members/a%20b?q=1&q=a+b&r=?' },
    ...{ referrer: 'http://example.test/', header: '192.0.2.2', is: ['json', false] },
    ...{ accepts: 'html', language: 'fr', range: [{ start: 7, end: 9 }], xhr: true, stale: true },
    ...{ ip: '192.0.2.2', ips: ['192.0.2.1', '192.0.2.2', '10.0.0.1'], protocol: 'https', secure: true },
    ...{ host: 'a.b.example.test:8443', hostname: 'a.b.example.test', subdomains: ['b', 'a'] },
  });
  const direct = await runtime.call('/members', {
    headers: { 'x-fission-params-Userid': Buffer.from('é').toString('latin1') },
  });
  expect(direct.json).toMatchObject({
    params: { userid: 'é' },
    userId: 'é',
    query: {},
    ip: '127.0.0.1',
    secure: false,
  });
});

test('takes 64 KiB of headers, sets no keep-alive limit, and serves an upgrade that is not to WebSocket', async () => {
  const reply = await runtime.call('/ignore', { headers: { cookie: 'a'.repeat(64 * 1024) } });
  expect(reply.text).toBe('ignored');
  expect(reply.headers['keep-alive']).toBeUndefined();
  expect((await post('/raw', 'text/plain', 'a', { connection: 'upgrade', upgrade: 'h2c' })).text).toBe('a');
});
