import { callLimits } from '@isomer/protocol/endpoint-slices';
import { calleeName } from '@isomer/protocol/versions';
import type { Clock } from '@isomer/service';
import type { Lane, Leased, Settlement } from '@isomer/statestore';
import { ORIGINS } from '../metering/origins.ts';
import type { CallContext } from '../proxy/call.ts';
import { lineageHeaders } from '../proxy/plan.ts';
import { type DeliveryGate, HELD } from '../quotas/delivery-gate.ts';
import type { TenantGate } from '../quotas/tenant-gate.ts';
import type { FunctionTable, Target } from '../routes/function-table.ts';
import type { RouteTable } from '../routes/route-table.ts';
import { TracedDelivery } from '../tracing/calls.ts';
import type { Backlogs } from './backlogs.ts';
import { type Delivered, Delivery } from './delivery.ts';
import { followUpFor } from './destinations.ts';
import { type Envelope, type Outcome, type Packed, packOutcome, unpackCall } from './envelope.ts';
import type { AsyncMetrics } from './metrics.ts';
import type { Pauses } from './pauses.ts';
import { DEATHS, type Death, deathBeforeDelivery, verdictOn } from './verdict.ts';

/** Calls that may wait in a function's queue for want of instances, which is what makes the executor add some. */
const MIN_WAITING = 8;
const TURNED_AWAY_MS = 1000;
/** Another router may have seen a new function first, or it may be in the middle of being replaced. */
const UNKNOWN_FUNCTION_MS = 10_000;

export interface DispatcherDeps {
  functions: FunctionTable;
  routes: Pick<RouteTable, 'tallyOf'>;
  gate: DeliveryGate;
  pauses: Pauses;
  backlogs: Backlogs;
  calls: CallContext;
  metrics: AsyncMetrics;
  clock: Clock;
  keepResultsMs: number;
  keepDeadLettersMs: number;
}

const unanswered = (error: string, statusCode = 0): Packed<Outcome> => ({
  head: { statusCode, error },
  body: Buffer.alloc(0),
});

function roomIn({ settings, resource, queue }: Target): number {
  const { executorType, concurrency, maxScale } = settings;
  const most = (executorType === 'poolmgr' ? concurrency : maxScale) * callLimits(resource).slots;
  const { slotCount } = queue.slots;
  return Math.min(most, slotCount + Math.max(MIN_WAITING, slotCount));
}

/** Delivers stored calls, and decides what becomes of each. */
export class Dispatcher {
  readonly #deps: DispatcherDeps;
  /** After a call is turned away, so that the rest of a backlog is not leased only to meet the same refusal. */
  readonly #pausedUntil = new WeakMap<Target['queue'], number>();

  constructor(deps: DispatcherDeps) {
    this.#deps = deps;
  }

