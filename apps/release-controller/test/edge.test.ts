import { admit, configMaps, isDnsSubdomain, objectKey } from '@isomer/api';
import { parseSettings } from '@isomer/service';
import * as fc from 'fast-check';
import { carriesAny, desiredObject, forbiddenAnnotations } from '../src/edge/desired.ts';
import { gatewayProvider } from '../src/edge/http-route.ts';
import { ingressProvider } from '../src/edge/ingress.ts';
import { namesFor, ownerOf } from '../src/edge/ownership.ts';
import { providerOf } from '../src/edge/provider.ts';
import { releaseSettings } from '../src/settings.ts';

const place = { namespace: 'fission', name: 'hello' };
const trigger = (spec, metadata = { namespace: 'shop', name: 'hello' }) => ({
  metadata,
  spec: { relativeurl: '/hello', functionref: { type: 'name', name: 'greet' }, ...spec },
});
const older = (ingressconfig, rest = {}) => ({ createingress: true, ingressconfig, ...rest });
const newer = (config, rest = {}) => ({ routeConfig: { provider: 'ingress', ...config }, ...rest });
const gateway = (config) => ({
  routeConfig: { provider: 'gateway', gateway: { parentRefs: [{ name: 'public' }] }, ...config },
});
const ingress = (spec, existing?) => desiredObject(ingressProvider(undefined), trigger(spec), place, existing);
const route = (spec, parent?) => desiredObject(gatewayProvider(parent), trigger(spec), place);

test.each([
  [{}, undefined],
  [{ ingressconfig: { host: 'a.test', path: '/a' } }, undefined],
  [{ createingress: true }, 'ingress'],
  [newer({}), 'ingress'],
  [{ ...gateway({}), createingress: true }, 'gateway'],
])('%j asks for the provider %s', (spec, provider) => {
  expect(providerOf(trigger(spec).spec)).toBe(provider);
});

describe('an Ingress', () => {
  test("has Fission's name, labels and backend", () => {
    expect(ingress(newer({ hostnames: ['a.test'] }))).toMatchObject({
      metadata: { ...place, labels: { triggerName: 'hello', triggerNamespace: 'shop', functionName: 'greet' } },
      spec: {
        rules: [
          {
            host: 'a.test',
            http: {
              paths: [
                {
                  path: '/hello',
                  pathType: 'ImplementationSpecific',
                  backend: { service: { name: 'router', port: { number: 80 } } },
                },
              ],
            },
          },
        ],
      },
    });
  });

  test.each([
    [older(undefined), ['/hello']],
    [older({}, { host: 'a.test', prefix: '/api/' }), ['a.test/api/']],
    [older({ host: 'b.test', path: '/b' }, { host: 'a.test' }), ['b.test/b']],
    [older({ host: '*', path: '/b' }, { host: 'a.test' }), ['/b']],
    [older({ host: 'b.test' }, { host: 'a.test' }), ['a.test/hello']],
    [older({ path: '/b' }), ['/hello']],
    [newer({}, { host: 'a.test' }), ['a.test/hello']],
    [newer({ hostnames: ['c.test'], path: '/c' }, older({ host: 'b.test', path: '/b' })), ['c.test/c']],
    [newer({ hostnames: ['C.test', 'c.test', '*.d.test'] }), ['c.test/hello', '*.d.test/hello']],
    [newer({ hostnames: ['*'] }), ['/hello']],
  ])('for %j serves %j', (spec, addresses) => {
    expect(ingress(spec).spec.rules.map(({ host = '', http }) => host + http.paths[0].path)).toEqual(addresses);
  });

  test.each([
    [older({ host: 'a.test', path: '/a', tls: '' }), undefined],
    [older({ host: 'a.test', path: '/a', tls: 'cert' }), [{ hosts: ['a.test'], secretName: 'cert' }]],
    [older({ host: '*', path: '/a', tls: 'cert' }), [{ secretName: 'cert' }]],
    [older({ tls: 'cert' }, { host: 'a.test' }), [{ hosts: ['a.test'], secretName: 'cert' }]],
    [newer({ hostnames: ['a.test', 'b.test'], tls: 'cert' }), [{ hosts: ['a.test', 'b.test'], secretName: 'cert' }]],
    [newer({}, older({ tls: 'cert' })), undefined],
  ])('for %j has the TLS entries %j', (spec, tls) => {
    expect(ingress(spec).spec.tls).toEqual(tls);
  });

  test.each([
    [undefined, undefined, {}, undefined],
    ['traefik', undefined, {}, 'traefik'],
    ['traefik', 'nginx', {}, 'traefik'],
    [undefined, 'nginx', {}, 'nginx'],
    ['traefik', 'nginx', { 'kubernetes.io/ingress.class': 'other' }, undefined],
  ])('with the setting %s, stored class %s and annotations %j has class %s', (set, stored, annotations, expected) => {
    const existing = { metadata: place, spec: { ingressClassName: stored } };
    const { spec } = desiredObject(ingressProvider(set), trigger(newer({ annotations })), place, existing);
    expect(spec.ingressClassName).toBe(expected);
  });

  test.each([
    ['/items', 'True', 'Ingress fission/hello sends /items on every host to the router.'],
    ['/items/[0-9]{3}', 'True', 'to the router.'],
    ['/items/v{id}/parts', 'Unknown', 'set spec.routeConfig.path to "/items/".'],
  ])('at %s is reported as %s', (relativeurl, status, text) => {
    const verdict = ingressProvider(undefined).verdictOn(ingress(newer({}, { relativeurl })));
    expect(verdict).toMatchObject({ status, message: expect.stringContaining(text) });
  });
});

