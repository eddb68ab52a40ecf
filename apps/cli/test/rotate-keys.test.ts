import { keyFingerprint } from '@isomer/protocol/pod-keys';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { applyJsonPatch } from '../../../packages/embedded-api/src/formats/json-patch.ts';
import { listOf, refusal, startMockCluster } from './mock-cluster.ts';

const OLD = 'the old master';
const APPS = '/apis/apps/v1/namespaces/fission/deployments';
const SERVICES = ['executor', 'router', 'tenant-controller'];
const TENANT = {
  metadata: { name: 'acme' },
  spec: { namespace: 'acme' },
  status: { conditions: [{ type: 'Admitted', status: 'True' }] },
};

/** A cluster that moves on by one small step for each list of pods, and notes each moment at which a call would fail. */
class Model {
  secret = { metadata: { name: 'own-master', resourceVersion: '1' }, data: { secret: btoa(OLD) } };
  deployments = [...SERVICES, 'bystander'].map((name) => this.#deployment(name));
  pods = this.deployments.map((deployment) => this.#pod(deployment));
  functionPods = [{ namespace: 'acme', master: OLD }];
  /** The masters that each namespace's Secret of keys derives from. */
  keys = [{ namespace: 'acme', masters: [OLD] }];
  writes = [];
  faults = [];
  failingWrite = -1;
  isControllerPrompt = false;

  #deployment(name) {
    const secretKeyRef = { name: name === 'bystander' ? 'other' : 'own-master', key: 'secret' };
    const env = [
      { name: 'FISSION_INTERNAL_AUTH_SECRET', valueFrom: { secretKeyRef } },
      { name: 'FISSION_TENANCY_MODE', value: 'dynamic' },
    ];
    const template = { metadata: {}, spec: { containers: [{ env }] } };
    return {
      metadata: { name, namespace: 'fission', generation: 1 },
      spec: { replicas: 1, selector: { matchLabels: { svc: name } }, template },
      status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1, readyReplicas: 1 },
    };
  }

  #pod({ metadata: { name, generation }, spec }) {
    const masters = [this.secret.data.secret, this.secret.data.oldSecret].filter(Boolean).map(atob);
    return { name, generation, masters, metadata: { name, annotations: spec.template.metadata.annotations } };
  }

  get services() {
    return this.pods.filter(({ name }) => SERVICES.includes(name));
  }

  /** A rollout reports success while its old pod is still ending. */
  #roll(name) {
    const deployment = this.deployments.find(({ metadata }) => metadata.name === name);
    const { generation } = deployment.metadata;
    this.pods = this.pods.filter((pod) => pod.name !== name || pod.generation === generation);
  }

  #observe() {
    for (const deployment of this.deployments) {
      if (deployment.status.observedGeneration === deployment.metadata.generation) continue;
      deployment.status.observedGeneration = deployment.metadata.generation;
      this.pods.push(this.#pod(deployment));
    }
    const inUse = this.functionPods.filter(({ namespace }) => namespace === 'acme').map(({ master }) => master);
    for (const master of [...this.services.map(({ masters }) => masters[0]), ...inUse]) {
      for (const { name, masters } of this.services) if (!masters.includes(master)) this.faults.push(name);
    }
    const [{ masters: held }] = this.keys;
    if (this.services.some(({ masters }) => !held.includes(masters[0]))) this.faults.push('no pod can start');
    if (this.services.some(({ masters }) => !masters.includes(held[0]))) this.faults.push('the keys are refused');
  }

  #patchSecret({ body, query }) {
    try {
      const patched = applyJsonPatch(structuredClone(this.secret), body, 1e6);
      if (!query.has('dryRun')) this.secret = patched;
      return { metadata: patched.metadata };
    } catch {
      return refusal(422);
    }
  }

  #functionPods(selector) {
    if (selector.startsWith('isomer.dev/connector')) return listOf([]);
    const old = this.functionPods.filter(({ master }) => !selector.endsWith(`!=${keyFingerprint(master)}`));
    const [master] = this.pods.find(({ name }) => name === 'executor').masters;
    for (const pod of old) if (!pod.isStuck) pod.master = master;
    return listOf(
      old.map(({ namespace }) => ({ metadata: { namespace, name: 'p', labels: { functionName: 'pay' } } })),
    );
  }

  #keys(selector) {
    const [label, id] = selector.split('!=');
    const at = ['isomer.dev/master', 'isomer.dev/second-master'].indexOf(label);
    const behind = this.keys.filter(({ masters }) => !masters[at] || keyFingerprint(masters[at]) !== id);
    const { masters } = this.pods.find(({ name }) => name === 'tenant-controller');
    for (const secret of behind) if (secret.stuckAt !== at) secret.masters = masters;
    return listOf((this.isControllerPrompt ? [] : behind).map(({ namespace }) => ({ metadata: { namespace } })));
  }

  #read({ path, query }) {
    if (path === '/api/v1/secrets') return this.#keys(query.get('labelSelector'));
    if (path.endsWith('/secrets/own-master')) return { metadata: this.secret.metadata };
    if (path === `${APPS}/executor`) return this.deployments[0];
    if (path.endsWith('/fissiontenants')) return listOf([TENANT]);
    if (path === '/api/v1/pods') return this.#functionPods(query.get('labelSelector'));
    if (path === APPS) {
      this.#observe();
      return listOf(this.deployments);
    }
    const name = query.get('labelSelector').replace('svc=', '');
    const own = this.pods.filter((pod) => pod.name === name).map(({ metadata }) => ({ metadata }));
    this.#roll(name);
    return listOf(own);
  }

  answer(request) {
    const { method, path, headers, query, body } = request;
    const isSecret = path.includes('/secrets');
    const isOfKeys = query.get('fieldSelector') === 'metadata.name=fission-internal-auth-keys';
    if (isSecret && !isOfKeys && headers.accept !== 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1') {
      this.faults.push('read the master');
    }
    if (method === 'GET') return this.#read(request);
    if (query.has('dryRun')) return this.#patchSecret(request);
    const name = path.split('/').at(-1);
    let reply;
    if (isSecret) reply = this.#patchSecret(request);
    else {
      reply = this.deployments.find(({ metadata }) => metadata.name === name);
      reply.spec.template.metadata = body.spec.template.metadata;
      reply.metadata.generation++;
    }
    // The write has landed, and the command never hears of it.
    return this.writes.push(name) - 1 === this.failingWrite ? refusal(400, 'interrupted') : reply;
  }
}

