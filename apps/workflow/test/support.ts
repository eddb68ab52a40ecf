import { text } from 'node:stream/consumers';
import { workflowRuns, workflows } from '@isomer/api';
import { deriveKey, signRequest } from '@isomer/hmac-auth';
import { historyPath } from '@isomer/protocol/workflow-api';
import { parseSettings } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { MASTERS, startWorld } from '../../../e2e/support/world.ts';
import { start, workflowSettings } from '../src/index.ts';

export const task = (name, more = {}) => ({
  type: 'Task',
  function: { name },
  ...(!more.next && { end: true }),
  ...more,
});
export const machine = (states, more = {}) => ({ startAt: Object.keys(states)[0], states, ...more });

/** `functions[name]` returns [status, body, headers]. Without a call id, an answer is the router's own. */
function fakeRouter() {
  const router = { calls: [], functions: { echo: ({ input }) => [200, input], hang: () => new Promise(() => {}) } };
  async function route(request, response) {
    const name = request.url.split('/').at(-1);
    const call = { name, headers: request.headers, input: JSON.parse(await text(request)), isAborted: false };
    router.calls.push(call);
    response.on('close', () => Object.assign(call, { isAborted: !response.writableEnded }));
    const missing = () => [404, '', { 'x-fission-route-miss': 'true' }];
    const [status, body, headers = { 'x-isomer-call-id': 'c1' }] = await (router.functions[name] ?? missing)(call);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  }
  return { router, route };
}

/** An API server, a store and a router, with the namespace `shop`. */
export async function createWorld() {
  const clock = new ManualClock();
  const until = (check, stepMs = 50) => clock.advanceUntil(check, stepMs);
  const { router, route } = fakeRouter();
  const base = await startWorld({ clock, until, route });
  const { client } = base;
  const replicas = new Set();
  let runs = 0;

  const world = {
    ...{ ...base, router },
    async replica(variables = {}) {
      const defaults = {
        WORKFLOW_HOST: '127.0.0.1',
        WORKFLOW_PORT: '0',
        WORKFLOW_LEASE_SECONDS: '0',
        WORKFLOW_DRAIN_SECONDS: '0',
      };
      const settings = parseSettings(workflowSettings, {
        ROUTER_INTERNAL_URL: base.routerUrl,
        ...defaults,
        ...variables,
      });
      const started = await base.addReplica((given) => start({ ...given, settings }));
      const replica = { ...started, stop: () => started.stop().then(() => void replicas.delete(replica)) };
      replicas.add(replica);
      return replica;
    },
    /** Signed, unless `headers` are null. It goes to the newest replica. */
    async send(method, uri, given?, headers = {}) {
      const body = typeof given === 'string' ? given : JSON.stringify(given);
      const request = { method, uri, body: Buffer.from(body ?? ''), now: clock.now() };
      const all = headers ? { ...signRequest(deriveKey(MASTERS.current, 'workflow'), request), ...headers } : {};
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
  };
  return world;
}

export const heldUp = (reason, words = '') => ({
  conditions: expect.arrayContaining([
    expect.objectContaining({ type: 'Progressing', status: 'False', reason, message: expect.stringContaining(words) }),
  ]),
});
