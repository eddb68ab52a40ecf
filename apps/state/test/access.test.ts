import { execFile } from 'node:child_process';
import { hkdfSync } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createSigningFetch, deriveKey } from '@isomer/hmac-auth';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { stateToken } from '@isomer/protocol/state-token';
import { PlatformError } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { QUICK_START_FROM_SOURCE } from '../../../e2e/support/quick-start.ts';
import { Keyspaces } from '../src/keyspaces.ts';
import {
  api,
  callerOf,
  createFunction,
  credentials,
  deafClient,
  kube,
  masters,
  namespace,
  patched,
  startState,
} from './support.ts';

const forbidden = { status: 403, code: 'forbidden' };
const unauthorized = { status: 401, code: 'unauthorized' };
const scope = (keyspace) => ({ 'scope-namespace': namespace, 'scope-keyspace': keyspace });
const signer = (master = masters.current, channel = 'stateapi') =>
  createSigningFetch({ key: deriveKey(master, channel) });
const user = (url, token, query) => callerOf(url, { headers: { [USER_TOKEN_HEADER]: token }, query });

test("a token is Fission's", () => {
  const key = hkdfSync('sha256', masters.current, '', 'fission-internal-v1:stateapi:shop:carts', 32);
  expect(stateToken(masters, 'shop', 'carts')).toBe(Buffer.from(key).toString('hex'));
  expect(stateToken(undefined, 'shop', 'carts')).toBe('dev-unauthenticated');
});

test("a function's token opens its own keyspace, under either master", async () => {
  await createFunction('cart');
  await createFunction('other');
  await createFunction('stateless', null);
  const { url, as } = await startState();
  const list = (headers) => callerOf(url, { headers }).list();
  const own = credentials('cart');
  expect((await list(credentials('cart', { current: masters.previous }))).status).toBe(200);
  expect(await list(credentials('cart', { current: 'a retired master' }))).toMatchObject(forbidden);
  expect(await list({ ...credentials('other'), authorization: own.authorization })).toMatchObject(forbidden);
  expect(await list({ ...own, authorization: 'Bearer dev-unauthenticated' })).toMatchObject(forbidden);
  expect(await list({ ...own, authorization: 'Basic eDp5' })).toMatchObject(unauthorized);
  expect(await list({})).toMatchObject(unauthorized);
  expect((await list({ authorization: own.authorization })).status).toBe(400);
  expect((await list({ ...own, 'x-fission-state-keyspace': 'a:b' })).status).toBe(400);
  expect(await as('stateless').list()).toMatchObject({ ...forbidden, error: expect.stringContaining('spec.state') });

  await as('other').put('secret', '');
  expect((await as('cart').list(scope('other'))).keys).toEqual([]);
});

test('a function that the watch has not reported yet is served, on its own terms', async () => {
  const { as } = await startState({}, { client: deafClient() });
  expect(await as('cart').get('a')).toMatchObject(forbidden);
  await createFunction('cart', { maxValueBytes: 2 });
  expect([(await as('cart').put('a', 'xx')).status, (await as('cart').put('a', 'xxx')).status]).toEqual([204, 413]);
});

test('questions that arrive during a look-up share the next one, and look-ups are bounded', async () => {
  const lists = [];
  const list = () => new Promise((resolve) => lists.push(resolve));
  const ceiling = { maxValueBytes: 1, maxKeys: 1 };
  const keyspaces = new Keyspaces({ client: { list }, ceiling, servesNamespace: () => true });
  const inUse = async (namespace) => (await keyspaces.standingOf({ namespace, keyspace: 'cart' })).inUse;
  const [first, ...later] = ['shop', 'shop', 'shop'].map(inUse);
  lists[0]([]);
  expect(await first).toBe(false);
  lists[1]([{ metadata: { name: 'cart' }, spec: { state: {} } }]);
  expect([await Promise.all(later), lists.length]).toEqual([[true, true], 2]);

  for (let n = 0; n < 32; n++) inUse(`team-${n}`);
  await expect(inUse('one-more')).rejects.toMatchObject({ code: 'capability_unavailable' });
});

