import { holderOf } from '@isomer/protocol/invoke-token';
import { isStateToken } from '@isomer/protocol/state-token';
import { expect, test } from '@jest/globals';
import { recordAnnotation } from '../src/drivers/pods/marks.ts';
import { PodTemplates } from '../src/drivers/pods/templates.ts';
import { Grantor, servicesIn, stateConditions } from '../src/revisions/grants.ts';
import { termsOf, withId } from '../src/revisions/revision.ts';
import { environment, fn, OWN, policy, STOCK, UID } from './support/objects.ts';

const masters = { current: 'first' };
const settings = { STATE_URL: 'http://state/', INVOKE_URL: 'http://router:8890' };
const templates = new PodTemplates({ ...policy, services: servicesIn(settings) }, 'salt');
const stateful = fn({ state: {} });
const shared = environment(STOCK, { allowedFunctionsPerContainer: 'infinite' });

const grantorWith = (deps = {}, stop = new AbortController()) =>
  new Grantor({ masters, settings, ...deps }, stop.signal);

async function revisionOf(use, env = environment(), deps = {}) {
  const template = templates.forCode(env, { fn: use, variables: {} });
  const grants = await grantorWith(deps).grantsFor(use, template);
  return withId({ ...termsOf(use, env), template, code: { sha256: 'abc' }, grants });
}

test('every function may invoke, and one with spec.state has its keyspace and no other', async () => {
  const { invoke, state } = (await revisionOf(stateful)).grants;
  expect([invoke.url, holderOf(invoke.token, masters)]).toEqual(['http://router:8890', UID]);
  expect(state).toMatchObject({ url: 'http://state', namespace: 'shop', keyspace: 'cart' });
  expect(['cart', 'other'].map((keyspace) => isStateToken(state.token, masters, 'shop', keyspace))).toEqual([
    true,
    false,
  ]);
  expect((await revisionOf(fn())).grants).toEqual({ invoke });
  expect((await revisionOf(stateful, shared)).grants).toEqual({ invoke });
  expect((await revisionOf(stateful, environment(), { settings: {} })).grants).toBeUndefined();
});

test('another keyspace or master makes another revision, and a pod records no token', async () => {
  const revisions = await Promise.all([
    revisionOf(stateful),
    revisionOf(fn({ state: { maxKeys: 5 } })),
    revisionOf(fn({ state: { keyspace: 'other' } })),
    revisionOf(stateful, environment(), { masters: { current: 'second' } }),
  ]);
  const [first] = revisions;
  expect(revisions.map(({ id }) => id === first.id)).toEqual([true, true, false, false]);
  const recorded = JSON.stringify(recordAnnotation({ terms: first, port: 1, isOwnRuntime: true }));
  for (const { token } of Object.values(first.grants)) expect(recorded).not.toContain(token.slice(-16));
});

test.each([
  [OWN, {}],
  [STOCK, { ISOMER_INVOKE_URL: 'http://router:8890', ISOMER_INVOKE_TOKEN_PATH: '/userfunc/.isomer-invoke-token' }],
])("a function with state takes a spare of %s's common pool, which has the variables", (image, more) => {
  const container = { name: 'node', env: [{ name: 'FISSION_STATE_URL', value: 'http://stale' }] };
  const env = environment(image, { runtime: { image, container } });
  const { key, pod } = templates.forCode(env, { fn: fn({ state: {}, resources: { limits: {} } }), variables: {} });
  expect(key).toBe(templates.forCode(env).key);
  expect(Object.fromEntries(pod.spec.containers[0].env.map(({ name, value }) => [name, value]))).toEqual({
    FISSION_STATE_URL: 'http://state',
    FISSION_STATE_TOKEN_PATH: '/userfunc/.fission-state-token',
    ...more,
  });
});

test('the status says whether a function that asks for state has it, and why not', async () => {
  const said = (use, revision) => stateConditions(use, revision).map(({ status, reason }) => `${status} ${reason}`);
  expect(said(stateful, await revisionOf(stateful))).toEqual(['True Granted']);
  expect(said(stateful, await revisionOf(stateful, shared))).toEqual(['False SharedPod']);
  expect(said(stateful, { template: {} })).toEqual(['False ContainerFunction']);
  expect(said(stateful, await revisionOf(stateful, environment(), { settings: {} }))).toEqual(['False NoStateService']);
  expect(said(fn(), await revisionOf(fn()))).toEqual([]);
  const former = { ...fn(), status: { conditions: [{ type: 'StateAvailable', status: 'True' }] } };
  expect(said(former, await revisionOf(former))).toEqual(['False NotRequested']);
});

test('services that start later are waited for, but not once the executor is stopping', async () => {
  const later = Promise.withResolvers();
  const waiting = grantorWith({ functionServices: later.promise }).grantsFor(stateful, {});
  later.resolve({ stateUrl: 'http://127.0.0.1:1', invokeUrl: 'http://127.0.0.1:2' });
  expect(await waiting).toMatchObject({ state: { url: 'http://127.0.0.1:1' }, invoke: { url: 'http://127.0.0.1:2' } });

  const stop = new AbortController();
  const never = grantorWith({ functionServices: new Promise(() => {}) }, stop).grantsFor(stateful, {});
  stop.abort();
  expect(await never).toBeUndefined();
});

test('the state finalizer is left alone only where there is a service to see to it', () => {
  const cases = [{}, { settings: {}, functionServices: new Promise(() => {}) }, { settings: {} }];
  const kept = ['fission.io/state-cleanup'];
  expect(cases.map((deps) => grantorWith(deps).finalizers)).toEqual([kept, kept, []]);
});
