import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Hono } from 'hono';
import { createLogger, keepSecret, serve, tapLog } from '../src/index.ts';
import { MAX_LINE_BYTES } from '../src/logs/record.ts';

function loggerWith(options: Parameters<typeof createLogger>[0], isTTY = false) {
  const lines: string[] = [];
  const log = createLogger({ ...options, output: { isTTY, write: (line) => void lines.push(line) } });
  return { log: log.child({ service: 'router' }), lines, records: () => lines.map((line) => JSON.parse(line)) };
}

test('JSON is one object a line, from the chosen level up', () => {
  const { log, lines } = loggerWith({ format: 'json', level: 'warn' });
  log.info('hidden');
  log.warn({ route: '/a' }, 'slow');
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { level: 'warn', time: expect.stringMatching(/^\d{4}-.*Z$/), service: 'router', route: '/a', msg: 'slow' },
  ]);
});

test("text is for people, and a user's value cannot add a line or an escape sequence to it", () => {
  const { log, lines } = loggerWith({ format: 'text' });
  log.info({ name: 'a\n\u001b[2J', count: 2 }, 'deployed');
  expect(lines[0]).toMatch(/^\d\d:\d\d:\d\d\.\d{3} /);
  expect(lines[0]?.slice(13)).toBe('info  router: deployed name="a\\n\\u001b[2J" count=2\n');
});

test('a terminal gets text, in colour unless NO_COLOR is set', () => {
  const [coloured, plain] = [{}, { NO_COLOR: '1' }].map((variables) => {
    const { log, lines } = loggerWith({ variables }, true);
    log.warn('slow');
    return lines[0];
  });
  expect(coloured).toContain('\u001b[33mwarn ');
  expect(plain?.slice(13)).toBe('warn  router: slow\n');
});

test('text shows an error with its stack and causes, and no message can pass for an entry', () => {
  const { log, lines } = loggerWith({ format: 'text' });
  const err = new TypeError('outer\u009b2J', { cause: new Error('inner') });
  log.error({ err, name: '\u202e' }, 'failed\n12:00:00.000 info  router: forged\r');
  const [first, ...rest] = String(lines[0]).trimEnd().split('\n');
  expect(first).toMatch(/error router: failed$/);
  expect(rest.filter((line) => !line.startsWith('    '))).toEqual([]);
  expect(rest.join('\n')).toMatch(
    /name="\\u202e"\n +TypeError: outer\\u009b2J\n +at .*logger\.test.*caused by Error: inner/s,
  );
});

test('secrets go from messages, fields, bindings, errors and their causes, before any tap sees them', () => {
  const { log, lines, records } = loggerWith({ format: 'json', variables: { INGEST_TOKEN: 'from-variables' } });
  const tapped = [];
  using _ = tapLog(log, (record) => tapped.push(record));
  keepSecret(log, 'made-by-itself');
  const cause = new Error('no from-variables');
  const err = Object.assign(new Error('redis://:in-a-url@cache', { cause }), { command: { args: ['on-an-error'] } });
  log
    .child({ token: 'in-a-binding' })
    .error({ err, other: err, deep: { password: 'in-a-field' }, bytes: Buffer.from('ab') }, 'got made-by-itself');
  expect(lines[0]).not.toMatch(/from-variables|made-by-itself|in-a-|on-an-error/);
  expect(records()).toEqual(tapped);
  expect(tapped).toMatchObject([
    { msg: 'got [redacted]', bytes: '(2 bytes)', err: { type: 'Error', cause: { message: 'no [redacted]' } } },
  ]);
});

test('a secret that lies across the place where a text is cut is still masked', () => {
  const { log, lines } = loggerWith({ format: 'json' });
  log.info(`${'.'.repeat(3980)} amqp://u:${'s'.repeat(50)}@rabbit ${'.'.repeat(100)}`);
  expect(lines[0]).toMatch(/amqp:\/\/\[redacted\].*… \(\d+ more\)/);
});

test('whatever is logged is one bounded line of JSON that keeps its ids', async () => {
  const long = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(3000)).map(([text, times]) => text.repeat(times));
  const many = fc.nat(3000).map((count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, n])));
  await fc.assert(
    fc.property(long, fc.array(long), many, fc.anything(), (msg, texts, fields, other) => {
      const { log, lines, records } = loggerWith({ format: 'json' });
      log.warn({ ...fields, texts, other, requestId: 'r'.repeat(192) }, msg);
      expect(Buffer.byteLength(lines.join(''))).toBeLessThanOrEqual(MAX_LINE_BYTES);
      expect(records()).toMatchObject([{ level: 'warn', service: 'router', requestId: 'r'.repeat(192) }]);
    }),
    { numRuns: 25 },
  );
});

test("an API's lines have their request's ids, and work that outlasts the request does not", async () => {
  const { log, records } = loggerWith({ format: 'json' });
  const later = Promise.withResolvers<void>();
  const outlasting = [];
  const app = new Hono().get('/', async (c) => {
    await Promise.resolve();
    log.info('during');
    outlasting.push(later.promise.then(() => log.info('after')));
    return c.text('');
  });
  const { url, close } = await serve(app, { host: '127.0.0.1', port: 0 });
  const [traceId, spanId] = ['ab'.repeat(16), 'cd'.repeat(8)];
  await fetch(url, { headers: { 'x-fission-request-id': 'mine', traceparent: `00-${traceId}-${spanId}-00` } });
  const unlabelled = await fetch(url, { headers: { traceparent: `00-${'0'.repeat(32)}-${spanId}-01` } });
  await close(0);
  later.resolve();
  await Promise.all(outlasting);
  expect(records().map(({ level, time, service, ...rest }) => rest)).toEqual([
    { msg: 'during', requestId: 'mine', traceId, spanId },
    { msg: 'during', requestId: unlabelled.headers.get('x-fission-request-id') },
    { msg: 'after' },
    { msg: 'after' },
  ]);
});
