import { createServer } from 'node:http';
import { listen } from '@isomer/service';
import { describe, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { formatBytes, formatDuration, formatPercent } from '../web/lib/format.ts';
import { decodeFile, tokenContextsOf } from '../web/lib/kubeconfig.ts';
import { matchPath, pageUrl } from '../web/lib/urls.ts';
import { indentJson, parseHeaders } from '../web/pages/functions/http-text.ts';
import { LogBuffer, MAX_LINES } from '../web/pages/functions/log-buffer.ts';
import { readLog } from '../web/pages/functions/log-stream.ts';
import { targetsOf } from '../web/pages/releases/targets.ts';
import { runListPaceMs } from '../web/pages/workflows/pace.ts';
import { linePath, timeTicks, valueTicks } from '../web/ui/chart/scale.ts';

describe('addresses', () => {
  test('carry any text, in a segment or a query', async () => {
    const text = fc.string({ unit: 'grapheme', minLength: 1 }).filter((each) => !/^\.\.?$/.test(each));
    await fc.assert(
      fc.property(text, text, (id, q) => {
        const url = new URL(pageUrl('acme', ['history', id], { q }), 'http://console.test');
        expect(matchPath('/ns/:namespace/history/:id', url.pathname)).toEqual({ namespace: 'acme', id });
        expect(url.searchParams.get('q')).toBe(q);
      }),
    );
  });

  test.each([
    ['/f/a/', { name: 'a' }],
    ['/f/a/logs', { name: 'a', tab: 'logs' }],
    ['/f', undefined],
    ['/g/a', undefined],
    ['/f/a/logs/more', undefined],
    ['/f/%E0', undefined],
  ])('%s matches as %j', (path, params) => {
    expect(matchPath('/f/:name/:tab?', path)).toEqual(params);
  });
});

describe('a kubeconfig', () => {
  const KUBECONFIG = `current-context: work
clusters: [{name: c, cluster: {server: 'https://api.test'}}]
users: [{name: a, user: {token: first}}, {name: b, user: {token: second}}, {name: c, user: {client-key-data: x}}]
contexts:
  - {name: home, context: {user: a}}
  - {name: keyed, context: {user: c}}
  - {name: work, context: {user: b, cluster: c, namespace: 123}}
`;
  const saved = `\ufeff${KUBECONFIG.replaceAll('\n', '\r\n')}`;

  test.each([
    ['UTF-8', Buffer.from(KUBECONFIG)],
    ['UTF-8 with a BOM and CRLF', Buffer.from(saved)],
    ['UTF-16', Buffer.from(saved, 'utf16le')],
  ])('in %s gives the contexts that have a token, the current one first', (_, bytes) => {
    expect(tokenContextsOf(decodeFile(bytes))).toEqual([
      { name: 'work', token: 'second', server: 'https://api.test', namespace: '123' },
      { name: 'home', token: 'first' },
    ]);
  });

  test.each([
    ['', 'it has no contexts'],
    ['contexts: [null, 1]', 'holds no token'],
    ['token: "secret', /^This file is not a kubeconfig: it is not one document of YAML or JSON\.$/],
  ])('%j is refused', (text, message) => {
    expect(() => tokenContextsOf(text)).toThrow(message);
  });
});

describe('a test call', () => {
  test('has JSON indented as JSON.stringify would', async () => {
    await fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 5 }), fc.constantFrom('', '\t'), (value, space) => {
        expect(indentJson(JSON.stringify(value, null, space))).toBe(JSON.stringify(value, null, 2));
      }),
    );
  });

  test('keeps the numbers and keys of its answer, and deep nesting stays small', () => {
    expect(indentJson('{"2":12345678901234567890,"1":1.0}')).toBe('{\n  "2": 12345678901234567890,\n  "1": 1.0\n}');
    expect(indentJson('['.repeat(2000) + ']'.repeat(2000)).length).toBeLessThan(200_000);
  });

  test('takes headers as they are pasted', () => {
    expect(parseHeaders(' A : b:c \r\n\nEmpty:')).toEqual([
      ['A', 'b:c'],
      ['Empty', ''],
    ]);
    expect(() => parseHeaders('A: b\nnot a name: c')).toThrow('Line 2');
  });
});

