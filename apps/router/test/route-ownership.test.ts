import { Mux } from '@isomer/http-mux';
import { jest } from '@jest/globals';
import * as fc from 'fast-check';
import { holdingConditions } from '../src/routes/route-status.ts';
import { RouteTable } from '../src/routes/route-table.ts';

const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString().replace('.000', '');
const tenantOf = (namespace, second, more = {}) => ({
  name: namespace,
  uid: 'uid',
  namespace,
  createdAt: at(second),
  isTrusted: false,
  hosts: [],
  ...more,
});
function triggerOf(key, second, spec, generation = 1) {
  const [namespace, name] = key.split('/');
  return {
    metadata: { namespace, name, uid: `uid-${second}`, generation, creationTimestamp: at(second) },
    spec: { methods: ['GET'], functionref: { type: 'name', name: 'fn' }, ...spec },
  };
}

function tableOf(...tenants) {
  const target = { series: new Map() };
  const judged = new Set();
  const listener = { onVerdict: (key) => judged.add(key), onApplied() {}, onPatternGone() {} };
  const table = new RouteTable({ get: () => target }, listener, Math.random, '/sign/in');
  for (const tenant of tenants) table.setTenant(tenant.namespace, tenant);
  return Object.assign(table, {
    judged,
    add: (key, second, spec) => table.set(key, triggerOf(key, second, spec)),
    edit(key, spec) {
      const { metadata, status } = table.trigger(key);
      table.set(key, {
        ...triggerOf(key, 0, spec),
        metadata: { ...metadata, generation: metadata.generation + 1 },
        status,
      });
    },
    /** As the status writer would. */
    record(second) {
      for (const key of judged) {
        const trigger = table.trigger(key);
        const conditions = trigger && holdingConditions(table, key, trigger, Date.parse(at(second)));
        if (trigger) table.set(key, { ...trigger, status: { conditions } });
      }
    },
    reason: (key) => table.rejectionOf(key)?.reason,
    answer: (path, host = 'shared.test') => table.match('GET', host, path).value?.key,
  });
}
const twoTenants = () => tableOf(tenantOf('acme', 10), tenantOf('bolt', 11));

test.each([
  '/',
  '/{x}',
  '/a{x}',
  '/acme{x:.*}',
  '//x',
  '/./x',
  '/%62olt',
  '/a;b',
  '/v1/x',
  '/readyz/x',
  '/router-healthz/x',
  '/_version/x',
  '/fission-function',
  '/sign/up',
  '/.well-known/acme-challenge/',
])('a tenant may not have %s without a host', (prefix) => {
  const table = twoTenants();
  table.add('acme/a', 20, { prefix });
  expect(table.rejectionOf('acme/a')).toEqual({ reason: 'PathNotAllowed', message: expect.stringContaining('/acme/') });
  expect(table.size).toBe(0);
});

test("in a tenant's own segment, the operator's older routes go first and its templates last", () => {
  const table = twoTenants();
  table.add('default/all', 1, { relativeurl: '/{rest:.*}' });
  table.add('default/docs', 2, { relativeurl: '/other' });
  table.add('acme/all', 20, { relativeurl: '/acme/{rest:[a-z]*}' });
  table.add('default/late', 21, { relativeurl: '/acme/late' });
  expect(['/acme/late', '/acme/9', '/other'].map((path) => table.answer(path))).toEqual([
    'acme/all',
    'default/all',
    'default/all',
  ]);
  expect(table.reason('default/late')).toBe('PathTaken');

  table.set('default/all', undefined);
  table.edit('default/docs', { prefix: '/acme/docs' });
  expect(table.answer('/acme/docs')).toBe('default/docs');
});

test('an old trigger that is edited onto a path does not take it', () => {
  const table = twoTenants();
  table.add('bolt/old', 20, { prefix: '/first' });
  table.add('acme/shop', 30, { prefix: '/shop' });
  table.add('default/docs', 31, { prefix: '/docs' });
  for (const prefix of ['/shop', '/docs']) {
    table.record(40);
    table.edit('bolt/old', { prefix });
    expect(table.reason('bolt/old')).toBe('PathTaken');
  }
  table.record(41);
  table.add('acme/first', 42, { prefix: '/first' });
  table.edit('bolt/old', { prefix: '/first' });
  expect(table.answer('/first')).toBe('acme/first');
});

