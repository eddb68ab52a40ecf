import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { attemptRender, find, nested, podOf, problemsWith, render, variablesOf } from './support/chart.ts';
import { CHART, run, useNamespace } from './support/index.ts';

const MASTER = 'a-master-key-of-32-characters-ok';

const policyOf = (objects) => parse(find(objects, 'ConfigMap', 'isomer-pod-policy').data['policy.yaml']);

test('by default there are two routers, and every service is confined, probed and replaced before it stops', async () => {
  const objects = await render();
  const deployments = objects.filter(({ kind }) => kind === 'Deployment');
  expect(Object.fromEntries(deployments.map(({ metadata, spec }) => [metadata.name, spec.replicas]))).toEqual({
    router: 2,
    executor: 1,
    storagesvc: 1,
    'release-controller': 1,
    statesvc: 1,
    'mqtrigger-statestore': 1,
    'event-trigger': 1,
    'tenant-controller': 1,
    'billing-ingest': 1,
    buildermgr: 1,
    workflow: 1,
    console: 1,
  });
  for (const { metadata, spec } of deployments) {
    expect(spec.strategy.rollingUpdate).toEqual({ maxSurge: 1, maxUnavailable: 0 });
    expect(spec.template.spec).toMatchObject({
      securityContext: { runAsNonRoot: true },
      containers: [
        {
          name: metadata.name,
          securityContext: { readOnlyRootFilesystem: true },
          readinessProbe: { httpGet: { path: '/readyz' } },
          livenessProbe: { httpGet: { path: '/healthz' } },
          resources: { requests: { cpu: expect.any(String) }, limits: { memory: expect.any(String) } },
        },
      ],
    });
    expect(find(objects, 'PodDisruptionBudget', metadata.name).spec).toMatchObject({
      selector: spec.selector,
      maxUnavailable: 1,
    });
  }
});

test("one image's tag changes that service's pods and no other's", async () => {
  const digest = `sha256:${'0'.repeat(64)}`;
  const shared = {
    repository: 'registry.example.com/team',
    imageTag: 'v1',
    statestore: { embedded: { password: 'fixed' } },
  };
  const before = await render(shared);
  for (const [values, changed, image] of [
    [{ router: { imageTag: 'v2' } }, 'router', 'registry.example.com/team/isomer-router:v2'],
    [{ storagesvc: { imageTag: digest } }, 'storagesvc', `registry.example.com/team/isomer-storage@${digest}`],
    [{ functionState: { imageTag: 'v2' } }, 'statesvc', 'registry.example.com/team/isomer-state:v2'],
    [{ fetcher: { imageTag: 'v2' } }, 'buildermgr executor', 'registry.example.com/team/isomer-fetcher:v2'],
  ]) {
    const after = await render({ ...shared, ...values });
    const differs = (name) => JSON.stringify(podOf(before, name)) !== JSON.stringify(podOf(after, name));
    const names = before.filter(({ kind }) => kind === 'Deployment').map(({ metadata }) => metadata.name);
    const replaced = names.filter(differs);
    expect(replaced.join(' ')).toBe(changed);
    expect([podOf(after, replaced[0]).spec.containers[0].image, policyOf(after).fetcher.image]).toContain(image);
  }
});

