import { once } from 'node:events';
import { eventually } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import { replyTo, serveAll, tagged, withId } from './harness.ts';

const HTML = 'text/html; charset=utf-8';
const TEXT = 'text/plain; charset=utf-8';
const JSON_TYPE = 'application/json; charset=utf-8';
const BYTES = 'application/octet-stream';
const typed = (type) => ({ 'content-type': type });
const ok = (body, headers = '') => `async () => ({ status: 200, body: ${body}, headers: { ${headers} } })`;
const using = (code) => `({ request, response }) => { ${code} }`;

/** Name, handler, and the status, text and headers of its reply. */
const CASES = [
  ['string', ok("'é'"), 200, 'é', { ...typed(HTML), 'content-length': '2' }],
  [
    'typed string',
    ok("'é'", "'Content-Type': 'image/svg+xml; charset=latin1'"),
    200,
    'é',
    typed('image/svg+xml; charset=utf-8'),
  ],
  ['wrong length', ok("'abc'", "'Content-Length': 1"), 200, 'abc', {}],
  ['Buffer', ok("Buffer.from('a')"), 200, 'a', typed(BYTES)],
  ['Uint8Array', ok('Uint8Array.of(96, 97, 98).subarray(1)'), 200, 'ab', typed(BYTES)],
  ['Blob', ok("new Blob(['a'], { type: 'text/plain' })"), 200, 'a', typed(TEXT)],
  ['object', ok('{ a: 1 }'), 200, '{"a":1}', typed(JSON_TYPE)],
  ['zero', ok('0'), 200, '0', typed(JSON_TYPE)],
  ['null', ok('null'), 200, '', { 'content-length': '0' }],
  ['204', `() => ({ status: 204, body: 'a' })`, 204, '', {}],
  ['Readable', ok("require('stream').Readable.from(['a', 'b'])"), 200, 'ab', { 'transfer-encoding': 'chunked' }],
  ['web stream', ok("new Response('ab').body"), 200, 'ab', {}],
  ['generator', ok("(async function* () { yield 'a'; yield Buffer.from('b'); })()"), 200, 'ab', {}],
  [
    'two cookies',
    ok("''", "'Set-Cookie': ['a=1', 'b=2'], 'X-N': 1"),
    200,
    '',
    { 'set-cookie': ['a=1', 'b=2'], 'x-n': '1' },
  ],
  [
    'Response',
    `() => Response.json([1], { status: 201, headers: [['set-cookie', 'a=1'], ['set-cookie', 'b=2']] })`,
    201,
    '[1]',
    { ...typed(JSON_TYPE), 'set-cookie': ['a=1', 'b=2'] },
  ],
  [
    'gzip',
    ok("require('zlib').gzipSync('a')", "'Content-Encoding': 'gzip'"),
    200,
    expect.any(String),
    { 'content-encoding': 'gzip' },
  ],
  ['fetched', `({ request }) => fetch('http://' + request.headers.host + '/gzip')`, 200, 'a', {}],
  ['returned response', `({ response }) => response.status(201).json({ a: 1 })`, 201, '{"a":1}', {}],
  [
    'copied context',
    `(context) => { ({ ...context }).response.set('a', '1'); Object.create(context).response.send('a'); }`,
    200,
    'a',
    { a: '1' },
  ],
  [
    'headers',
    using(
      `response.set({ a: 1 }).append('a', ['2']).header('b', response.get('A').length).vary('X').vary('Y').links({ next: '/2' }).type('png').end()`,
    ),
    200,
    '',
    { a: '1, 2', b: '2', vary: 'X, Y', link: '</2>; rel="next"', ...typed('image/png') },
  ],
  [
    'writeHead',
    using(`response.writeHead(201, 'Made', ['set-cookie', 'a=1', 'set-cookie', 'b=2']).end('a')`),
    201,
    'a',
    { 'set-cookie': ['a=1', 'b=2'] },
  ],
  ['sendStatus', using('response.sendStatus(404)'), 404, 'Not Found', typed(TEXT)],
  [
    'redirect',
    using(`response.redirect(301, '/a b')`),
    301,
    'Moved Permanently. Redirecting to /a%20b',
    { location: '/a%20b' },
  ],
  [
    'cookies',
    using(`response.cookie('a', { b: 1 }, { maxAge: 2000, httpOnly: true }).clearCookie('c').end()`),
    200,
    '',
    {
      'set-cookie': [
        expect.stringMatching(/^a=j%3A%7B%22b%22%3A1%7D; Max-Age=2; Path=\/; Expires=.*; HttpOnly$/),
        'c=; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT',
      ],
    },
  ],
  [
    'attachment',
    using(`response.locals.a = 'a'; response.attachment('x/a b.txt').send(response.locals.a)`),
    200,
    'a',
    { 'content-disposition': 'attachment; filename="a b.txt"', ...typed(TEXT) },
  ],
  [
    'format',
    using(`response.format({ text: () => response.send('a'), html: () => {} })`),
    200,
    'a',
    { vary: 'Accept', ...typed(TEXT) },
  ],
  [
    'jsonp',
    using(`request.query = { callback: 'f<' }; response.jsonp(1)`),
    200,
    `/**/ typeof f === 'function' && f(1);`,
    {},
  ],
  ['sendFile', using(`response.sendFile(__dirname + '/page.html')`), 200, '<p>page', typed(HTML)],
  [
    'download',
    using(`response.download('page.html', 'a b.html')`),
    200,
    '<p>page',
    { 'content-disposition': 'attachment; filename="a b.html"' },
  ],
  ['missing file', using(`response.sendFile('none', { root: '.' })`), 404, 'Not Found', {}],
  ['file outside root', using(`response.sendFile('../index.js', { root: 'public' })`), 403, 'Forbidden', {}],
  [
    'file callback',
    using(`response.sendFile('none', { root: '.' }, (error) => response.send(error.code))`),
    200,
    'ENOENT',
    {},
  ],
  ['later, after a status', using(`response.status(200); setTimeout(() => response.send('a'), 20)`), 200, 'a', {}],
  [
    'later, by a framework that swaps the prototype',
    using(
      `Object.setPrototypeOf(response, require('http').ServerResponse.prototype); setTimeout(() => response.end('a'), 20)`,
    ),
    200,
    'a',
    {},
  ],
  ['later, by a pipe', using(`fs.createReadStream('page.html').pipe(response)`), 200, '<p>page', {}],
  ["later, in Fission's way", using(`setTimeout(() => response.send('a'), 20); return {}`), 200, 'a', {}],
];

