import type { IncomingMessage } from 'node:http';
import { ASYNC_QUEUE } from '@isomer/protocol/async-calls';
import { DEDUP_KEY_HEADER } from '@isomer/protocol/function-calls';
import { type Clock, declaredLength } from '@isomer/service';
import type { TraceContext } from '@isomer/service/tracing';
import { isUnavailable, type Queues } from '@isomer/statestore';
import { BODY_MS, type BodyLimits, BodyRoom } from '../proxy/body-room.ts';
import { givenRequestId } from '../proxy/headers.ts';
import { type CallPlan, requestHeaders } from '../proxy/plan.ts';
import type { Refusal } from '../proxy/replies.ts';
import type { ReadBody } from '../proxy/request-body.ts';
import type { TrustedProxies } from '../proxy/trusted-proxies.ts';
import { affinityOf } from '../queue/affinity.ts';
import type { Backlogs } from './backlogs.ts';
import { type Envelope, packCall } from './envelope.ts';
import type { AsyncMetrics } from './metrics.ts';
import { termsOf } from './terms.ts';

const MAX_BODY_MIB = 6;
const MAX_DEDUP_KEY_BYTES = 256;
/** A database that hangs must not hang the caller. */
const COMMIT_MS = 8000;
const NO_BODY = Buffer.alloc(0);

export const STORE_DOWN: Refusal = {
  status: 503,
  reason: 'store_unavailable',
  text: 'the state store is not answering: try again',
};

export const BODY_LIMITS: BodyLimits = {
  maxBytes: MAX_BODY_MIB * 2 ** 20,
  tooLarge: {
    status: 413,
    reason: 'body_too_large',
    text: `an asynchronous call's body may have ${MAX_BODY_MIB} MiB: store the data elsewhere, and send its address`,
  },
  noRoom: {
    status: 503,
    reason: 'capacity_exceeded',
    text: 'too many large asynchronous calls are arriving at once: try again',
  },
  tooSlow: {
    status: 408,
    reason: 'request_timeout',
    text: `the body of an asynchronous call must arrive whole within ${BODY_MS / 1000} s`,
  },
};

export interface AcceptorDeps {
  queues: Queues;
  backlogs: Backlogs;
  proxies: TrustedProxies;
  metrics: AsyncMetrics;
  clock: Clock;
}

/** Takes asynchronous calls in. */
export class Acceptor {
  readonly #deps: AcceptorDeps;
  readonly #bodies: BodyRoom;

  constructor(deps: AcceptorDeps) {
    this.#deps = deps;
    this.#bodies = new BodyRoom(deps.clock, BODY_LIMITS);
  }

  /** Resolves to the invocation's id once the store has committed it. */
  async accept(
    request: IncomingMessage,
    plan: CallPlan,
    read: ReadBody | undefined,
    trace?: TraceContext,
  ): Promise<string | Refusal> {
    const outcome = await this.#accept(request, plan, read, trace);
    this.#deps.metrics.accepted.inc({ outcome: typeof outcome === 'string' ? 'accepted' : outcome.reason });
    return outcome;
  }

  #accept(
    request: IncomingMessage,
    plan: CallPlan,
    read: ReadBody | undefined,
    trace?: TraceContext,
  ): Promise<string | Refusal> | Refusal {
    const { resource } = plan.target;
    const { namespace, name } = resource.metadata;
    const length = read ? (read.body?.length ?? 0) : declaredLength(request);
    const dedupKey = request.headers[DEDUP_KEY_HEADER]?.toString() || undefined;
    const refusal = this.#refusalOf(namespace, length, dedupKey);
    if (refusal) return refusal;

    const head: Envelope = {
      method: request.method ?? 'GET',
      url: plan.path + plan.requested.query,
      headers: requestHeaders(request, plan, this.#deps.proxies),
      requestId: givenRequestId(request),
      affinity: affinityOf(resource, request.headers, plan.requested.query),
      depth: 0,
      lineage: plan.lineage,
      release: plan.release?.name,
      lot: plan.release?.lotFor(request.headers, plan.requested.query),
      talliedFor: plan.tally && plan.origin.triggerName,
      trace,
      ...termsOf(resource),
    };
    const store = (body: Buffer) => this.#store({ namespace, lane: name, dedupKey, body: packCall({ head, body }) });
    if (length === 0) return store(NO_BODY);
    if (Buffer.isBuffer(read?.body)) return store(read.body);
    return this.#bodies.with(read?.body?.open() ?? request, namespace, store);
  }

  #refusalOf(namespace: string, length: number | undefined, dedupKey: string | undefined): Refusal | undefined {
    if ((length ?? 0) > BODY_LIMITS.maxBytes) return BODY_LIMITS.tooLarge;
    if (dedupKey && dedupKey.length > MAX_DEDUP_KEY_BYTES) {
      const text = `X-Fission-Dedup-Key may have ${MAX_DEDUP_KEY_BYTES} bytes: send a hash of yours`;
      return { status: 400, reason: 'invalid_dedup_key', text };
    }
    const limit = this.#deps.backlogs.limitReached(namespace);
    if (!limit) return undefined;
    const text = `queued calls and dead letters have reached their limit of ${limit}: try later, or redrive or purge the dead letters`;
    return { status: 429, reason: 'backlog_full', text };
  }

  #store(message: { namespace: string; lane: string; dedupKey: string | undefined; body: Buffer }) {
    const { queues, backlogs, clock } = this.#deps;
    return new Promise<string | Refusal>((resolve, reject) => {
      const cancelLimit = clock.after(COMMIT_MS, () => resolve(STORE_DOWN));
      queues
        .enqueue({ queue: ASYNC_QUEUE, ...message })
        .then(({ id, duplicate }) => {
          if (!duplicate) backlogs.addMessage(message.namespace, message.body.length);
          resolve(id);
        })
        .catch((error: unknown) => (isUnavailable(error) ? resolve(STORE_DOWN) : reject(error)))
        .finally(cancelLimit);
    });
  }
}
