import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { text } from 'node:stream/consumers';
import { jest } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { apply, awaitRollout, get, imageOf, kubectl, PLATFORM_NAMESPACE, run, useNamespace } from './support/index.ts';
import { startTraefik } from './support/traefik.ts';

jest.setTimeout(180_000);

const shop = useNamespace('edge');
const blog = useNamespace('edge');
const platform = (...args) => kubectl('--namespace', PLATFORM_NAMESPACE, ...args);
/** Names, paths and hosts belong to the whole cluster. */
const unique = (name) => `${shop.name}-${name}`;

const fission = (kind, name, spec) => ({ apiVersion: 'fission.io/v1', kind, metadata: { name }, spec });
const trigger = (name, exposure) =>
  fission('HTTPTrigger', name, {
    relativeurl: `/${name}`,
    methods: ['GET'],
    functionref: { type: 'name', name: 'hello' },
    ...exposure,
  });
const viaIngress = (name, config = {}) =>
  trigger(name, { routeConfig: { provider: 'ingress', hostnames: [`${name}.test`], ...config } });
const viaGateway = (name) =>
  trigger(name, {
    routeConfig: { provider: 'gateway', path: `/${name}`, gateway: { parentRefs: [{ name: 'public' }] } },
  });

const handMadeIngress = (name, labels = {}) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name, labels: { madeBy: shop.name, ...labels } },
  spec: { rules: [{ host: 'by-hand.test' }] },
});

const stored = (kind, name) => get(kind, name, '--namespace', PLATFORM_NAMESPACE);
const hostOf = (ingress) => ingress.spec.rules[0].host;

async function objectsOf(kind, name, namespace = shop) {
  const selector = `triggerName=${name},triggerNamespace=${namespace.name}`;
  return (await get(kind, '--namespace', PLATFORM_NAMESPACE, '--selector', selector)).items;
}

const gone = (kind, name, namespace = shop) =>
  eventually(async () => expect(await objectsOf(kind, name, namespace)).toEqual([]));

/** Resolves to the condition once it has that reason for the trigger's present generation. */
const reported = (name, reason, namespace = shop) =>
  eventually(async () => {
    const { metadata, status } = await namespace.get('httptrigger', name);
    const exposed = status?.conditions?.find(({ type }) => type === 'Exposed');
    expect(exposed).toMatchObject({ reason, observedGeneration: metadata.generation });
    return exposed;
  });

afterAll(() => platform('delete', 'ingresses,secrets', '--selector', `madeBy=${shop.name}`));

