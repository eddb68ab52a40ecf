import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { RE2JS } from 're2js';
import { Mux, validateTemplate } from '../src/index.ts';

// The reference: one regular expression for each whole route, run by re2js's own engines, tried in order.

function referenceRoute({ parts, ...fields }) {
  const written = (part, at) => (part.expression === undefined ? `{v${at}}` : `{v${at}:${part.expression}}`);
  const path = parts.map((part, at) => part.text ?? written(part, at)).join('');
  const source = parts.map(({ text, expression = '[^/]+' }, at) =>
    text === undefined ? `(?P<v${at}>${expression})` : RE2JS.quote(text),
  );
  const ending = fields.kind === 'exact' ? '$' : path.endsWith('/') ? '' : '(?:/|$)';
  return { ...fields, path, value: fields.id, regex: RE2JS.compile(`^${source.join('')}${ending}`) };
}

const compareText = (a, b) => Number(a > b) - Number(a < b);
const classOf = (route) => (route.host ? 0 : 2) + (route.kind === 'exact' ? 0 : 1);
const byPrecedence = (a, b) =>
  classOf(a) - classOf(b) ||
  (a.kind === 'prefix' ? Buffer.byteLength(b.path) - Buffer.byteLength(a.path) : 0) ||
  compareText(a.order, b.order) ||
  compareText(a.id, b.id);

function referenceMatch(routes, method, host, path) {
  let status = 'not-found';
  for (const route of routes.toSorted(byPrecedence)) {
    const matcher = route.regex.matcher(path);
    if ((route.host && route.host !== host) || !matcher.find()) continue;
    status = 'method-not-allowed';
    if (route.methods && !route.methods.includes(method)) continue;
    const params = route.path.includes('{') ? { ...matcher.getNamedGroups() } : undefined;
    return { status: 'matched', value: route.value, params };
  }
  return { status };
}

const joined = (part, maxLength) => fc.array(part, { maxLength }).map((parts) => parts.join(''));
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const method = fc.constantFrom('GET', 'POST', 'PUT');
const id = fc.constantFrom(...'abcdefghijkl');

const variable = fc.oneof(
  fc.constant({}),
  fc.record({ expression: fc.constantFrom('[0-9]+', '.*', '.+?', 'a*', 'a|b', '(a/)+', '[^a]{1,2}', '[^/]+', 'b$') }),
);
const text = fc.record({ text: fc.constantFrom('a', 'b', '1', '.') });
const segment = fc.oneof(fc.tuple(text), fc.tuple(variable), fc.array(fc.oneof(text, variable), { maxLength: 3 }));
const route = fc.record({
  id,
  parts: fc.array(segment, { maxLength: 3 }).map((segments) => segments.flatMap((parts) => [{ text: '/' }, ...parts])),
  kind: fc.constantFrom('exact', 'prefix'),
  host: fc.constantFrom(undefined, undefined, '', 'h'),
  methods: maybe(fc.array(method, { maxLength: 2 })),
  order: fc.constantFrom('1', '2', '3'),
  owner: fc.constantFrom('x', 'y'),
});
const pathSegment = fc.constantFrom('/a', '/b', '/1', '/', '/ab', '/a.b', '/a1', '/1a', '/11', '/aa');
const request = fc.tuple(method, fc.constantFrom('h', 'other'), joined(pathSegment, 4));

// The longer stem puts what varies on either side of the last segment that is indexed.
test.each(['', '/s'.repeat(10)])('agrees with the reference under "%s" through any changes', async (stem) => {
  const stemmed = route.map((fields) => ({ ...fields, parts: [{ text: stem }, ...fields.parts] }));
  const anyRequest = request.map(([method, host, path]) => [method, host, stem + path]);
  const changes = fc.array(fc.oneof(stemmed, stemmed, id), { maxLength: 30, size: 'max' });
  const seen = new Set();
  await fc.assert(
    fc.property(changes, fc.array(anyRequest, { minLength: 12, maxLength: 12 }), (steps, requests) => {
      const mux = new Mux();
      const model = new Map();
      for (const step of steps) {
        if (typeof step === 'string') expect(mux.remove(step)).toBe(model.delete(step));
        else mux.add(model.set(step.id, referenceRoute(step)).get(step.id));
        const expected = requests.map((args) => referenceMatch([...model.values()], ...args));
        expect(requests.map((args) => mux.match(...args))).toEqual(expected);
        expect(mux.size).toBe(model.size);
        for (const { status } of expected) seen.add(status);
      }
    }),
    { numRuns: 300 },
  );
  expect(seen.size).toBe(3);
});

const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('a', 'b', '/', '.', '(?s:.)', '[ab]', '[^a]', '\\w', '\\pL', '😀', '(?i:a)', '(?i:ab)'),
    fc.constantFrom('', '^', '$', '\\b', '\\B', '(?m:^)', '(?m:$)', '.*', '.+'),
    fc.tuple(tie('expression'), tie('expression')).map(([a, b]) => a + b),
    fc.tuple(tie('expression'), tie('expression')).map(([a, b]) => `(${a}|${b})`),
    fc
      .tuple(tie('expression'), fc.constantFrom('*', '+', '?', '*?', '+?', '??', '{2}', '{0,2}'))
      .map(([operand, repeat]) => `(?:${operand})${repeat}`),
  ),
}));

test('any two expressions divide a path as they do in re2js', async () => {
  const paths = fc.array(joined(fc.constantFrom(...'aabA/\n😀'), 4), { minLength: 20, maxLength: 20 });
  let matches = 0;
  await fc.assert(
    fc.property(expression, expression, fc.constantFrom('exact', 'prefix'), paths, (first, second, kind, rests) => {
      const parts = [{ text: '/' }, { expression: first }, { expression: second }];
      const reference = referenceRoute({ id: 'route', kind, parts });
      const mux = new Mux();
      mux.add(reference);
      const expected = rests.map((rest) => referenceMatch([reference], 'GET', '', `/${rest}`));
      expect(rests.map((rest) => mux.match('GET', '', `/${rest}`))).toEqual(expected);
      matches += expected.filter(({ status }) => status === 'matched').length;
    }),
    { numRuns: 1000 },
  );
  expect(matches).toBeGreaterThan(1000);
});

test('validateTemplate and add agree on any text', async () => {
  const noise = joined(fc.constantFrom(...'{}/:a1()[]\\*|?^,QE', '{v:', '{v}'), 10);
  await fc.assert(
    fc.property(noise, fc.constantFrom('exact', 'prefix'), (inner, kind) => {
      const path = `/{v:${inner}}`;
      const problem = validateTemplate(path);
      const add = () => new Mux().add({ id: 'route', path, kind });
      if (problem) expect(add).toThrow(problem);
      else expect(add).not.toThrow();
    }),
    { numRuns: 1000 },
  );
});