const FAILURES = [
  ['throw', `() => { throw new Error('sync') }`, 'Error: sync'],
  [
    'reject',
    `async ({ response }) => { response.type('png').set('content-encoding', 'gzip'); await 0; null.a }`,
    'TypeError',
  ],
  ['bad status', `() => ({ status: '200' })`, "whole number from 200 to 999, not '200'"],
  ['bad header', ok("''", "a: 'b\\nc'"), 'Invalid character in header'],
  ['circular body', ok('(() => { const a = {}; a.a = a; return a })()'), 'circular'],
  ['stream that fails at once', ok("fs.createReadStream('none')"), 'ENOENT'],
  ['throw in a timer', `() => new Promise(() => setTimeout(() => { throw new Error('timer') }))`, 'Error: timer'],
];

const NO_STATUS = [
  ['nothing', 'async () => {}'],
  ['empty', '() => ({})'],
  ['a string', `({ response }) => 'a'`],
  ['only a body', `async ({ response }) => ({ body: 'a' })`],
  ['a body and a header', `({ response }) => { response.set('a', '1'); return { body: 'a' } }`],
  ['statusCode', `({ response }) => ({ statusCode: 200 })`],
];

const runtime = await serveAll(
  {
    ...Object.fromEntries([...CASES, ...FAILURES, ...NO_STATUS]),
    etag: ok("'a'", `ETag: '"1"'`),
    broken: ok("(async function* () { yield 'a'; throw new Error('midway') })()"),
    endless: ok("new ReadableStream({ start: (c) => c.enqueue('a'), cancel: () => console.log('cancelled') })"),
    flood: ok('(async function* () { for (globalThis.sent = 0; sent < 1000; sent++) yield Buffer.alloc(1 << 20) })()'),
    sent: ok('sent'),
    refusal1: `() => ({ status: 503, headers: { 'X-Isomer-Refused': 'busy' } })`,
    refusal2: using(`response.writeHead(503, { 'x-isomer-refused': 'busy' }).end()`),
    refusal3: using(
      `Object.setPrototypeOf(response, require('http').ServerResponse.prototype).setHeader('x-isomer-refused', 'busy').writeHead(503).end()`,
    ),
  },
  { files: { 'page.html': '<p>page' } },
);
const path = (name) => `/${encodeURIComponent(name)}`;

