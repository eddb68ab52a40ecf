import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { confine, parsePodPolicy, UnsafePod } from '../src/index.ts';
import { app, functionPod, labels, names, policy, poolPod, routes, sandbox } from './samples.ts';

const overrides = {
  runtimeClassName: 'runc',
  schedulerName: 'mine',
  nodeSelector: { pool: 'system', disk: 'ssd' },
  tolerations: [{ operator: 'Exists' }],
  affinity: { nodeAffinity: {} },
  automountServiceAccountToken: true,
  hostUsers: true,
  securityContext: { runAsUser: 1, runAsNonRoot: false, supplementalGroups: [0] },
  containers: [{ name: '', securityContext: { runAsUser: 2, runAsGroup: 0, runAsNonRoot: false } }],
  initContainers: [{ name: 'init', image: 'x', securityContext: { runAsUser: 3 } }],
};

const shipper = { name: 'shipper', image: 'shipper:1', volumeMounts: [{ name: 'node-logs', mountPath: '/logs' }] };
const withSidecar = { containers: [shipper], volumes: [{ name: 'node-logs', hostPath: { path: '/var/log' } }] };

describe.each(Object.entries(routes))('%s', (_, build) => {
  test("cannot undo the operator's placement or users, and can only narrow the choice of nodes", () => {
    const { spec } = build(overrides, { operator: sandbox });
    const plain = build({ initContainers: [{ name: 'init', image: 'x' }] }, { operator: sandbox }).spec;
    expect(plain).toMatchObject(sandbox);
    expect(spec).toEqual({ ...plain, nodeSelector: { pool: 'invoke', disk: 'ssd' } });
  });

  test('loses all of its placement when the operator sets any', () => {
    const { spec } = build(overrides, { operator: { nodeSelector: { pool: 'invoke' } } });
    expect([spec.tolerations, spec.affinity, spec.runtimeClassName, spec.schedulerName]).toEqual(
      Array(4).fill(undefined),
    );
    expect(spec.securityContext.runAsUser).toBe(1);
  });

  test('has each of its containers patched by "*"', () => {
    const securityContext = { readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } };
    const every = { name: '*', securityContext, resources: { limits: { memory: '1Gi' } } };
    const own = {
      securityContext: { readOnlyRootFilesystem: false, capabilities: { add: ['NET_BIND_SERVICE'] } },
      resources: { limits: { memory: '9Gi' }, requests: { memory: '8Gi' } },
    };
    const podspec = { containers: [{ name: '', ...own }], initContainers: [{ name: 'init', image: 'x', ...own }] };
    const { spec } = build(podspec, { operator: { containers: [every] } });
    for (const container of [spec.containers[0], spec.initContainers[0]]) {
      expect(container.securityContext.readOnlyRootFilesystem).toBe(true);
      expect(container.securityContext.capabilities).toEqual({ drop: ['NET_RAW', 'ALL'] });
      expect(container.resources).toEqual({ limits: { memory: '1Gi' }, requests: { memory: '1Gi' } });
    }
    expect(names(spec.containers)).not.toContain('*');
  });

  test("cannot change the operator's sidecar or use its volume", () => {
    const options = { operator: withSidecar };
    expect(build({}, options).spec.containers.at(-1)).toEqual(shipper);
    const rival = { name: 'shipper', image: 'x', command: ['sh'] };
    expect(() => build({ containers: [{ name: '' }, rival] }, options)).toThrow('container "shipper": has a name');
    expect(() => build({ initContainers: [rival] }, options)).toThrow('container "shipper": has a name');
    expect(() => build({ volumes: [{ name: 'node-logs' }] }, options)).toThrow('volume "node-logs": has a name');
    expect(() => build({ containers: [{ name: '', volumeMounts: shipper.volumeMounts }] }, options)).toThrow(
      'mounts "node-logs"',
    );
  });
});