describe('against the API server', () => {
  const namespace = useNamespace('values', { 'pod-security.kubernetes.io/enforce': 'restricted' });

  test('with everything turned on, values reach the services, and the API server takes every object', async () => {
    const objects = await render(
      nested({
        defaultNamespace: 'shop',
        additionalFissionNamespaces: ['123', 'shop'],
        routerServiceType: 'NodePort',
        imagePullSecrets: [{ name: 'registry' }],
        extraCoreComponentPodConfig: { nodeSelector: { pool: 'system' } },
        'internalAuth.secret': MASTER,
        'authentication.enabled': true,
        'router.gracefulShutdownTimeout': '1m10s',
        'router.autoscaling.enabled': true,
        'router.podDisruptionBudget.minAvailable': '50%',
        'router.svcAnnotations': { 'example.com/note': 'a: "b" #c' },
        'router.env': { ROUTER_MAX_WAITING: 2_000_000, DEBUG_ENV: true },
        'fetcher.resource.cpu.limits': 0.5,
        'runtimePodSpec.enabled': true,
        'runtimePodSpec.podSpec.runtimeClassName': 'sandbox',
        'storagesvc.deploymentStrategy.type': 'Recreate',
        persistence: {
          storageType: 's3',
          s3: { bucketName: 'code', accessKeyId: 'id', secretAccessKey: 'the-s3-key' },
        },
        'edge.allowedAnnotations': [],
      }),
      '--namespace',
      namespace.name,
    );
    expect(variablesOf(objects, 'router')).toMatchObject({
      FISSION_RESOURCE_NAMESPACES: 'shop,123',
      ROUTER_DRAIN_SECONDS: '70',
      ROUTER_MAX_WAITING: '2000000',
      DEBUG_ENV: 'true',
      JWT_SIGNING_KEY: { secretKeyRef: { name: 'router', key: 'jwtSigningKey' } },
    });
    expect(variablesOf(objects, 'storagesvc')).toMatchObject({ STORAGE_TYPE: 's3', STORAGE_S3_BUCKET_NAME: 'code' });
    expect(variablesOf(objects, 'release-controller').EDGE_ALLOWED_ANNOTATIONS).toBe('none');
    expect(podOf(objects, 'executor').spec.nodeSelector).toEqual({ pool: 'system' });
    expect(policyOf(objects)).toMatchObject({
      fetcher: { resources: { limits: { cpu: '0.5' } } },
      runtimePodSpec: { runtimeClassName: 'sandbox', securityContext: { runAsNonRoot: true } },
    });
    expect(objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name)).toEqual([
      'shop',
      '123',
    ]);

    const secrets = objects.filter(({ kind }) => kind === 'Secret');
    expect(new Set(secrets.map(({ metadata }) => metadata.namespace))).toEqual(new Set([namespace.name]));
    expect(JSON.stringify(objects.filter((object) => !secrets.includes(object)))).not.toMatch(
      new RegExp(`${MASTER}|the-s3-key`),
    );
    expect(variablesOf(objects, 'release-controller')).toHaveProperty('FISSION_INTERNAL_AUTH_SECRET');

    const items = objects.filter(({ metadata }) => metadata.namespace === namespace.name);
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    const created = await run('kubectl', ['create', '--dry-run=server', '--output=name', '--filename=-'], { input });
    expect(created.trim().split('\n')).toHaveLength(items.length);

    // Pod Security only warns of a template, and refuses a pod.
    const { spec } = find(objects, 'StatefulSet', 'statestore').spec.template;
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'statestore', namespace: namespace.name }, spec };
    await run('kubectl', ['create', '--dry-run=server', '--filename=-'], { input: JSON.stringify(pod) });
  });
});

test('what Helm keeps, Argo CD keeps too', async () => {
  const { stdout } = await attemptRender({ defaultNamespace: 'shop', admissionPolicies: { enabled: false } });
  const kept = parseAllDocuments(stdout)
    .map((document) => document.toJS())
    .filter((object) => object?.metadata.annotations?.['helm.sh/resource-policy'] === 'keep');
  expect(new Set(kept.map(({ kind }) => kind))).toEqual(
    new Set(['Namespace', 'CustomResourceDefinition', 'PersistentVolumeClaim', 'Secret']),
  );
  for (const { metadata } of kept) {
    expect(metadata.annotations['argocd.argoproj.io/sync-options']).toBe('Prune=false,Delete=false');
  }
});

test.each([
  [{}, '80'],
  [{ terminationGracePeriodSeconds: null, preStopSleep: null }, '25'],
  [{ terminationGracePeriodSeconds: 8 }, '0'],
  [{ env: { STORAGE_DRAIN_SECONDS: 7 } }, '7'],
])('storage with %j drains for %s s', async (storagesvc, seconds) => {
  expect(variablesOf(await render({ storagesvc, clusterDomain: 'k8s.example' }), 'storagesvc')).toMatchObject({
    STORAGE_DRAIN_SECONDS: seconds,
    CLUSTER_DOMAIN: 'k8s.example',
  });
});