let model;
let cluster;
beforeAll(async () => {
  cluster = await startMockCluster((request) => model.answer(request));
}, 60_000);
afterAll(() => cluster.close());
beforeEach(() => {
  model = new Model();
});

const STEP = ['own-master', ...SERVICES];
const ALL_WRITES = [...STEP, ...STEP, ...STEP, 'own-master'];

function expectRotated() {
  const master = atob(model.secret.data.secret);
  expect(model.faults).toEqual([]);
  expect(model.writes).toEqual(ALL_WRITES);
  expect(master).toMatch(/^[0-9a-f]{64}$/);
  expect(model.secret).toEqual({
    metadata: expect.objectContaining({ annotations: {} }),
    data: { secret: btoa(master) },
  });
  expect(model.services.map(({ masters }) => masters)).toEqual(SERVICES.map(() => [master]));
  return master;
}

test('no service ever refuses a key that is in use, and in the end only the new master is left', async () => {
  model.functionPods.push({ namespace: 'not-served', master: OLD, isStuck: true });
  model.keys.push({ namespace: 'not-served', masters: [OLD], stuckAt: 0 });
  const { code, stdout, stderr } = await cluster.run('rotate-keys');
  expect([code, stdout]).toEqual([0, 'keys rotated\n']);
  expect(stderr).not.toContain(expectRotated());
}, 30_000);

test('interrupted after every single write, it goes on where it was and repeats none', async () => {
  for (const at of ALL_WRITES.slice(0, -1).keys()) {
    model.failingWrite = at;
    expect(await cluster.run('rotate-keys')).toMatchObject({ code: 1, stderr: expect.stringContaining('interrupted') });
  }
  expect(await cluster.run('rotate-keys')).toMatchObject({ code: 0 });
  expectRotated();
}, 30_000);

test('a function that keeps its old pod holds up the last step, unless that is forced', async () => {
  model.functionPods[0].isStuck = true;
  model.isControllerPrompt = true;
  const held = await cluster.run('rotate-keys --drain-timeout 0');
  expect(held).toMatchObject({ code: 1, stderr: expect.stringMatching(/function acme\/pay.*--force/) });
  expect([atob(model.secret.data.oldSecret), model.faults]).toEqual([OLD, []]);
  expect(await cluster.run('rotate-keys --drain-timeout 0 --force')).toMatchObject({ code: 0 });
  expect(model.secret.data.oldSecret).toBeUndefined();
}, 30_000);

test('a tenant whose keys are not rewritten keeps the old master from being dropped', async () => {
  model.keys[0].stuckAt = 0;
  const held = await cluster.run('rotate-keys --drain-timeout 300ms');
  expect(held).toMatchObject({ code: 1, stderr: expect.stringMatching(/keys of: acme.*--force/s) });
  expect([atob(model.secret.data.oldSecret), model.faults]).toEqual([OLD, []]);
}, 30_000);

test.each([
  [
    'internalAuth.secret',
    ({ secret }) => Object.assign(secret.metadata, { annotations: { 'isomer.dev/pinned-by-values': 'true' } }),
  ],
  [
    'ExternalSecret',
    ({ secret }) => Object.assign(secret.metadata, { ownerReferences: [{ kind: 'ExternalSecret', controller: true }] }),
  ],
  ['already has an oldSecret', ({ secret }) => Object.assign(secret.data, { oldSecret: btoa('older') })],
  ['paused: router', ({ deployments }) => Object.assign(deployments[1].spec, { paused: true })],
  [
    'internalAuth.enabled',
    ({ deployments }) => Object.assign(deployments[0].spec.template.spec.containers[0], { env: [] }),
  ],
])('it writes nothing, and says "%s"', async (said, change) => {
  change(model);
  expect(await cluster.run('rotate-keys')).toMatchObject({ code: 1, stderr: expect.stringContaining(said) });
  expect(model.writes).toEqual([]);
});
