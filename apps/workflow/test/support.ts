import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { namespaces, workflowRuns, workflows } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { deriveKey, signRequest } from '@isomer/hmac-auth';
import { historyPath } from '@isomer/protocol/workflow-api';
import { parseSettings, Registry, silentLogger } from '@isomer/service';
import { finishing, ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { start, workflowSettings } from '../src/index.ts';

export const task = (name, more = {}) => ({
  type: 'Task',
  function: { name },
  ...(!more.next && { end: true }),
  ...more,
});
export const machine = (states, more = {}) => ({ startAt: Object.keys(states)[0], states, ...more });

/** `functions[name]` returns [status, body, headers]. Without a call id, an answer is the router's own. */
async function startRouter() {
  const router = { calls: [], functions: { echo: ({ input }) => [200, input], hang: () => new Promise(() => {}) } };
  const server = createServer(async (request, response) => {
    const name = request.url.split('/').at(-1);
    const call = { name, headers: request.headers, input: JSON.parse(await text(request)), isAborted: false };
    router.calls.push(call);
    response.on('close', () => Object.assign(call, { isAborted: !response.writableEnded }));
    const missing = () => [404, '', { 'x-fission-route-miss': 'true' }];
    const [status, body, headers = { 'x-isomer-call-id': 'c1' }] = await (router.functions[name] ?? missing)(call);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return Object.assign(router, { url: `http://127.0.0.1:${server.address().port}`, close });
}

/** An API server, a store and a router, with the namespace `shop`. */
export async function createWorld() {
  const [clock, log] = [new ManualClock(), silentLogger];
  const directory = mkdtempSync(join(tmpdir(), 'isomer-workflow-'));
  const api = await startEmbeddedApi({ directory, log, clock: { now: () => clock.now(), after: () => () => {} } });
  const client = createClient({ server: api.url, ca: api.ca, token: api.token });
  const store = openStore({ driver: 'memory', clock, sweepMs: 0 });
  const router = await startRouter();
  const masters = { current: 'm'.repeat(32) };
  const replicas = new Set();
  let runs = 0;

  const until = (check, stepMs = 50) => clock.advanceUntil(check, stepMs);

  const world = {
    ...{ clock, client, store, router, until, token: api.token },
    async replica(variables = {}) {
      const defaults = {
        WORKFLOW_HOST: '127.0.0.1',
        WORKFLOW_PORT: '0',
        WORKFLOW_LEASE_SECONDS: '0',
        WORKFLOW_DRAIN_SECONDS: '0',
      };
      const settings = parseSettings(workflowSettings, { ROUTER_INTERNAL_URL: router.url, ...defaults, ...variables });
      const registry = new Registry();
      const service = await start({ client, store, masters, settings, log, registry, clock });
      const replica = {
        url: service.url,
        metrics: () => registry.metrics(),
        async stop() {
          await finishing(service.stop(), until);
          replicas.delete(replica);
        },
      };
      replicas.add(replica);
      return replica;
    },
    /** Signed, unless `headers` are null. It goes to the newest replica. */
    async send(method, uri, given?, headers = {}) {
      const body = typeof given === 'string' ? given : JSON.stringify(given);
      const request = { method, uri, body: Buffer.from(body ?? ''), now: clock.now() };
      const all = headers ? { ...signRequest(deriveKey(masters.current, 'workflow'), request), ...headers } : {};
      const response = await fetch([...replicas].at(-1).url + uri, { method, body, headers: all });
      return { status: response.status, body: JSON.parse((await response.text()) || 'null') };
    },
    define: (name, spec) => client.create(workflows, { metadata: { name, namespace: 'shop' }, spec }),
    async start(workflowRef, input?, metadata = {}) {
      const run = { metadata: { name: `run-${++runs}`, namespace: 'shop', ...metadata }, spec: { workflowRef, input } };
      return (await client.create(workflowRuns, run)).metadata;
    },
    async run(spec, input?) {
      return world.start((await world.define(`flow-${++runs}`, spec)).metadata.name, input);
    },
    shows: (run, expected, stepMs?) =>
      until(async () => {
        const { status } = await client.get(workflowRuns, run);
        expect(status).toMatchObject(expected);
        return status;
      }, stepMs),
    called: (count, stepMs?) => until(() => expect(router.calls).toHaveLength(count), stepMs).then(() => router.calls),
    history: async (run, options?) => (await world.send('GET', historyPath(run, options))).body,
    async close() {
      router.close();
      await Promise.all([...replicas].map((replica) => replica.stop()));
      await Promise.all([store.close(), client.close()]);
      await api.close();
      rmSync(directory, { recursive: true });
    },
  };
  await client.create(namespaces, { metadata: { name: 'shop' } });
  return world;
}

export const heldUp = (reason) => ({
  conditions: expect.arrayContaining([expect.objectContaining({ type: 'Progressing', status: 'False', reason })]),
});