test('a log keeps its newest lines once, though a restarted executor counts from the start', () => {
  const buffer = new LogBuffer();
  const add = (time, from, to) => {
    for (let sequence = from; sequence < to; sequence++) buffer.add({ time, sequence });
  };
  add('before', 0, MAX_LINES);
  add('before', 5, MAX_LINES);
  add('after', 5, 7);
  const { lines } = buffer;
  expect([lines.length, lines[0].sequence, lines.at(-1)]).toEqual([MAX_LINES, 2, { time: 'after', sequence: 6 }]);
});

test('a followed log gives up on a connection that has gone silent', async () => {
  const server = createServer((_, response) => response.write('\n{"line":{"text":"last"}}\n{"li'));
  const listener = await listen(server, { host: '127.0.0.1', port: 0 });
  const timers = jest.spyOn(globalThis, 'setTimeout');
  const { promise: line, resolve: onLine } = Promise.withResolvers();
  try {
    const reading = readLog(listener.url, { signal: new AbortController().signal, onOpen() {}, onLine });
    expect(await line).toEqual({ text: 'last' });
    const limits = timers.mock.calls.filter(([, ms]) => ms === 45_000);
    // One for the answer, and a new one once something came.
    expect(limits.length).toBeGreaterThan(1);
    limits.at(-1)[0]();
    await expect(reading).rejects.toMatchObject({ name: 'AbortError' });
  } finally {
    timers.mockRestore();
    await listener.close(0);
  }
});

test.each([
  [['v2'], undefined, 'v1', ['v1', 'v3']],
  [['v3'], 'v1', 'v1', ['v1', 'v2']],
  [['v1'], undefined, undefined, ['v3', 'v2']],
  [['v2', 'v3'], undefined, undefined, ['v3', 'v2', 'v1']],
])('an alias at %j, before that at %s, is offered %s to roll back to', (at, rollbackTarget, suggested, targets) => {
  const versions = ['v3', 'v2', 'v1'].map((name) => ({ name, function: 'shop' }));
  const alias = { function: 'shop', shares: at.map((version) => ({ version })), rollbackTarget };
  expect(targetsOf(alias, { versions: [...versions, { name: 'x', function: 'other' }] })).toEqual({
    suggested,
    targets,
  });
});

test('a list of runs is refreshed the more rarely, the more there are', () => {
  expect([0, 1000, 5000, 1e6].map(runListPaceMs)).toEqual([5000, 5000, 25_000, 120_000]);
});

describe('a chart', () => {
  test('has a few whole levels that reach above every count', async () => {
    await fc.assert(
      fc.property(fc.nat(), (max) => {
        const ticks = valueTicks(max, true);
        expect(ticks.every(Number.isInteger)).toBe(true);
        expect(ticks.at(-1)).toBeGreaterThanOrEqual(max);
        expect(ticks.length).toBeLessThanOrEqual(5);
      }),
    );
  });

  test('marks round times, as many as fit', () => {
    const at = (minute) => new Date(2026, 0, 5, 9, minute).getTime();
    expect(timeTicks(at(2), at(17), 5)).toEqual([at(5), at(10), at(15)]);
    expect(timeTicks(at(2), at(17), 0)).toEqual([]);
  });

  test('breaks its line where nothing was measured, but not at zero', () => {
    expect(linePath([1, 0, null, 3, 4], Number, Number)).toBe('M0.0 1.0L1.0 0.0M3.0 3.0L4.0 4.0');
  });
});

test('figures are rounded without misleading', () => {
  expect([0, 0.00001, 0.25, 0.99999, 1].map(formatPercent)).toEqual(['0%', '<0.1%', '25%', '>99.9%', '100%']);
  expect([0.25, 999.7, 61_500, 600_000].map(formatDuration)).toEqual(['0.25 ms', '1 s', '61.5 s', '10 min']);
  expect([0, 1023, 1536, 2 ** 28].map(formatBytes)).toEqual(['0 B', '1,023 B', '1.5 KiB', '256 MiB']);
});
