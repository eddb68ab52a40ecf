import { describe, expect, test } from '@jest/globals';
import { isUpgrade, isWebSocketUpgrade, validateTemplate } from '../src/index.ts';
import { muxOf, outcome, prefix } from './support.ts';

test.each([
  ['/items/{id}', '/items/x%2Fy', { id: 'x%2Fy' }],
  ['/f/{name}.{ext}', '/f/a.tar.gz', { name: 'a.tar', ext: 'gz' }],
  ['/f/{path:.+}/raw', '/f/a/raw/b/raw', { path: 'a/raw/b' }],
  ['/{year:[0-9]{4}}/{rest:(a|b)+}/{last}', '/2026/ab/c', { year: '2026', rest: 'ab', last: 'c' }],
  ['/{v:(?i)abc}/x', '/ABC/x', { v: 'ABC' }],
  ['/{v:\\pL+}{face:.}', '/żółw😀', { v: 'żółw', face: '😀' }],
  ['/{v:[[:digit:]]*}', '/', { v: '' }],
  ['/{v}/{v}', '/first/last', { v: 'last' }],
])('%s reads %s', (template, path, params) => {
  expect(muxOf([template]).match('GET', '', path)).toEqual({ status: 'matched', value: template, params });
});

test.each([
  ['/items/{id}', '/items/'],
  ['/items/{id}', '/items/a/b'],
  ['/a', '/a/'],
  ['/a/b', '/a//b'],
  ['/a.b/{v:.}', '/axb/c'],
  ['/{v:a|b}c', '/a'],
  ['/{v:(?i)abc}/x{w:.}', '/abc/Xy'],
  ['/{v:^a}', '/a'],
  ['/{v:a}', '/a\n'],
])('%s does not match %j', (template, path) => {
  expect(outcome(muxOf([template]), path)).toBe('not-found');
});

test.each(['/{__proto__}/{constructor}', '/{__proto__:.+}/{constructor}'])('%s has ordinary names', (template) => {
  const { params } = muxOf([template]).match('GET', '', '/a/b');
  expect(Object.entries(params).flat()).toEqual(['__proto__', 'a', 'constructor', 'b']);
});

describe('prefixes', () => {
  const mux = muxOf(['/a', '/b', '/a/b', '/c/', '/t/{tenant}', '/v{n:[0-9]+}'].map((path) => prefix(path)));
  test.each([
    ['/a', '/a'],
    ['/a/', '/a'],
    ['/a/bc', '/a'],
    ['/a/b/c', '/a/b'],
    ['/b/a', '/b'],
    ['/ab', 'not-found'],
    ['/c', 'not-found'],
    ['/c/', '/c/'],
    ['/t/acme/x', '/t/{tenant}'],
    ['/v2/x', '/v{n:[0-9]+}'],
    ['/v2x', 'not-found'],
  ])('%s goes to %s', (path, expected) => {
    expect(outcome(mux, path)).toBe(expected);
  });
});

describe('precedence', () => {
  test('host comes before kind, and both before age', () => {
    const ids = ['exact with host', 'prefix with host', 'exact', 'prefix'];
    const routes = ids.map((id) => ({ id, path: '/a', kind: id.split(' ')[0], host: id.includes('host') ? 'h' : '' }));
    const mux = muxOf(routes.toReversed());
    for (const id of ids) {
      expect(outcome(mux, '/a', { host: 'h' })).toBe(id);
      expect([mux.remove(id), mux.remove(id)]).toEqual([true, false]);
    }
    expect(mux.size).toBe(0);
  });

  test.each(['/{v}', '/{v:[a-z]+}'])('of a literal and %s, the older wins', (template) => {
    expect(outcome(muxOf([template, '/a']), '/a')).toBe(template);
    expect(outcome(muxOf(['/a', template]), '/a')).toBe('/a');
  });

  test('a host must be equal, port and case included', () => {
    const mux = muxOf([{ path: '/', host: 'a.test' }]);
    const found = ['a.test', 'A.test', 'a.test:80'].map((host) => outcome(mux, '/', { host }));
    expect(found).toEqual(['/', 'not-found', 'not-found']);
  });

  test.each(['/1', '/{v}', '/{v:[0-9]+}'])('a later %s keeps its other methods, and GET is not HEAD', (path) => {
    const mux = muxOf([
      { id: 'old', path, methods: ['GET'] },
      { id: 'new', path, methods: ['GET', 'POST'] },
    ]);
    const found = ['GET', 'POST', 'HEAD'].map((method) => outcome(mux, '/1', { method }));
    expect(found).toEqual(['old', 'new', 'method-not-allowed']);
    expect(outcome(mux, '/1/2', { method: 'HEAD' })).toBe('not-found');
  });
});

test.each([
  ['/{a', 'never closed'],
  ['/{}', 'not a variable name'],
  ['/{user-id}', '"user-id" is not a variable name'],
  ['/{v:[a}', '{v} is not valid RE2'],
  ['/{v:(?=a)}', '{v} is not valid RE2'],
  ['/{v:(a)\\1}', '{v} is not valid RE2'],
  ['/{v:a)|(b}', '{v} is not valid RE2'],
  ['/{v:\\Q}{w:\\E}', '{v} is not valid RE2'],
  ['/{v:(?P<n>a)}{w:(?P<n>b)}', 'do not work together'],
  ['/{v:a{0,1000}b{0,1000}}', 'too large'],
  ['/{v:(?:abcdefghijklmnopqrstuvwxyz){1000}}', 'too large'],
  ['/{v:(?i)[B-\\x{1E942}]}', 'too large'],
  ['/'.repeat(1025), '1024 is the most'],
])('invalid template %# is explained and changes nothing', (path, problem) => {
  expect(validateTemplate(path)).toContain(problem);
  const mux = muxOf(['/a']);
  for (const kind of ['exact', 'prefix']) {
    expect(() => mux.add({ id: '/a', path, kind })).toThrow(expect.objectContaining({ code: 'INVALID_TEMPLATE' }));
  }
  expect(outcome(mux, '/a')).toBe('/a');
});

test.each([
  '/a}b',
  '/{id:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}}',
  '/{user:[\\pL\\pN_]{1,255}}/{repo:(?i)[a-zа-я]{1,255}}',
  '/{ip:([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|([0-9]{1,3}\\.){3}[0-9]{1,3}}',
])('%s is valid', (path) => {
  expect(validateTemplate(path)).toBeUndefined();
});

test.each([
  [{ connection: 'keep-alive, Upgrade', upgrade: 'WebSocket' }, true, true],
  [{ connection: 'upgrade', upgrade: 'h2c' }, true, false],
  [{ connection: 'no-upgrade', upgrade: 'websocket' }, false, false],
  [{ upgrade: 'websocket' }, false, false],
  [{ connection: 'upgrade' }, false, false],
])('upgrade detection of %j', (headers, any, webSocket) => {
  expect([isUpgrade(headers), isWebSocketUpgrade(headers)]).toEqual([any, webSocket]);
});
