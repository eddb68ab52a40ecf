// Sends at a steady rate, whatever becomes of it, and notes what was acknowledged.
import { setTimeout as delay } from 'node:timers/promises';
import { functions, httpTriggers, packages } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { describeError, errorCode } from '@isomer/service/errors';
import type { BrokerFixture } from '../services/brokers/fixture.ts';
import { addRoute, literal, prefixOf } from '../support/resources.ts';
import { call, type Reply } from '../support/traffic.ts';
import type { Stream } from './evidence.ts';
import type { Ledger } from './ledger.ts';
import { insist, persist } from './persist.ts';
import { PARTITIONS } from './workload.ts';

/** Past it, a turn is left out. */
const MAX_UNANSWERED = 400;
const PATIENCE_MS = 15_000;
/** How long the calls work, in turn. One in a while is long enough to be recorded while it runs. */
const workMs = (n: number) => (n % 100 === 99 ? 1500 : (n * 37) % 100);

interface Pace {
  everyMs: number;
  atOnce: number;
}

const PACES: Record<Stream, Pace> = {
  http: { everyMs: 50, atOnce: MAX_UNANSWERED },
  async: { everyMs: 200, atOnce: MAX_UNANSWERED },
  // One at a time, so that their order is known.
  kafka: { everyMs: 200, atOnce: 1 },
  workflow: { everyMs: 2000, atOnce: MAX_UNANSWERED },
  state: { everyMs: 1000, atOnce: MAX_UNANSWERED },
  deployment: { everyMs: 20_000, atOnce: 1 },
};

interface Destinations {
  client: KubeClient;
  routerUrl: string;
  kafka: BrokerFixture;
  topic: string;
  ledger: Ledger;
  /** Ends what is still being tried. */
  abandoned: AbortSignal;
}

function expectStatus(reply: Reply, status: number): Reply {
  insist(reply.status === status, `${reply.status} ${reply.text.slice(0, 100)}`);
  return reply;
}

export class Traffic {
  readonly #to: Destinations;
  readonly #counts = new Map<Stream, number>();

  constructor(to: Destinations) {
    this.#to = to;
  }

  post(name: string, body: object, headers: Record<string, string> = {}, router = this.#to.routerUrl): Promise<Reply> {
    return call(router + prefixOf(this.#to.client, name), {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), this.#to.abandoned]),
    });
  }

  /** A call that is billed, and of which nothing else is expected. Resolves to its answer. */
  async probe(name: string, { router, ...more }: { router?: string; recall?: string[] } = {}): Promise<unknown> {
    const reply = await this.post(name, { stream: 'probe', id: name, ms: 0, ...more }, {}, router);
    return JSON.parse(expectStatus(reply, 200).text);
  }

  /** Rejects unless it is acknowledged. */
  async send(stream: Stream): Promise<void> {
    const n = this.#counts.get(stream) ?? 0;
    this.#counts.set(stream, n + 1);
    if (stream === 'deployment') return this.#deploy(n);
    const [id, at] = [`${stream}-${n}`, Date.now()];
    const note = (isAcknowledged: boolean, receipt: string) =>
      this.#to.ledger.sent.push({ stream, id, at, endedAt: Date.now(), isAcknowledged, receipt });
    try {
      note(true, await this.#ask(stream, id, n));
    } catch (error) {
      note(false, describeError(error));
      throw error;
    }
  }

  /** Sends until `ended` aborts. Resolves once all of it has been answered or given up. */
  async flow(ended: AbortSignal): Promise<void> {
    const flows = Object.entries(PACES).map(async ([stream, { everyMs, atOnce }]) => {
      const unanswered = new Set<Promise<unknown>>();
      while (!ended.aborted) {
        if (unanswered.size < atOnce) {
          const sending: Promise<unknown> = this.send(stream as Stream)
            .catch(() => {})
            .then(() => unanswered.delete(sending));
          unanswered.add(sending);
        }
        await delay(everyMs, undefined, { signal: ended }).catch(() => {});
      }
      await Promise.all(unanswered);
    });
    await Promise.all(flows);
  }

  /** Resolves to the receipt. */
  async #ask(stream: Exclude<Stream, 'deployment'>, id: string, n: number): Promise<string> {
    const body = { stream, id, ms: workMs(n) };
    switch (stream) {
      case 'http':
      case 'state': {
        const name = stream === 'state' ? 'worker' : n % 3 === 0 ? 'steady' : 'web';
        const { text, callId } = expectStatus(await this.post(name, body), 200);
        return text === JSON.stringify(id) ? String(callId) : `another's answer: ${text}`;
      }
      case 'async': {
        const reply = await this.post('worker', body, { 'x-fission-invoke-mode': 'async' });
        return JSON.parse(expectStatus(reply, 202).text).invocationId;
      }
      case 'kafka': {
        const partition = n % PARTITIONS;
        await this.#to.kafka.produce(this.#to.topic, [{ payload: Buffer.from(JSON.stringify(body)), partition }]);
        return String(partition);
      }
      case 'workflow': {
        const start = () => this.post('order', { id }, { 'idempotency-key': id });
        const first = await start();
        return JSON.parse(expectStatus(first.status === 202 ? first : await start(), 202).text).name;
      }
    }
  }

  /** A new function, its cold start, new code from storage, and its deletion. Each step is tried until it works. */
  async #deploy(n: number): Promise<void> {
    const { client, ledger, abandoned } = this.#to;
    const name = `release-${n}`;
    const metadata = { name, namespace: client.defaultNamespace };
    const environment = { ...metadata, name: 'node' };
    const step = (attempt: () => Promise<unknown>) =>
      persist({ signal: abandoned }, () =>
        attempt().catch((error) => insist(errorCode(error) === 'ALREADY_EXISTS', describeError(error))),
      );
    const serves = (id: string) => {
      const at = Date.now();
      ledger.sent.push({ stream: 'deployment', id, at, endedAt: at, isAcknowledged: true, receipt: name });
      return step(async () => insist((await this.probe(name)) === id, `${name} has its old code.`));
    };
    const [first, second] = [`${name}-1`, `${name}-2`];
    const annotations = { 'isomer.dev/filename': `${name}.js` };
    const code = { environment, deployment: literal(ledger.code(first)) };
    const spec = { environment, package: { packageref: metadata }, InvokeStrategy: {}, concurrency: 1 };
    await step(() => client.create(packages, { metadata: { ...metadata, annotations }, spec: code }));
    await step(() => client.create(functions, { metadata, spec }));
    await step(() => addRoute(client, name, name, { prefix: prefixOf(client, name) }));
    await serves(first);
    const deployment = { type: 'url', url: ledger.urlOfCode(second), literal: null };
    await step(() => client.patch(packages, metadata, { spec: { deployment } }));
    await serves(second);
    for (const kind of [httpTriggers, functions, packages]) await step(() => client.delete(kind, metadata));
  }
}