test('a patch applies to the container of its name, and to no pod without one', () => {
  const env = [{ name: 'LOG_LEVEL', value: 'debug' }];
  const operator = {
    containers: [
      { name: 'fetcher', env },
      { name: 'node', command: ['wrapped'] },
    ],
  };
  const [runtime, fetcher] = poolPod({ container: { name: '', command: ['sh'], args: ['x'] } }, { operator }).spec
    .containers;
  expect([runtime.command, runtime.args, fetcher.env.at(-1)]).toEqual([['wrapped'], undefined, env[0]]);
  const namesake = { podspec: { containers: [{ ...app, name: 'fetcher' }] } };
  expect(functionPod(namesake, { operator })).toEqual(functionPod(namesake));
});

test("a builder's pod is confined in the same way", () => {
  const spec = { containers: [{ name: 'builder', image: 'x' }], runtimeClassName: 'runc' };
  expect(confine({ subject: 'Environment "node"', spec, metadata: {}, labels, operator: sandbox }).spec).toMatchObject(
    sandbox,
  );
});

test.each([
  ['team', true, true],
  ['app.kubernetes.io/name', true, true],
  ['prometheus.io/scrape', true, true],
  ['vault.hashicorp.com/agent-inject', true, false],
  ...['functionUid', 'svc', 'application', 'fission.io/managed-by', 'isomer.dev/pool'].map((key) => [
    key,
    false,
    false,
  ]),
  ['io.katacontainers.config.hypervisor.path', false, false],
  ['container.apparmor.security.beta.kubernetes.io/node', false, false],
  ['kubectl.kubernetes.io/last-applied-configuration', false, false],
  ['k8s.v1.cni.cncf.io/networks', false, false],
  ['networking.gardener.cloud/to-private-networks', false, false],
])("a tenant's key %s reaches its pod: %s, and in a sandbox: %s", (key, ordinarily, inSandbox) => {
  const metadata = { labels: { [key]: 'x', managed: 'false' }, annotations: { [key]: 'x' } };
  for (const [operator, reaches] of [
    [undefined, ordinarily],
    [sandbox, inSandbox],
  ]) {
    const expected = reaches ? { labels: { ...labels, [key]: 'x' }, annotations: { [key]: 'x' } } : { labels };
    expect(poolPod({ metadata }, { operator }).metadata).toEqual(expected);
    expect(functionPod({ metadata }, { operator }).metadata).toEqual(expected);
  }
});

describe('any podspec', () => {
  const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
  const name = fc.constantFrom('', 'node', 'web', 'extra', 'other', 'fetcher');
  const securityContext = some({ runAsUser: fc.nat(9), runAsGroup: fc.nat(2), runAsNonRoot: fc.boolean() });
  const container = fc
    .tuple(name, some({ image: fc.constant('x'), securityContext, args: fc.array(fc.string()) }))
    .map(([name, rest]) => ({ name, ...rest }));
  const plausible = some({
    containers: fc.array(container, { maxLength: 2 }),
    initContainers: fc.array(container, { maxLength: 1 }),
    securityContext,
    runtimeClassName: fc.string(),
    nodeSelector: fc.dictionary(fc.constantFrom('pool', 'disk', 'zone'), fc.string(), { noNullPrototype: true }),
    tolerations: fc.array(some({ key: fc.string() })),
    affinity: fc.object({ maxDepth: 1 }),
    automountServiceAccountToken: fc.boolean(),
    hostUsers: fc.boolean(),
  });
  const route = fc.constantFrom(...Object.values(routes));
  const reversed = (value) =>
    JSON.parse(JSON.stringify(value), (_, item) =>
      item?.constructor?.name === 'Object' ? Object.fromEntries(Object.entries(item).reverse()) : item,
    );

  function attempt(build) {
    try {
      return build();
    } catch (error) {
      if (error instanceof UnsafePod) return undefined;
      throw error;
    }
  }

  test("is refused, or runs as the operator says, beside the platform's own fetcher", async () => {
    const fetcher = poolPod({}, { mode: 'pool' }).spec.containers[1];
    await fc.assert(
      fc.property(route, plausible, (build, podspec) => {
        const pod = attempt(() => build(podspec, { operator: sandbox }));
        fc.pre(pod);
        const { spec } = pod;
        expect(spec).toMatchObject({ ...sandbox, automountServiceAccountToken: false });
        expect([spec.affinity, spec.hostUsers]).toEqual([undefined, undefined]);
        for (const { name, securityContext } of [...spec.containers, ...(spec.initContainers ?? [])]) {
          if (name === 'fetcher' && !pod.port) continue;
          expect(Object.keys(securityContext)).toEqual(['allowPrivilegeEscalation', 'capabilities']);
        }
        if (!pod.port) expect({ ...spec.containers[1], env: [] }).toEqual({ ...fetcher, env: [] });
      }),
      { numRuns: 200 },
    );
  });

  test('gives the same JSON whatever the order of its keys, and is left as it was', async () => {
    await fc.assert(
      fc.property(route, plausible, (build, podspec) => {
        const before = JSON.stringify(podspec);
        const json = (input) => JSON.stringify(attempt(() => build(input)));
        expect(json(reversed(podspec))).toBe(json(JSON.parse(before)));
        json(podspec);
        expect(JSON.stringify(podspec)).toBe(before);
      }),
    );
  });

  test('however malformed, fails only as UnsafePod', async () => {
    const fields = [
      'containers',
      'initContainers',
      'volumes',
      'securityContext',
      'name',
      'env',
      'ports',
      'resources',
      'limits',
      'volumeMounts',
      'lifecycle',
      'capabilities',
      'add',
      '__proto__',
      'toString',
    ];
    const garbage = fc.object({ key: fc.constantFrom(...fields), maxDepth: 4, maxKeys: 3 }).map(reversed);
    await fc.assert(
      fc.property(garbage, (value) => {
        const builds = [
          () => poolPod({ podspec: value }),
          () => poolPod({ container: value }),
          () => poolPod({ podspec: { containers: [{ ...value, name: 'node' }] } }),
          () => functionPod({ podspec: { containers: [{ ...value, ...app }] } }),
        ];
        for (const build of builds) expect(() => attempt(build)).not.toThrow();
      }),
      { numRuns: 300 },
    );
  });
});

