// The chart's CRDs and policies against `admit`, which standalone uses: both must give the same verdicts.
import { admit, fissionResources } from '@isomer/api';
import { connect } from '@isomer/controller';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { cases, immutables } from '../../packages/api/test/cases.ts';
import { resourceOf, sample } from '../../packages/api/test/samples.ts';
import { fullSamples, nearMisses, unsafeObjects } from '../../packages/api/test/variations.ts';
import { get, kubeconfig, kubectl, useNamespace } from './support/index.ts';

const namespace = useNamespace('admission');
const KINDS = fissionResources.map(({ kind }) => kind);
/** Of all near misses, of which there are some thousands. */
const SHARE = Number(process.env.ISOMER_TEST_SHARE ?? 0.1);

let client;
beforeAll(async () => {
  client = await connect({ kubeconfig: kubeconfig() });
});

function localized(kind, object) {
  const text = JSON.stringify({ apiVersion: 'fission.io/v1', kind, ...object });
  return JSON.parse(text.replaceAll(/\bteam\b/g, namespace.name));
}

/** Why the API server would refuse the object, or undefined. Nothing is stored. */
async function refusalOf(object, method = 'POST') {
  const resource = resourceOf(object.kind);
  const scope = resource.namespaced ? `/namespaces/${namespace.name}` : '';
  const name = method === 'PUT' ? `/${object.metadata.name}` : '';
  const path = `/apis/fission.io/v1${scope}/${resource.plural}${name}?dryRun=All`;
  try {
    await client.request({ method, kind: resource, path, body: object });
  } catch (error) {
    if (error.code !== 'INVALID') throw error;
    return error.message;
  }
}

/** A policy names a field less exactly: without indexes, and from the nearest pod, container or list of states. */
function blames(refusal, fields) {
  const [, blamed] = /denied request: ([\w.*[\]]+): /.exec(refusal) ?? [];
  if (!blamed) return !refusal.includes('ValidatingAdmissionPolicy');
  const general = (field) =>
    field
      .replaceAll(/\[\d+\]/g, '[*]')
      .replaceAll(/states\.[^.]+/g, 'states.*')
      .replace(/(initC|c)ontainers\[\*\]/, 'container')
      .replace('.snapshot', '');
  return fields.some((field) => general(field).includes(general(blamed)));
}

async function disagreements(kind, candidates) {
  const found = [];
  const queue = candidates.values();
  const work = async () => {
    for (const candidate of queue) {
      const object = localized(kind, candidate.object);
      const fields = admit(resourceOf(kind), object).problems?.map(({ field }) => field);
      const refusal = await refusalOf(object);
      if (fields && refusal ? blames(refusal, fields) : !fields && !refusal) continue;
      found.push({ change: JSON.stringify(candidate.change).slice(0, 200), fields, refusal: refusal?.slice(0, 400) });
    }
  };
  await Promise.all([work(), work(), work(), work()]);
  return found;
}

/** Status is written apart on a cluster, and CEL cannot measure JSON. */
const isForStandaloneOnly = (change) => 'status.conditions' in change || 'spec.input' in change;

describe.each(KINDS)('%s', (kind) => {
  test('valid objects are admitted', async () => {
    for (const changes of [{}, fullSamples[kind] ?? {}]) {
      const object = localized(kind, sample(kind, changes));
      expect(admit(resourceOf(kind), object).problems).toBeUndefined();
      expect(await refusalOf(object)).toBeUndefined();
    }
  });

  if (!fullSamples[kind]) return;
  test("the rules' own cases, and near misses, get the same verdict", async () => {
    const known = cases[kind]
      .filter(([change]) => !isForStandaloneOnly(change))
      .map(([change]) => ({ change, object: sample(kind, change) }));
    expect(await disagreements(kind, [...known, ...(await nearMisses(kind, SHARE))])).toEqual([]);
  }, 300_000);
});

test.each(Object.keys(unsafeObjects))(
  'every pod-safety rule holds for a %s',
  async (kind) => {
    const reasons = unsafeObjects[kind].map(({ object }) => admit(resourceOf(kind), object).problems?.[0].message);
    expect(reasons.filter((reason) => !/; (remove|use|choose) /.test(reason))).toEqual([]);
    expect(await disagreements(kind, unsafeObjects[kind])).toEqual([]);
  },
  120_000,
);

test.each(immutables.filter(([kind]) => KINDS.includes(kind)))(
  'a stored %s %j cannot take %j',
  async (kind, stored, change) => {
    const resource = resourceOf(kind);
    const name = resource.namespaced ? 'hello-v1' : `${namespace.name}-stored`;
    const version = (changes) => localized(kind, sample(kind, { 'metadata.name': name, ...changes }));
    // With no warm pods, and a tenant that the controller turns away: this test has no use for either.
    const base =
      { Environment: { 'spec.poolsize': 0 }, FissionTenant: { 'spec.namespace': 'kube-public' } }[kind] ?? stored;
    const { metadata } = await client.create(resource, version(base));
    try {
      // The controller's write would conflict with ours.
      if (kind === 'FissionTenant') await kubectl('wait', `fissiontenant/${name}`, '--for=condition=Ready=False');
      const update = async (changes) => {
        const stored = await client.get(resource, metadata);
        return refusalOf({ ...version({ ...base, ...changes }), metadata: stored.metadata }, 'PUT');
      };
      expect(await update({})).toBeUndefined();
      expect(await update(change)).toContain('is immutable');
    } finally {
      await client.delete(resource, metadata);
    }
  },
);

test('a Function with very many variables and files is not too costly to check', async () => {
  const names = (count) => Array.from({ length: count }, (_, index) => `a-rather-long-name-for-an-input-${index}`);
  for (const count of [200, 2000]) {
    const mounts = names(count).map((name) => ({ name, namespace: 'team' }));
    const changes = { 'spec.env': names(count).map((name) => ({ name, value: 'x' })), 'spec.secrets': mounts };
    expect(await refusalOf(localized('Function', sample('Function', changes)))).toBeUndefined();
  }
});

test('the API server finds no type error in a policy', async () => {
  const policies = (await get('validatingadmissionpolicies')).items.filter(({ metadata }) =>
    metadata.name.startsWith('isomer-'),
  );
  expect(policies.map(({ metadata }) => metadata.name)).toContain('isomer-functions');
  expect(policies.flatMap(({ status }) => status.typeChecking?.expressionWarnings ?? [])).toEqual([]);
});