test.each(CASES)('sends %s', async (name, _, status, text, headers) => {
  expect(await runtime.call(path(name))).toMatchObject({ status, text, headers });
});

test('HEAD, conditional and range requests', async () => {
  expect(await runtime.call('/string', { method: 'HEAD' })).toMatchObject({
    text: '',
    headers: { 'content-length': '2' },
  });
  expect((await runtime.call('/etag', { headers: { 'if-none-match': '"1"' } })).status).toBe(304);
  expect((await runtime.call('/etag', { headers: { 'if-none-match': '"2"' } })).status).toBe(200);
  expect(await runtime.call('/sendFile', { headers: { range: 'bytes=3-' } })).toMatchObject({
    status: 206,
    text: 'page',
  });
});

test.each(FAILURES)('%s gives a plain 500, and logs the stack', async (name, _, logged) => {
  const id = 100 + FAILURES.findIndex((failure) => failure[0] === name);
  const reply = await runtime.call(path(name), withId(id));
  expect(reply).toMatchObject({ status: 500, text: 'Internal server error', headers: typed(TEXT) });
  expect(reply.headers['content-encoding']).toBeUndefined();
  const ownLines = () => runtime.lines().filter((line) => line.startsWith(tagged(id, '')));
  await eventually(() => expect(ownLines().join('\n')).toContain(logged));
  // An error from the system carries no stack.
  if (logged !== 'ENOENT') await runtime.printed(tagged(id, '    at '));
});

test.each(NO_STATUS)('a result of %s fails at once, and names the fix', async (name) => {
  const reply = await runtime.call(path(name), withId(2));
  expect(reply).toMatchObject({ status: 500, text: expect.stringContaining('Return { status: 200, body }') });
  await runtime.printed(tagged(2, reply.text));
});

test.each(['/refusal1', '/refusal2', '/refusal3'])('%s cannot pass for a refusal', async (path) => {
  const { status, headers } = await runtime.call(path);
  expect([status, headers['x-isomer-refused']]).toEqual([503, undefined]);
});

describe('a stream', () => {
  test('that fails midway cuts the connection', async () => {
    await expect(runtime.call('/broken')).rejects.toMatchObject({ code: 'ECONNRESET' });
    await runtime.printed('midway');
  });

  test('is cancelled when the caller leaves', async () => {
    const outgoing = runtime.open('/endless');
    await once(outgoing, 'response');
    outgoing.destroy();
    await runtime.printed('cancelled');
  });

  test('is read no faster than the caller reads', async () => {
    const outgoing = runtime.open('/flood');
    await once(outgoing, 'response');
    expect((await runtime.call('/sent')).json).toBeLessThan(100);
    outgoing.destroy();
  });
});

test('a function with two parameters calls back', async () => {
  const { call, open, printed } = await serveAll(
    {
      later: `(_, callback) => { setTimeout(() => callback(201, { a: 1 }, { b: '2' })); return { status: 200 } }`,
      direct: `({ response }) => { setTimeout(() => response.send('a')) }`,
      twice: `(_, callback) => { callback(200, 'first'); callback(200, 'second') }`,
      errorFirst: `(_, callback) => callback(null, 'a')`,
      rejects: `async () => { throw new Error('a') }`,
      dangling: `() => { sleep(1).then(() => null.a) }`,
    },
    { callback: true },
  );
  expect(await call('/later')).toMatchObject({ status: 201, json: { a: 1 }, headers: { b: '2' } });
  expect((await replyTo(open('/direct'))).text).toBe('a');
  expect((await call('/twice')).text).toBe('first');
  await printed('A result was dropped');
  expect(await call('/errorFirst')).toMatchObject({
    status: 500,
    text: expect.stringContaining('callback(200, body)'),
  });
  expect((await call('/rejects')).status).toBe(500);
  expect((await call('/dangling')).status).toBe(500);
});