test("Fission's repository is refused, unless the image's name gives an owner", async () => {
  const problems = await problemsWith({ repository: 'ghcr.io', 'fetcher.repository': 'ghcr.io/', image: 'fission/x' });
  expect(problems.match(/^- .*/gm)).toEqual([
    expect.stringMatching(/^- image is .*repository and imageTag/),
    expect.stringMatching(/^- repository is "ghcr.io".*imageTag/),
    expect.stringMatching(/^- fetcher.repository is "ghcr.io"/),
  ]);
  await render({ repository: 'ghcr.io/acme', router: { repository: 'ghcr.io', image: 'acme/router' } });
});

test('Kubernetes 1.32 is the oldest that is accepted', async () => {
  expect(await problemsWith({}, '--kube-version=1.31.9-gke.1')).toContain(
    'needs Kubernetes 1.32 or later, and this is v1.31.9',
  );
  expect((await attemptRender({}, '--kube-version=1.32.0-eks-1')).stderr).toBe('');
});

test('values that cannot work are refused together, each with its fix', async () => {
  const problems = await problemsWith({
    additionalFissionNamespaces: ['fission', 'kube-system'],
    'internalAuth.secret': 'short',
    'router.gracefulShutdownTimeout': '2m',
    'router.port': 8080,
    'persistence.storageType': 's3',
  });
  expect(problems.match(/^- .*/gm)).toEqual(
    [
      'would hold both functions and the master key',
      '"kube-system" is Kubernetes\' own',
      'shorter than 32 characters',
      'make it more than 125',
      'router.port, router.internalPort and router.functionsPort must differ',
      'persistence.s3.bucketName is needed',
      'S3 needs keys',
    ].map((text) => expect.stringContaining(text)),
  );
});

test('the schema names a misspelt value and one of the wrong type', async () => {
  const problems = await problemsWith({ 'router.replica': 3, 'executor.replicas': 'two', imageTag: 1.1 });
  for (const name of [/router.*replica\b/, /executor.replicas/, /imageTag/]) expect(problems).toMatch(name);
});

const fission = parse(readFileSync(`${CHART}/fission-values.yaml`, 'utf8'));
const setEach = (entries, value) =>
  Object.fromEntries(entries.flatMap(({ values }) => values.map((path) => [path, value])));

test("each of Fission's values that cannot be honoured is refused by name, unless it is off", async () => {
  const asked = setEach(fission.refused, true);
  const problems = await problemsWith({ ...asked, 'fetcher.image': 'fission/fetcher' });
  for (const path of [...Object.keys(asked), 'fetcher.image']) expect(problems).toContain(`\n- ${path} is `);
  expect((await attemptRender(nested({ ...setEach(fission.refused, false), nameFormat: 'standard' }))).stderr).toBe('');
});

test("Fission v1.27.0's values for canaries, logs and routes are accepted", async () => {
  const values = {
    'canaryDeployment.enabled': true,
    'prometheus.serviceEndpoint': 'http://prometheus:9090',
    'influxdb.enabled': false,
    'logger.influxdbAdmin': 'admin',
    busyboxImage: 'busybox',
    'router.incrementalRoutes': true,
  };
  expect(find(await render(nested(values)), 'Deployment', 'release-controller')).toBeDefined();
});

test("Fission's other values change nothing", async () => {
  const fixed = {
    'internalAuth.secret': MASTER,
    'statestore.embedded.password': 'fixed',
    'billing.ingest.existingSecret': 'token',
    'console.existingSecret': 'key',
  };
  expect(await render(nested({ ...fixed, ...setEach(fission.ignored, { replicas: 5 }) }))).toEqual(
    await render(nested(fixed)),
  );
});