describe('an HTTPRoute', () => {
  const kind = { group: 'gateway.networking.k8s.io', kind: 'Gateway' };

  test("has the trigger's Gateways, hosts and path", () => {
    const parentRefs = [
      { name: 'a', namespace: 'edge', sectionName: 'https', port: 443 },
      { name: 'b', namespace: '', sectionName: '' },
    ];
    expect(route(gateway({ gateway: { parentRefs }, hostnames: ['A.test', '*'], path: '/a' })).spec).toStrictEqual({
      parentRefs: [
        { ...kind, ...parentRefs[0] },
        { ...kind, name: 'b' },
      ],
      hostnames: ['a.test'],
      rules: [
        {
          matches: [{ path: { type: 'PathPrefix', value: '/a' } }],
          backendRefs: [{ group: '', kind: 'Service', name: 'router', port: 80, weight: 1 }],
        },
      ],
    });
  });

  test('serves / by default', () => {
    expect(route(gateway({})).spec.rules[0].matches[0].path.value).toBe('/');
  });

  test('takes the default Gateway only if the trigger names none', () => {
    const fallback = { name: 'shared', namespace: 'edge' };
    expect(route(gateway({}), fallback).spec.parentRefs).toEqual([{ ...kind, name: 'public' }]);
    expect(route(gateway({ gateway: undefined }), fallback).spec.parentRefs).toEqual([{ ...kind, ...fallback }]);
    expect(() => route(gateway({ gateway: undefined }))).toThrow('spec.routeConfig.gateway.parentRefs');
  });

  const said = (type, status, observedGeneration = 2) => ({ type, status, reason: 'Because', observedGeneration });
  test.each([
    ['no answer', 'public', [], 'GatewayPending'],
    ['acceptance', 'public', [said('Accepted', 'True')], 'RouteAccepted'],
    ['a refusal', 'public', [said('Accepted', 'False')], 'GatewayRefused'],
    ['a missing backend', 'public', [said('Accepted', 'True'), said('ResolvedRefs', 'False')], 'GatewayRefused'],
    ['another condition', 'public', [said('Accepted', 'True'), said('PartiallyInvalid', 'False')], 'RouteAccepted'],
    ['an old answer', 'public', [said('Accepted', 'True', 1)], 'GatewayPending'],
    ["a former Gateway's answer", 'former', [said('Accepted', 'False')], 'GatewayPending'],
  ])('after %s is reported with the right reason', (_, name, conditions, reason) => {
    const status = { parents: [{ parentRef: { name, namespace: 'fission' }, conditions }] };
    const stored = { ...route(gateway({})), metadata: { ...place, generation: 2 }, status };
    expect(gatewayProvider(undefined).verdictOn(stored).reason).toBe(reason);
  });
});

