import { functions } from '@isomer/api';
import { invokeToken } from '@isomer/protocol/invoke-token';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ASYNC, startAsyncHarness } from './support/async-harness.ts';
import { MASTER, send } from './support/harness.ts';

let h;
let caller;
let callee;
let stranger;
const tokenOf = ({ fn }, current = MASTER) => invokeToken({ current }, fn.metadata.uid);
const from = (token, path, headers) =>
  send(h.functionsUrl, path, { headers: { 'x-isomer-function-token': token, ...headers } });

beforeAll(async () => {
  h = await startAsyncHarness();
  caller = await h.recorder(undefined, { namespace: 'shop', name: 'front' });
  const annotations = { 'isomer.dev/private': 'true', 'isomer.dev/sync-only': 'true' };
  callee = await h.recorder(undefined, { namespace: 'shop', name: 'back', annotations });
  stranger = await h.recorder(undefined, { name: 'stranger' });
});
afterAll(() => h.close());

test('a function reaches a private one of its namespace, which learns who called, sync or async', async () => {
  const sent = { 'x-isomer-parent-call-id': 'parent-1', 'x-isomer-call-depth': '2', 'x-isomer-caller': 'forged' };
  expect((await from(tokenOf(caller), '/invoke/back/a%2Fb?c', sent)).status).toBe(200);
  const { invocationId } = (await from(tokenOf(caller), '/invoke/back/a%2Fb?c', { ...sent, ...ASYNC })).json();
  const resultFor = (fn) => from(tokenOf(fn), `/v1/async/result?id=${invocationId}`);
  await eventually(async () => expect((await resultFor(caller)).json().status).toBe('succeeded'));
  expect((await resultFor(stranger)).status).toBe(404);
  expect(callee.calls).toHaveLength(2);
  for (const { url, headers } of callee.calls) {
    expect(url).toBe('/a%2Fb?c');
    expect(headers).toMatchObject({ ...sent, 'x-isomer-call-depth': '3', 'x-isomer-caller': 'front' });
    expect(headers['x-isomer-function-token']).toBeUndefined();
  }
});

test('a function is not believed about where a call came from, though its address is a trusted one', async () => {
  const claimed = { 'x-forwarded-for': '203.0.113.9', 'x-forwarded-proto': 'https' };
  await from(tokenOf(callee), '/invoke/front', claimed);
  const seen = { 'x-forwarded-for': '127.0.0.1', 'x-real-ip': '127.0.0.1', 'x-forwarded-proto': 'http' };
  expect(caller.calls.at(-1).headers).toMatchObject(seen);
});

test.each([
  '/invoke/stranger',
  '/invoke/default/stranger',
  '/invoke/..%2Fdefault%2Fstranger',
  '/fission-function/stranger',
])('%s does not leave the namespace', async (path) => {
  const reply = await from(tokenOf(caller), path);
  expect([reply.status, reply.json().reason]).toEqual([404, 'function_not_found']);
});

test('the depth is limited, and no code can be loaded', async () => {
  const atDepth = (depth) => from(tokenOf(caller), '/invoke/front', { 'x-isomer-call-depth': depth });
  expect((await atDepth('15')).status).toBe(200);
  expect(await atDepth('16')).toMatchObject({ status: 508, headers: { 'x-fission-component': 'router' } });
  expect((await from(tokenOf(caller), '/invoke/front/v2/specialize')).status).toBe(403);
});

test('a token holds through a rotation, only on this listener, and only while its function exists', async () => {
  const [uid] = tokenOf(stranger).split('.');
  const statusWith = async (token) => (await from(token, '/invoke/front')).status;
  expect(await statusWith(tokenOf(caller, 'the-master-before'))).toBe(200);
  const borrowed = tokenOf(caller).replace(/^[^.]+/, uid);
  for (const token of ['', tokenOf(caller, 'another'), `${uid}.unsigned`, borrowed])
    expect(await statusWith(token)).toBe(401);
  const headers = { 'x-isomer-function-token': tokenOf(caller) };
  expect((await send(h.internalUrl, '/fission-function/shop/back', { headers })).status).toBe(401);
  await h.client.delete(functions, caller.fn.metadata);
  await eventually(async () => expect(await statusWith(tokenOf(caller))).toBe(401));
});