describe('the policy file', () => {
  const parsed = (fields) => parsePodPolicy(stringify({ ...policy, ...fields }));

  test('may have what Helm and editors leave in it', () => {
    const fetcher = { ...policy.fetcher, pullPolicy: '' };
    const text = stringify({
      ...policy,
      fetcher,
      imagePullSecrets: ['a', { name: 'b' }],
      runtimePodSpec: {},
      builderPodSpec: null,
    });
    expect(parsePodPolicy(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual({
      ...policy,
      imagePullSecrets: [{ name: 'a' }, { name: 'b' }],
    });
  });

  test.each([
    [{ runtimePodSpec: { runtimeClass: 'kata-fc' } }, 'runtimePodSpec: Unrecognized key: "runtimeClass"'],
    [{ builderPodSpec: { nodeSelector: { sandbox: true } } }, 'builderPodSpec.nodeSelector.sandbox: '],
    [{ runtimePodSpec: { automountServiceAccountToken: true } }, 'functions get no Kubernetes token'],
    [{ storageUrl: 'storagesvc:80' }, 'storageUrl: '],
    [{ fetcher: {} }, 'fetcher.image: '],
  ])('with %j is refused', (fields, message) => {
    expect(() => parsed(fields)).toThrow(message);
  });

  test.each(['', '- a', 'a: ['])('%j is refused', (text) => {
    expect(() => parsePodPolicy(text)).toThrow('The pod policy is not valid.');
  });

  test('takes the Kata values, which put builds in the same sandbox as calls', () => {
    const values = parse(readFileSync(new URL('../../../infra/chart/values-kata.yaml', import.meta.url), 'utf8'));
    const { runtimePodSpec, builderPodSpec } = parsed({
      runtimePodSpec: values.runtimePodSpec.podSpec,
      builderPodSpec: values.builderPodSpec.podSpec,
    });
    expect(runtimePodSpec.runtimeClassName).toBe('kata-fc');
    expect(builderPodSpec).toEqual(runtimePodSpec);
  });
});

test('a key under fission.io reaches an ordinary pod as an annotation, and never as a label', () => {
  const entries = { 'fission.io/served': 'true', 'x.fission.io/note': 'x' };
  const metadata = { labels: entries, annotations: entries };
  expect(poolPod({ metadata }).metadata).toEqual({ labels, annotations: entries });
  expect(poolPod({ metadata }, { operator: sandbox }).metadata).toEqual({ labels });
});