describe('annotations', () => {
  test.each([
    ['copied', true],
    ['new', false],
    ['constructor', false],
    ['isomer.dev/trigger-name', false],
  ])('forbidding %s removes the stored object: %s', (key, removes) => {
    expect(carriesAny(ingress(newer({ annotations: { copied: '' } })), [key])).toBe(removes);
  });

  test("follow the trigger's, beside those of other controllers", () => {
    const before = ingress(newer({ annotations: { kept: '1', dropped: '1' } }));
    before.metadata.annotations['cloud.test/status'] = 'ok';
    const after = ingress(newer({ annotations: { kept: '2' } }), before);
    expect(after.metadata.annotations).toMatchObject({ kept: '2', 'cloud.test/status': 'ok' });
    expect(after.metadata.annotations).not.toHaveProperty('dropped');
    expect(ingress(newer({ annotations: { kept: '2' } }), after)).toBe(after);
  });

  test.each([
    [['*'], ['isomer.dev/trigger-name']],
    [['a.test/*'], ['b.test/x', 'isomer.dev/trigger-name']],
    [
      ['a.test/x', 'b.test/', 'isomer.dev/*'],
      ['a.test/xy', 'b.test/x', 'isomer.dev/trigger-name'],
    ],
  ])('allowed as %j exclude %j', (allowed, forbidden) => {
    const annotations = { 'a.test/x': '', 'a.test/xy': '', 'b.test/x': '', 'isomer.dev/trigger-name': '' };
    expect(forbiddenAnnotations(trigger(older({ annotations })).spec, allowed)).toEqual(forbidden);
  });
});

describe('ownership', () => {
  const labels = { triggerName: 'hello', triggerNamespace: 'shop' };
  test.each([
    ["Fission's object", { labels }, 'shop/hello'],
    ['an object without labels', {}, undefined],
    ['an object with one label', { labels: { triggerName: 'hello' } }, undefined],
    ['a copy under another name', { labels, name: 'copy' }, undefined],
    ["another controller's object", { labels, ownerReferences: [{ controller: true }] }, undefined],
    ['an object with a false annotation', { labels, annotations: { 'isomer.dev/trigger-name': 'x' } }, 'shop/hello'],
  ])('of %s', (_, metadata, owner) => {
    expect(ownerOf({ metadata: { ...place, ...metadata } })).toBe(owner);
  });

  test('every trigger gets valid names and labels that lead back to it alone', async () => {
    const name = fc.stringMatching(/^([a-z][a-z0-9-]{0,3}[a-z]\.){0,70}[a-z]$/, { size: 'max' }).filter(isDnsSubdomain);
    const long = fc.constantFrom(`${'a'.repeat(51)}.${'b'.repeat(20)}`, `${'a'.repeat(241)}.${'b'.repeat(11)}`);
    const property = fc.property(fc.oneof(name, long), (name) => {
      const ref = { namespace: 'shop', name };
      for (const objectName of namesFor(ref)) {
        const object = desiredObject(ingressProvider(undefined), trigger(newer({}), ref), {
          ...place,
          name: objectName,
        });
        expect(admit(configMaps, { metadata: object.metadata })).toMatchObject({ ok: true });
        expect(ownerOf(object)).toBe(objectKey(ref));
      }
      expect(namesFor({ namespace: 'blog', name })[1]).not.toBe(namesFor(ref)[1]);
    });
    await fc.assert(property, { seed: 1 });
  });
});

test('the default Gateway is "name" or "namespace/name"', () => {
  const parse = (text) => parseSettings(releaseSettings, { GATEWAY_DEFAULT_PARENTREF: text }).GATEWAY_DEFAULT_PARENTREF;
  expect(parse('public')).toEqual({ name: 'public' });
  expect(parse(' edge/public ')).toEqual({ namespace: 'edge', name: 'public' });
  for (const text of ['/a', 'a/', 'a/b/c']) expect(() => parse(text)).toThrow('"namespace/name"');
});
