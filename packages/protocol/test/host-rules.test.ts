import * as fc from 'fast-check';
import { HostRules, normalHost } from '../src/host-rules.ts';

const tenant = (namespace, second, hosts, isTrusted = false) => ({
  name: namespace,
  uid: 'uid',
  namespace,
  createdAt: `2026-01-01T00:00:0${second}Z`,
  isTrusted,
  hosts,
});

function rulesOf(...tenants) {
  const rules = new HostRules();
  for (const each of tenants) rules.set(each.namespace, each);
  return rules;
}

test.each([
  ['API.Example.com', 'api.example.com'],
  ['api.example.com.:8443', 'api.example.com'],
  ['api.example.com..', 'api.example.com'],
  ['[::1]:80', '[::1]'],
  ['...', ''],
])('%s is the host %j', (host, normal) => {
  expect(normalHost(host)).toBe(normal);
});

describe('with overlapping claims', () => {
  const rules = rulesOf(
    tenant('young', 3, ['*.a.test', 'x.b.test', '*.c.test']),
    tenant('old', 1, ['api.a.test', '*.b.test']),
    tenant('ours', 2, [], true),
  );

  test.each([
    ['api.a.test', 'old'],
    ['deep.api.a.test', 'young'],
    ['a.test', undefined],
    ['xa.test', undefined],
    ['X.B.test.:80', 'old'],
    [`${'a.'.repeat(10_000)}b.test`, 'old'],
  ])('host %# has the right owner', (host, owner) => {
    expect(rules.ownerOf(host)).toBe(owner);
  });

  test.each([
    ['young', 'www.a.test', undefined],
    ['young', '*.c.test', undefined],
    ['old', '*.b.test', undefined],
    ['young', '*.a.test', 'one by one'],
    ['young', 'x.b.test', 'another namespace'],
    ['young', '*.test', 'spec.hosts'],
    ['young', 'free.test', 'spec.hosts'],
    ['ours', 'free.test', undefined],
    ['default', '*.test', undefined],
    ['ours', 'api.a.test', 'another namespace'],
    ['default', '*.x.b.test', 'another namespace'],
  ])('%s naming %s is told: %s', (namespace, host, text) => {
    expect(rules.problemWith(namespace, host)).toEqual(text && expect.stringContaining(text));
  });
});

test('after any changes, a host belongs to the oldest tenant whose claim covers it', async () => {
  const hosts = ['a.test', 'x.a.test', 'y.x.a.test', 'b.test'];
  const claims = fc.subarray([...hosts, '*.test', '*.a.test', '*.x.a.test']);
  const change = fc.tuple(fc.constantFrom('p', 'q', 'r'), fc.option(fc.tuple(fc.nat(2), claims)));
  const property = fc.property(fc.array(change), (changes) => {
    const rules = new HostRules();
    const model = new Map();
    for (const [namespace, terms] of changes) {
      model.set(namespace, terms ? tenant(namespace, ...terms) : undefined);
      rules.set(namespace, model.get(namespace));
    }
    const byAge = [...model.values()]
      .filter(Boolean)
      .sort((a, b) => (a.createdAt + a.name < b.createdAt + b.name ? -1 : 1));
    for (const host of hosts) {
      const covers = (claim) => claim === host || (claim[0] === '*' && host.endsWith(claim.slice(1)));
      expect(rules.ownerOf(host)).toBe(byAge.find((each) => each.hosts.some(covers))?.namespace);
    }
  });
  await fc.assert(property, { seed: 1 });
});