test.each([
  ['acme', 'bolt'],
  ['acme', 'default'],
  ['default', 'bolt'],
])('%s keeps its segment while it replaces its routes, though %s is waiting', (holder, rival) => {
  const table = twoTenants();
  table.add(`${holder}/v1`, 20, { prefix: '/shop' });
  table.add(`${rival}/waiting`, 21, { prefix: '/shop' });
  table.add(`${holder}/v2`, 22, { prefix: '/shop' });
  table.record(23);
  table.set(`${holder}/v1`, undefined);
  table.edit(`${holder}/v2`, { prefix: '/shop/v2' });
  expect([table.answer('/shop/v2'), table.reason(`${rival}/waiting`)]).toEqual([`${holder}/v2`, 'PathTaken']);

  table.set(`${holder}/v2`, undefined);
  expect(table.answer('/shop/v2')).toBe(`${rival}/waiting`);
});

test('among 10,000 routes, a change touches only those that it concerns', () => {
  const table = twoTenants();
  for (let n = 0; n < 10_000; n++)
    table.add(`acme/r${n}`, 20 + n, { relativeurl: `/${n % 2 ? 'shop' : `s${n}`}/${n}` });
  table.judged.clear();
  table.set('acme/r1', undefined);
  table.add('bolt/late', 20_000, { prefix: '/shop' });
  table.add('default/any', 20_001, { prefix: '/{x}' });
  table.setTenant('s0', tenantOf('s0', 20_002, { hosts: ['*.s0.test'] }));
  table.setTenant('acme', tenantOf('acme', 10, { isSuspended: true }));
  expect([...table.judged]).toEqual(['bolt/late', 'default/any', 'acme/r0']);
  expect(table.size).toBe(9999);
});

test("a tenant's claim of a host looks only at the routes that name it", () => {
  const table = tableOf();
  for (let n = 0; n < 500; n++) table.add(`default/r${n}`, 20 + n, { host: `H${n}.test`, prefix: '/' });
  const asked = jest.spyOn(table.tenants, 'problemWith');
  table.setTenant('acme', tenantOf('acme', 10, { hosts: ['h7.test'] }));
  expect(table.reason('default/r7')).toBe('HostNotAllowed');
  expect(new Set(asked.mock.calls.map(([, host]) => host))).toEqual(new Set(['H7.test']));
});

/** The rules as the manual gives them, worked out from nothing. */
function modelOf(tenants, triggers) {
  const ageOf = ({ metadata: m }) => `${m.creationTimestamp}  ${m.namespace}/${m.name}`;
  const isConfined = ({ metadata }) => tenants.get(metadata.namespace)?.isTrusted === false;
  const rank = (t) => (isConfined(t) && t.metadata.generation > 1 ? `~${ageOf(t)}` : ageOf(t));
  const first = ({ spec }) => (spec.prefix ?? spec.relativeurl).split('/')[1];
  const all = [...triggers.values()].sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  const tenantAge = ({ createdAt, name }) => `${createdAt}  ${name}`;
  const ownerOf = (host) =>
    [...tenants.values()]
      .sort((a, b) => (tenantAge(a) < tenantAge(b) ? -1 : 1))
      .find(({ hosts }) => hosts.some((claim) => claim === host || (claim[0] === '*' && host.endsWith(claim.slice(1)))))
      ?.namespace;
  function holderOf(segment) {
    if (segment === 'v1') return undefined;
    if (tenants.has(segment)) return tenants.get(segment).isTrusted ? undefined : segment;
    const covers = (t) => !isConfined(t) && first(t).includes('{') && segment.startsWith(first(t).split('{')[0]);
    const oldest = all.find((t) => !t.spec.host && (first(t) === segment || covers(t)));
    return oldest && isConfined(oldest) ? oldest.metadata.namespace : undefined;
  }
  function refusalOf(t) {
    const { namespace } = t.metadata;
    const segment = first(t);
    if (t.spec.host) {
      return (ownerOf(t.spec.host) ?? (isConfined(t) || namespace)) === namespace ? undefined : 'HostNotAllowed';
    }
    if (segment.includes('{') || segment === 'v1') return isConfined(t) ? 'PathNotAllowed' : undefined;
    if (isConfined(t)) return holderOf(segment) === namespace ? undefined : 'PathTaken';
    const isOlder = tenants.has(segment) && ageOf(t) < tenantAge(tenants.get(segment));
    return !holderOf(segment) || isOlder ? undefined : 'PathTaken';
  }
  const admitted = all.filter((t) => !refusalOf(t));
  function best(candidates, host, path) {
    const mux = new Mux();
    for (const t of candidates) {
      const { prefix, relativeurl } = t.spec;
      const kind = prefix ? 'prefix' : 'exact';
      mux.add({ id: ageOf(t), path: prefix ?? relativeurl, kind, host: t.spec.host, value: t });
    }
    return mux.match('GET', host, path).value;
  }
  function answer(host, path) {
    const of = (namespace) => admitted.filter((t) => t.metadata.namespace === namespace);
    if (ownerOf(host)) return best(of(ownerOf(host)), host, path);
    const operators = best(
      admitted.filter((t) => !isConfined(t)),
      host,
      path,
    );
    if (operators && (operators.spec.host || !first(operators).includes('{'))) return operators;
    return best(of(holderOf(path.split('/')[1])), host, path) ?? operators;
  }
  return { refusalOf, answer, size: admitted.length };
}

