import { request } from 'node:http';
import { Duplex } from 'node:stream';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { MAX_HEAD_BYTES, ResponseParser } from '../src/upstream/response-parser.ts';

/** Feeds the pieces through one dirty, reused buffer, as a connection does, and then closes. */
function ours(pieces, method = 'GET') {
  let reading = { body: '' };
  let result;
  const parser = new ResponseParser({
    onContinue() {},
    onHead: ({ status, headers }) => Object.assign(reading, { status, headers }),
    onBody: (source, start, end) => {
      reading.body += source.toString('latin1', start, end);
    },
    onEnd(reusable, trailers = []) {
      result = { ...reading, trailers: trailers.flat(), reusable };
      reading = undefined;
    },
  });
  parser.expect(method, false);
  try {
    for (const piece of pieces) {
      if (result) return { ...result, reusable: false };
      const shared = Buffer.alloc(piece.length + 16, '\r\n');
      parser.feed(shared, shared.write(piece, 'latin1'));
    }
    parser.finish();
  } catch (error) {
    if (error.code !== 'MALFORMED_RESPONSE') throw error;
  }
  return result;
}

/** What `node:http`, and so llhttp, makes of the same bytes: undefined unless they hold a whole response. */
function llhttp(bytes, method) {
  return new Promise((resolve) => {
    const socket = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
    let response;
    let body = '';
    const conclude = () =>
      setImmediate(() => {
        const { statusCode: status, rawHeaders: headers, rawTrailers: trailers } = response ?? {};
        resolve(response?.complete ? { status, headers: [...headers], body, trailers: [...trailers] } : undefined);
      });
    const outgoing = request({ method, createConnection: () => socket }, (incoming) => {
      response = incoming.on('error', () => {});
      // Taken as llhttp delivers it: the stream would drop what it holds if stray bytes followed the response.
      incoming.push = (chunk) => {
        body += chunk?.toString('latin1') ?? '';
        return true;
      };
    });
    outgoing.on('error', () => {}).end();
    outgoing.once('socket', () => {
      socket.once('close', conclude).once('end', conclude);
      setImmediate(() => {
        socket.push(Buffer.from(bytes, 'latin1'));
        socket.push(null);
      });
    });
  });
}

function cut(bytes, places) {
  const edges = [0, ...places.map((place) => place % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return edges.slice(1).flatMap((end, at) => bytes.slice(edges[at], end) || []);
}

const anyBytes = (maxLength) => fc.uint8Array({ maxLength }).map((bytes) => Buffer.from(bytes).toString('latin1'));
const field = fc
  .tuple(fc.stringMatching(/^X[\w!#$%&'*+.^`|~-]{0,6}$/), fc.stringMatching(/^[\t -~\x80-\xff]{0,12}$/))
  .map(([name, value]) => `${name}:${value}\r\n`);
const fields = fc.array(field, { maxLength: 3 }).map((lines) => lines.join(''));
const chunk = fc
  .tuple(anyBytes(20).filter(Boolean), fc.constantFrom('', '', ';a', ';a=b', ';a="b c"'))
  .map(([data, extension]) => `${data.length.toString(16)}${extension}\r\n${data}\r\n`);
const framedBody = fc.oneof(
  anyBytes(30).map((body) => `Content-Length: ${body.length}\r\n\r\n${body}`),
  fc
    .tuple(fc.array(chunk, { maxLength: 3 }), fields)
    .map(([chunks, trailers]) => `Transfer-Encoding: chunked\r\n\r\n${chunks.join('')}0\r\n${trailers}\r\n`),
  anyBytes(30).map((body) => `\r\n${body}`),
);
const validResponse = fc
  .tuple(
    fc.constantFrom('', '', 'HTTP/1.1 100 Continue\r\n\r\n', 'HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n'),
    fc.constantFrom('HTTP/1.1 200 OK', 'HTTP/1.0 404 Not Found', 'HTTP/1.1 500', 'HTTP/1.1 204 ', 'HTTP/1.1 304 Same'),
    fc.constantFrom('', 'Connection: keep-alive\r\n', 'Connection: close\r\n'),
    fields,
    framedBody,
  )
  .map(([informational, statusLine, ...rest]) => `${informational}${statusLine}\r\n${rest.join('')}`);

const splinter = fc.oneof(
  anyBytes(2),
  fc.constantFrom('\r', '\n', '\r\n', ' ', '\t', ':', ';', ',', '0', '-', '+', '\0', '', ''),
  fc.constantFrom(
    'Content-Length: 2\r\n',
    'Transfer-Encoding: chunked\r\n',
    'Transfer-Encoding: gzip\r\n',
    ' folded\r\n',
  ),
);
const damagedResponse = fc
  .tuple(validResponse, fc.array(fc.tuple(fc.nat(), fc.nat(2), splinter, fc.boolean()), { minLength: 1, maxLength: 3 }))
  .map(([bytes, edits]) =>
    edits.reduce((text, [place, removed, inserted, atLineStart]) => {
      const anywhere = place % (text.length + 1);
      const at = atLineStart ? text.indexOf('\n', anywhere) + 1 : anywhere;
      return text.slice(0, at) + inserted + text.slice(atLineStart ? at : at + removed);
    }, bytes),
  );
const places = fc.array(fc.nat(), { maxLength: 6 });
const method = fc.constantFrom('GET', 'GET', 'GET', 'HEAD');
const numRuns = Number(process.env.ISOMER_FUZZ_RUNS ?? 3000);

test('a valid response is read as llhttp reads it, however it is split', async () => {
  await fc.assert(
    fc.asyncProperty(validResponse, places, method, async (bytes, cuts, verb) => {
      const expected = await llhttp(bytes, verb);
      expect(expected).toBeDefined();
      expect(ours(cut(bytes, cuts), verb)).toMatchObject(expected);
    }),
    { numRuns: numRuns / 3 },
  );
}, 600_000);

test('a damaged response is either refused or read as llhttp reads it, and splitting changes neither', async () => {
  const verdicts = { read: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(damagedResponse, places, method, async (bytes, cuts, verb) => {
      const whole = ours([bytes], verb);
      expect(ours(cut(bytes, cuts), verb)).toEqual(whole);
      verdicts[whole ? 'read' : 'refused']++;
      if (whole) expect({ ...(await llhttp(bytes, verb)), reusable: whole.reusable }).toEqual(whole);
    }),
    { numRuns },
  );
  expect(Math.min(verdicts.read, verdicts.refused)).toBeGreaterThan(numRuns / 10);
}, 600_000);

test.each([
  ['HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok', true],
  ['HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok and more', false],
  ['HTTP/1.1 200 OK\r\nConnection: x, Close\r\nContent-Length: 0\r\n\r\n', false],
  ['HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n', false],
  ['HTTP/1.1 204 No Content\r\nContent-Length: 5\r\n\r\n', false],
  ['HTTP/1.1 200 OK\r\n\r\nuntil the end', false],
])('after %j the connection can be used again: %s', (bytes, reusable) => {
  expect(ours([bytes]).reusable).toBe(reusable);
});

test.each([
  ['an unasked upgrade', 'HTTP/1.1 101 Switching Protocols\r\n\r\n'],
  ['a body cut short', 'HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort'],
  ['a huge head', `HTTP/1.1 200 OK\r\nX: ${'x'.repeat(MAX_HEAD_BYTES)}\r\n\r\n`],
  ['endless informational responses', `${'HTTP/1.1 103 \r\n\r\n'.repeat(5000)}HTTP/1.1 200 OK\r\n\r\n`],
])('%s is refused', (_, bytes) => {
  expect(ours([bytes])).toBeUndefined();
});