  /** A backlog waits in the store, so that a synchronous call never finds much of it ahead in the function's queue. */
  capacityOf({ namespace, lane }: Lane): number {
    const { functions, clock } = this.#deps;
    const target = functions.get(namespace, lane);
    if (!target) return Number.POSITIVE_INFINITY;
    if (clock.now() < (this.#pausedUntil.get(target.queue) ?? 0)) return 0;
    // A function's versions share its lane, and any call in it may be for the one with the most room.
    let room = roomIn(target);
    for (const version of functions.versionsOf(`${namespace}/${lane}`)?.values() ?? [])
      if (version.queue.slots.slotCount > 0) room = Math.max(room, roomIn(version));
    return room;
  }

  async handle(message: Leased & { body: Uint8Array }, signal: AbortSignal): Promise<Settlement> {
    const { functions, gate, metrics, clock, keepDeadLettersMs } = this.#deps;
    if (gate.isPaused(message.namespace)) return HELD;
    const call = unpackCall(message.body);
    if (!call) {
      metrics.deaths.inc({ reason: 'undecodable_envelope' });
      return { action: 'kill', reason: 'undecodable_envelope', keepMs: keepDeadLettersMs };
    }
    const { policy, release, lot } = call.head;
    const death = await this.#judge(message, (aged) => deathBeforeDelivery(aged, policy, clock.now()));
    if (death) {
      const why = death === DEATHS.expired ? 'It was older than its maxAge.' : 'Its deliveries kept being cut short.';
      return this.#end(message, call, unanswered(why), death);
    }
    const live = functions.get(message.namespace, message.lane);
    const name = calleeName(message.lane, release);
    // An alias is read at each delivery, so that a rollback reaches the calls that are queued or being retried.
    const target = release ? functions.find(message.namespace, name)?.release?.pick(lot) : live;
    if (!live || !target) {
      // Its namespace may have stopped being served since this began.
      if (gate.isPaused(message.namespace)) return HELD;
      if (clock.now() - message.enqueuedAt < UNKNOWN_FUNCTION_MS) return { action: 'release', delayMs: TURNED_AWAY_MS };
      const why = live
        ? `${functions.whyMissing(message.namespace, name)} Then redrive the call.`
        : `Namespace "${message.namespace}" has no function "${message.lane}". Create it, and redrive the call.`;
      return this.#end(message, call, unanswered(why, 404), DEATHS.refused);
    }

    const waitedMs = clock.now() - message.enqueuedAt;
    const delivered = await gate.pass(message, signal, (tenant) =>
      this.#deliver(target, message, call, signal, tenant),
    );
    if (delivered === 'held') return HELD;
    // Code that cannot load is the function's failure. A full queue or a missing executor is not.
    if (!delivered || (delivered.turnedAway && delivered.turnedAway.reason !== 'specialization_failed')) {
      if (delivered) this.#pausedUntil.set(live.queue, clock.now() + TURNED_AWAY_MS);
      return { action: 'release', delayMs: delivered ? TURNED_AWAY_MS : 0 };
    }
    this.#pausedUntil.delete(live.queue);
    if (message.attempts === 1) metrics.onFirstDelivery(waitedMs);
    metrics.onDelivery(delivered.head.statusCode);
    const verdict = await this.#judge(message, (aged) =>
      verdictOn(delivered.head.statusCode, aged, policy, clock.now()),
    );
    if (verdict === 'success' || 'reason' in verdict) return this.#end(message, call, delivered, verdict);
    metrics.retries.inc();
    return { action: 'retry', delayMs: verdict.retryInMs, result: packOutcome(delivered) };
  }

  /** A call's `maxAge` starts again when a pause ends. Only one that looks too old is worth asking the store about. */
  async #judge<T>(message: Leased, rule: (message: Leased) => T): Promise<T> {
    const verdict = rule(message);
    if (verdict !== DEATHS.expired) return verdict;
    const resumedAt = await this.#deps.pauses.endOfLast(message.namespace);
    return resumedAt > message.enqueuedAt ? rule({ ...message, enqueuedAt: resumedAt }) : verdict;
  }

  /** If `signal` aborts, it rejects or, while no instance has the call, resolves to nothing. */
  #deliver(
    target: Target,
    message: Leased,
    { head, body }: Packed<Envelope>,
    signal: AbortSignal,
    tenant?: TenantGate,
  ) {
    const headers =
      `${head.headers}${lineageHeaders(head.lineage)}X-Fission-Invocation-Id: ${message.id}\r\n` +
      `X-Fission-Invocation-Attempt: ${message.attempts}\r\nX-Fission-Invocation-Depth: ${head.depth}\r\n`;
    const { method, url, requestId, affinity } = head;
    const from = { origin: ORIGINS.async, requestId, invocationId: message.id };
    const tally = head.talliedFor ? this.#deps.routes.tallyOf(`${message.namespace}/${head.talliedFor}`) : undefined;
    const request = { target, tally, pattern: '', method, url, headers, affinity, isUpgrade: false, ...from };
    return new Promise<Delivered | undefined>((resolve, reject) => {
      const { calls } = this.#deps;
      const traced =
        calls.tracer && new TracedDelivery(calls.tracer, { ...message, parent: head.trace }, request, calls, resolve);
      // Its destination follows from this delivery. The stored call keeps its own parent.
      if (traced) head.trace = traced.span.context;
      const delivery = traced ?? new Delivery(request, calls, resolve);
      signal.addEventListener('abort', () => (delivery.abandon() ? reject(signal.reason) : resolve(undefined)));
      tenant?.hold(delivery);
      delivery.startWithStored(body);
    });
  }

  /** The destination's message is stored in the same step as the outcome, so no crash can come between them. */
  #end(message: Leased, call: Packed<Envelope>, outcome: Packed<Outcome>, verdict: 'success' | Death): Settlement {
    const { functions, backlogs, metrics, keepResultsMs, keepDeadLettersMs } = this.#deps;
    const destination = verdict === 'success' ? call.head.onSuccess : call.head.onFailure;
    const condition = verdict === 'success' ? 'Success' : verdict.condition;
    const followUp = destination && followUpFor(destination, { message, call, outcome, condition }, functions);
    if (destination) metrics.onDestination(followUp !== undefined);
    if (followUp) backlogs.addMessage(message.namespace, followUp.body.length);
    const ending = { result: packOutcome(outcome), followUps: followUp ? [followUp] : [] };
    if (verdict === 'success') {
      backlogs.addResult(message.namespace, ending.result.length);
      return { action: 'ack', keepMs: keepResultsMs, ...ending };
    }
    metrics.deaths.inc({ reason: verdict.reason });
    return { action: 'kill', reason: verdict.reason, keepMs: keepDeadLettersMs, ...ending };
  }
}
