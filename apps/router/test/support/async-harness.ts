import { buffer } from 'node:stream/consumers';
import { deriveKey, signRequest } from '@isomer/hmac-auth';
import { eventually } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { expect } from '@jest/globals';
import { MASTER, send, startHarness } from './harness.ts';

export const ASYNC = { 'X-Fission-Invoke-Mode': 'async' };
export const QUICK_RETRIES = { retry: { backoffBase: '1ms' } };

/** The harness with a store, and what tests of asynchronous calls keep doing. */
export async function startAsyncHarness(variables = {}, store = openStore({ driver: 'memory' }), deps = {}) {
  const h = await startHarness(variables, { store, ...deps });
  let names = 0;

  function signed(method, uri, body = '', headers = {}) {
    const signature = signRequest(deriveKey(MASTER, 'router-internal'), { method, uri, body });
    return send(h.internalUrl, uri, { method, body, headers: { ...signature, ...headers } });
  }

  /** A function that notes its calls, and answers with what `answer` gives: a status, or a status and a body. */
  async function recorder(answer = () => 200, { route = {}, instance = {}, ...spec } = {}) {
    const path = `/recorder-${++names}`;
    const calls = [];
    const handler = async (req, res) => {
      const call = {
        method: req.method,
        url: req.url,
        headers: req.headers,
        raw: req.rawHeaders,
        body: await buffer(req),
      };
      const [status, body] = [await answer(call, calls.push(call), res)].flat();
      if (status) res.writeHead(status, { 'Content-Type': 'text/plain' }).end(body);
    };
    const served = await h.serve({ prefix: path, ...route }, handler, { requestsPerPod: 100, ...spec }, instance);
    const enqueue = async ({ headers, ...options } = {}, rest = '') => {
      const reply = await h.call(path + rest, { method: 'POST', headers: { ...ASYNC, ...headers }, ...options });
      expect(reply.status).toBe(202);
      return reply.json().invocationId;
    };
    // `toHaveLength` would print every call, each time that it failed.
    const called = (count) => eventually(() => expect(calls.length).toBe(count));
    return { ...served, name: served.fn.metadata.name, path, calls, enqueue, called };
  }

  const statusOf = async (id) => (await signed('GET', `/v1/async/result?id=${id}`)).json();
  const becomes = (id, expected) =>
    eventually(async () => {
      const current = await statusOf(id);
      expect(current).toMatchObject(typeof expected === 'string' ? { status: expected } : expected);
      return current;
    });
  const close = async () => {
    await h.close();
    await store.close();
  };
  return { ...h, store, signed, recorder, statusOf, becomes, close, [Symbol.asyncDispose]: close };
}