test('any order of events, and a restart, give what the rules give', async () => {
  const namespace = fc.constantFrom('acme', 'bolt', 'shop');
  const pattern = fc.constantFrom(
    '/acme',
    '/acme/x',
    '/shop',
    '/shop/{x:.*}',
    '/sale',
    '/sale/x',
    '/s{x}',
    '/{x}/x',
    '/v1/x',
  );
  const host = fc.constantFrom(undefined, undefined, undefined, 'a.test', 'x.a.test', 'free.test');
  const spec = fc
    .tuple(fc.constantFrom('prefix', 'relativeurl'), pattern, host)
    .map(([kind, path, host]) => ({ [kind]: path, host }));
  const terms = fc.record({
    isTrusted: fc.constantFrom(false, false, true),
    hosts: fc.subarray(['a.test', '*.a.test', 'x.a.test']),
  });
  const event = fc.oneof(fc.record({ namespace, second: fc.nat(9), terms: fc.option(terms) }), {
    weight: 3,
    arbitrary: fc.record({
      namespace,
      name: fc.nat(2),
      second: fc.nat(9),
      spec: fc.option(spec),
      isEdit: fc.boolean(),
    }),
  });
  const property = fc.property(fc.array(event, { maxLength: 40, size: 'max' }), (events) => {
    const [table, tenants, triggers, said] = [tableOf(), new Map(), new Map(), new Map()];
    const put = (map, key, value) => (value ? map.set(key, value) : map.delete(key));
    for (const [index, { namespace, name, second, terms, spec, isEdit }] of events.entries()) {
      if (name === undefined) {
        put(tenants, namespace, terms && tenantOf(namespace, second, terms));
        table.setTenant(namespace, tenants.get(namespace));
      } else {
        const key = `${namespace}/r${name}`;
        const trigger = spec && triggerOf(key, second, spec, isEdit ? 2 : 1);
        if (trigger) trigger.metadata.uid = `uid-${index}`;
        put(triggers, key, trigger);
        table.set(key, triggers.get(key));
      }
      // A status is rewritten only for a trigger that the table names.
      for (const key of table.judged) said.set(key, table.reason(key));
      table.judged.clear();
    }
    const restarted = tableOf(...tenants.values());
    for (const [key, trigger] of [...triggers].reverse()) restarted.set(key, trigger);
    const model = modelOf(tenants, triggers);

    expect([table.size, restarted.size]).toEqual([model.size, model.size]);
    for (const [key, trigger] of triggers) {
      expect(said.get(key)).toBe(restarted.reason(key));
      expect(said.get(key) === 'RouteConflict' ? undefined : said.get(key)).toBe(model.refusalOf(trigger));
    }
    const requests = ['a.test', 'x.a.test', 'free.test'].flatMap((host) =>
      ['/acme/x', '/shop/x', '/sale', '/sale/x', '/v1/x'].map((path) => [path, host]),
    );
    const expected = requests
      .map(([path, host]) => model.answer(host, path)?.metadata)
      .map((m) => m && `${m.namespace}/${m.name}`);
    for (const each of [table, restarted]) expect(requests.map((request) => each.answer(...request))).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
