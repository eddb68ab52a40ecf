// A trigger's real delivery core between a driver and a stand-in for the router.
import { randomUUID } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { RouterClient } from '@isomer/router-client';
import { listen, Registry, silentLogger, systemClock } from '@isomer/service';
import { connectionOf } from '../../../apps/mq-trigger/src/brokers/connection.ts';
import { ByteBudget } from '../../../apps/mq-trigger/src/delivery/budget.ts';
import { createMetrics } from '../../../apps/mq-trigger/src/metrics.ts';
import { bindingOf } from '../../../apps/mq-trigger/src/triggers/binding.ts';
import { Subscription } from '../../../apps/mq-trigger/src/triggers/subscription.ts';

export const textOf = (bytes) => Buffer.from(bytes).toString();
export const messagesOf = (texts, partition = 0) => texts.map((text) => ({ payload: Buffer.from(text), partition }));
export const numbered = (count, prefix = '') => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
export const anywhere = (host) => lookup(host, { all: true, family: 4 });
const roomy = () => new ByteBudget(2 ** 30);

/** `answer` gets a call, and returns a status or [status, body, headers]. */
async function startFunction(answer = (_call) => 204) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const call = { headers: request.headers, bytes, text: textOf(bytes) };
    calls.push(call);
    const [status, body, headers] = [await answer(call)].flat();
    response.writeHead(status, { 'x-isomer-call-id': 'c1', ...headers }).end(body);
  });
  const { port } = await listen(server, { host: '127.0.0.1', port: 0 });
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${port}`, calls, texts: () => calls.map(({ text }) => text), close };
}

/**
 * One trigger on a fresh topic, with no replica yet. `spec` goes over the trigger's, which has no outputs unless
 * `outputs` is set. Disposing of it stops all that it started.
 */
export async function createTrigger(fixture, open, { answer, spec = {}, outputs = false, partitions = 1 } = {}) {
  const { metadata, ...names } = await fixture.topic({ partitions });
  const target = await startFunction(answer);
  const context = { log: silentLogger, clock: systemClock };
  const router = new RouterClient({ url: target.url, masters: undefined, clock: systemClock });
  const binding = bindingOf(
    {
      metadata: { namespace: 'shop', name: 'billing', uid: randomUUID(), creationTimestamp: new Date(0).toISOString() },
      spec: {
        messageQueueType: fixture.type,
        functionref: { type: 'name', name: 'pay' },
        ...(outputs ? names : { topic: names.topic }),
        ...spec,
      },
    },
    [fixture.type],
  );
  if ('reason' in binding) throw new Error(binding.message);
  const [replicas, buried] = [[], []];
  const deadLetters = { add: async (_binding, message, failure) => buried.push({ message, failure }) && 'published' };

  return {
    ...{ ...names, metadata, binding, buried, calls: target.calls, texts: target.texts },
    produce: (messages) => fixture.produce(names.topic, messages),
    /** `wrap` may put something between the core and the driver, and `edit` goes over the binding. */
    replica({ settings = metadata, resolve = anywhere, wrap = (broker) => broker, edit = {}, budget = roomy() } = {}) {
      const broker = open(connectionOf([settings], resolve), context);
      if ('reason' in broker) throw new Error(`${broker.reason}: ${broker.message}`);
      const deps = { ...context, broker: wrap(broker), router, deadLetters, metrics: createMetrics(new Registry()) };
      const subscription = new Subscription(
        { ...binding, ...edit },
        { ...deps, budgets: { messages: budget, replies: roomy() }, after: undefined, onChange() {} },
      );
      let stopped: Promise<void> | undefined;
      const stop = (graceMs = 10_000) => (stopped ??= subscription.stop(graceMs).then(() => broker.close()));
      const replica = { subscription, broker, stop };
      replicas.push(replica);
      return replica;
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(replicas.map((replica) => replica.stop(0)));
      await router.close();
      target.close();
    },
  };
}