test('without the API server, known keyspaces work and others get 503', async () => {
  await createFunction('cart');
  const away = () => Promise.reject(new PlatformError('UNREACHABLE', 'The API server is away.'));
  const { url, as } = await startState({}, { client: deafClient({ list: away, request: away }) });
  expect((await as('cart').put('a', '')).status).toBe(204);
  expect((await as('new').put('a', '')).status).toBe(503);
  expect((await user(url, api.token, scope('cart')).list()).status).toBe(503);
});

test('a namespace that is not served has no state', async () => {
  await createFunction('cart');
  const { url, as } = await startState({ FISSION_RESOURCE_NAMESPACES: 'elsewhere' });
  expect(await as('cart').list()).toMatchObject(forbidden);
  expect(await user(url, api.token, scope('cart')).list()).toMatchObject(forbidden);
});

test("an administrator's signature reaches any keyspace, within its quota", async () => {
  await createFunction('cart', { maxValueBytes: 5 });
  const { url, as } = await startState({ STATE_MAX_VALUE_BYTES: '1000' });
  const admin = (keyspace, send = signer()) => callerOf(url, { query: scope(keyspace), send });
  expect((await admin('cart').put('a/é', 'hello')).version).toBe(1);
  expect((await as('cart').get('a/é')).text).toBe('hello');
  expect((await admin('cart').put('a', 'hello!')).code).toBe('quota_value_bytes');
  expect((await admin('cart').put('a', 'x'.repeat(10_000))).code).toBe('quota_value_bytes');
  expect((await admin('unused').cas('b', 0, 'x')).status).toBe(204);
  expect((await admin('unused', signer(masters.previous)).list()).keys).toEqual(['b']);
  expect(await admin('cart', signer('a retired master')).list()).toMatchObject(unauthorized);
  expect(await admin('cart', signer(masters.current, 'storagesvc')).list()).toMatchObject(unauthorized);
  expect((await callerOf(url, { send: signer() }).list()).status).toBe(400);
});

test("a user's Kubernetes token must be allowed to update functions there", async () => {
  const { url } = await startState();
  const state = user(url, api.token, scope('unused'));
  await state.put('a', 'hello');
  expect((await state.get('a')).text).toBe('hello');
  expect(await user(url, 'expired', scope('unused')).list()).toMatchObject(unauthorized);
  expect((await user(url, api.token, {}).list()).status).toBe(400);

  // The embedded API has no RBAC, and allows its one user everything.
  const asked = [];
  const request = async ({ body }) => asked.push(body.spec.resourceAttributes) && { status: { allowed: false } };
  const strict = await startState({}, { client: patched(kube, { request }) });
  expect(await user(strict.url, api.token, scope('unused')).get('a')).toMatchObject(forbidden);
  expect(asked).toMatchObject([{ group: 'fission.io', namespace, verb: 'update', resource: 'functions' }]);
});

test('without a master any bearer will do, and no signature', async () => {
  await createFunction('cart');
  const { url } = await startState({}, { masters: undefined });
  const headers = { ...credentials('cart'), authorization: 'Bearer anything' };
  expect((await callerOf(url, { headers }).list()).status).toBe(200);
  expect(await callerOf(url, { query: scope('cart'), send: signer() }).list()).toMatchObject(unauthorized);
});

test('the program will not start without a store', async () => {
  const main = fileURLToPath(new URL('../src/main.ts', import.meta.url));
  const env = { METRICS_HOST: '127.0.0.1', METRICS_PORT: '0', INTERNAL_AUTH_ENABLED: 'false' };
  await expect(
    promisify(execFile)(process.execPath, [...QUICK_START_FROM_SOURCE, main], { env }),
  ).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('STATESTORE_DSN is not set'),
  });
});