async function addCertificate(name, host) {
  const folder = await mkdtemp(`${tmpdir()}/isomer-edge-`);
  try {
    const subject = ['-subj', '/CN=test', '-addext', `subjectAltName=DNS:${host}`];
    const files = ['-keyout', 'key', '-out', 'crt'];
    await run('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, ...files], { cwd: folder });
    await platform('create', 'secret', 'tls', name, '--cert', `${folder}/crt`, '--key', `${folder}/key`);
    await platform('label', 'secret', name, `madeBy=${shop.name}`);
    return await readFile(`${folder}/crt`);
  } finally {
    await rm(folder, { recursive: true });
  }
}

test('a call reaches a function through Traefik, under the certificate that the trigger names', async () => {
  const name = unique('tls');
  const host = `${name}.test`;
  const environment = { name: 'node', namespace: shop.name };
  const code = `module.exports = async ({ request }) => ({ status: 200, body: request.headers['x-forwarded-proto'] });`;
  const ca = await addCertificate(name, host);
  await shop.apply([
    fission('Environment', 'node', { version: 3, poolsize: 1, runtime: { image: imageOf('node-env') } }),
    fission('Package', 'hello', { environment, deployment: { type: 'literal', literal: btoa(code) } }),
    fission('Function', 'hello', {
      environment,
      package: { packageref: { name: 'hello', namespace: shop.name } },
      InvokeStrategy: { StrategyType: 'execution', ExecutionStrategy: { ExecutorType: 'poolmgr' } },
    }),
    viaIngress(name, { tls: name }),
  ]);
  await using traefik = await startTraefik(PLATFORM_NAMESPACE);

  await eventually(async () => {
    const options = {
      host: '127.0.0.1',
      port: traefik.port,
      path: `/${name}`,
      servername: host,
      headers: { host },
      ca,
    };
    const [response] = await once(request({ ...options, agent: false }).end(), 'response').catch((error) => {
      throw new Error(`${error.message}\n${traefik.log()}`);
    });
    expect([response.statusCode, await text(response)]).toEqual([200, 'https']);
  });
  await eventually(async () => {
    const { conditions } = (await shop.get('httptrigger', name)).status;
    const statuses = Object.fromEntries(conditions.map(({ type, status }) => [type, status]));
    expect(statuses).toEqual({ Exposed: 'True', Ready: 'True', RouteAdmitted: 'True' });
  });
});

test('an Ingress is repaired, outlasts bad edits of its trigger, and goes when it is no longer asked for', async () => {
  const name = unique('drift');
  await shop.apply(viaIngress(name, { annotations: { 'example.test/size': 'big' } }));
  await reported(name, 'IngressApplied');

  const annotations = { 'example.test/size': 'small', 'cloud.test/state': 'ok' };
  const edit = { metadata: { annotations }, spec: { rules: [{ host: 'edited.test' }] } };
  await platform('patch', 'ingress', name, '--type=merge', '--patch', JSON.stringify(edit));
  await eventually(async () => {
    const ingress = await stored('ingress', name);
    expect(hostOf(ingress)).toBe(`${name}.test`);
    expect(ingress.metadata.annotations).toMatchObject({ 'example.test/size': 'big', 'cloud.test/state': 'ok' });
  });
  await platform('delete', 'ingress', name);
  const restored = await eventually(() => stored('ingress', name));

  await shop.apply(viaIngress(name, { hostnames: ['https://no-host'] }));
  expect((await reported(name, 'Rejected')).message).toContain('https://no-host');
  await shop.apply(viaIngress(name, { annotations: { 'isomer.dev/trigger-name': 'other' } }));
  expect((await reported(name, 'AnnotationNotAllowed')).message).toContain('isomer.dev/trigger-name');
  expect((await stored('ingress', name)).metadata.resourceVersion).toBe(restored.metadata.resourceVersion);

  await shop.apply(trigger(name, {}));
  await gone('ingress', name);
  await eventually(async () => {
    const { conditions } = (await shop.get('httptrigger', name)).status;
    expect(conditions.map(({ type }) => type).sort()).toEqual(['Ready', 'RouteAdmitted']);
  });
});

test("triggers of one name in two namespaces leave each other's Ingress alone, and anyone else's", async () => {
  const [name, taken] = [unique('twin'), unique('taken')];
  await apply(handMadeIngress(taken), PLATFORM_NAMESPACE);
  const foreign = await stored('ingress', taken);
  await Promise.all([
    shop.apply([viaIngress(name, { hostnames: ['shop.test'] }), viaIngress(taken)]),
    blog.apply(viaIngress(name, { hostnames: ['blog.test'] })),
  ]);
  await Promise.all([reported(name, 'IngressApplied'), reported(name, 'IngressApplied', blog)]);
  await reported(taken, 'IngressApplied');
  const blogs = await objectsOf('ingress', name, blog);
  expect(blogs.map(hostOf)).toEqual(['blog.test']);
  expect((await objectsOf('ingress', name)).map(hostOf)).toEqual(['shop.test']);

  // Without its labels, the second choice is someone else's too.
  const [{ metadata }] = await objectsOf('ingress', taken);
  await platform('label', 'ingress', metadata.name, 'triggerName-', `madeBy=${shop.name}`);
  await reported(taken, 'NameTaken');

  await shop.kubectl('delete', 'httptrigger', taken, name);
  await gone('ingress', name);
  expect(await objectsOf('ingress', name, blog)).toEqual(blogs);
  expect(await stored('ingress', taken)).toEqual(foreign);
});

test("a new controller adopts Fission's Ingresses, and removes those whose trigger is gone", async () => {
  const [kept, abandoned] = [unique('kept'), unique('abandoned')];
  const leftByFission = (name) =>
    handMadeIngress(name, { triggerName: name, triggerNamespace: shop.name, functionName: 'hello' });
  const { spec } = await stored('deployment', 'release-controller');
  let before;
  try {
    await platform('scale', 'deployment', 'release-controller', '--replicas=0');
    await eventually(async () =>
      expect(await platform('get', 'pods', '-l', 'svc=release-controller', '-oname')).toBe(''),
    );
    await apply([leftByFission(kept), leftByFission(abandoned)], PLATFORM_NAMESPACE);
    await shop.apply(trigger(kept, { createingress: true, ingressconfig: { host: 'kept.test', path: `/${kept}` } }));
    before = await stored('ingress', kept);
  } finally {
    await platform('scale', 'deployment', 'release-controller', `--replicas=${spec.replicas}`);
    await awaitRollout('release-controller');
  }
  await reported(kept, 'IngressApplied');
  await gone('ingress', abandoned);
  const after = await objectsOf('ingress', kept);
  expect(after.map((ingress) => [ingress.metadata.uid, hostOf(ingress)])).toEqual([[before.metadata.uid, 'kept.test']]);
});

describe('with the Gateway API', () => {
  // The kind alone, without the Gateway API's schema. The test answers for the Gateway.
  const definition = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: 'httproutes.gateway.networking.k8s.io',
      annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests only' },
    },
    spec: {
      group: 'gateway.networking.k8s.io',
      names: { kind: 'HTTPRoute', plural: 'httproutes' },
      scope: 'Namespaced',
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      ],
    },
  };
  const removeDefinition = () => kubectl('delete', 'crd', definition.metadata.name, '--ignore-not-found');
  beforeAll(removeDefinition);
  afterAll(removeDefinition);

  test('a trigger learns of missing CRDs and of what its Gateway says, and can change its provider', async () => {
    const name = unique('gateway');
    await shop.apply(viaGateway(name));
    await reported(name, 'GatewayApiMissing');

    await apply(definition);
    await kubectl('wait', '--for=condition=Established', 'crd', definition.metadata.name);
    await shop.apply(viaIngress(name));
    await reported(name, 'IngressApplied');
    await shop.apply(viaGateway(name));
    await reported(name, 'GatewayPending');
    await gone('ingress', name);
    const { metadata, spec } = await stored('httproute', name);
    expect(spec).toMatchObject({
      parentRefs: [{ name: 'public' }],
      rules: [{ matches: [{ path: { value: `/${name}` } }], backendRefs: [{ name: 'router', port: 80 }] }],
    });

    const answer = (status, reason) => {
      const conditions = [{ type: 'Accepted', status, reason, observedGeneration: metadata.generation }];
      const patch = JSON.stringify({ status: { parents: [{ parentRef: spec.parentRefs[0], conditions }] } });
      return platform('patch', 'httproute', name, '--subresource=status', '--type=merge', '--patch', patch);
    };
    await answer('False', 'NotAllowedByListeners');
    expect((await reported(name, 'GatewayRefused')).message).toContain('NotAllowedByListeners');
    await answer('True', 'Accepted');
    await reported(name, 'RouteAccepted');

    await shop.kubectl('delete', 'httptrigger', name);
    await gone('httproute', name);
  });
});
