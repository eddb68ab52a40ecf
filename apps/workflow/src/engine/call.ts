import { calleeName } from '@isomer/protocol/versions';
import { ERRORS } from '@isomer/protocol/workflow-api';
import { backoffDelay } from '@isomer/retry-transport';
import { callInSpan, type Refusal } from '@isomer/router-client';
import { describeError } from '@isomer/service';
import { traceIdsIn } from '@isomer/service/request-ids';
import { MAX_DOCUMENT_BYTES } from '../core/documents.ts';
import type { Failure } from '../core/events.ts';
import type { Outcome } from '../core/outcomes.ts';
import { estimateValues, weightOf } from '../core/values.ts';
import { startStep } from '../tracing.ts';
import type { EngineContext, Trouble } from './context.ts';
import { outcomeOf, type StepRequest } from './exchange.ts';

const REFUSAL_BACKOFF = { baseMs: 100, capMs: 15_000 };

export interface CallOwner {
  namespace: string;
  /** About how much of the run is in memory for the sake of each of its calls. */
  bytesPerCall: number;
  /** Resolves once the log has lately shown that the claim still holds. Rejects if `signal` aborts. */
  requestFor(ticket: number, signal: AbortSignal): Promise<StepRequest | Failure>;
  /** The call has an outcome, or has to wait. */
  onChange(): void;
}

/** One claimed attempt, from the wait for a slot to its outcome. What the platform refuses, it tries again. */
export class Call {
  readonly step: string;
  outcome: Outcome | undefined;
  /** By `performance.now()`. */
  endedAt = 0;
  replyWeight = 0;
  trouble: Trouble | undefined;
  isInFlight = false;
  /** Its step has had a callback's answer, so the function may finish though nothing needs its reply. */
  isAnswered = false;
  readonly #context: EngineContext;
  readonly #owner: CallOwner;
  readonly #ticket: number;
  readonly #aborting = new AbortController();
  #missingSince: number | undefined;
  #traceparent: string | undefined;

  constructor(context: EngineContext, owner: CallOwner, ticket: number, step: string) {
    this.#context = context;
    this.#owner = owner;
    this.#ticket = ticket;
    this.step = step;
    this.#run().then(
      (outcome) => this.#end(outcome),
      (error: unknown) => {
        if (this.#aborting.signal.aborted) return;
        const about = { namespace: owner.namespace, step, ...traceIdsIn(this.#traceparent) };
        context.log.error({ ...about, err: error }, "cannot call a step's function");
        this.#end({ errorType: ERRORS.function, cause: describeError(error) });
      },
    );
  }

  abort(): void {
    if (!this.outcome) this.#aborting.abort();
  }

  #end(outcome: Outcome): void {
    this.outcome = outcome;
    this.endedAt = performance.now();
    this.trouble = undefined;
    this.#owner.onChange();
  }

  async #run(): Promise<Outcome> {
    const { clock, metrics, runs, random } = this.#context;
    for (let refusals = 1; ; refusals++) {
      const pause = runs.pauseOf(this.#owner.namespace);
      const result: Outcome | Refusal = pause ?? (await this.#try());
      if (!('reason' in result)) return result;
      const { reason, message, waitMs = 0 } = result;
      metrics.waits.inc({ reason });
      const isNews = reason !== this.trouble?.reason;
      this.trouble = { reason, message };
      if (isNews || !pause) this.#owner.onChange();
      await clock.sleep(
        Math.max(waitMs, backoffDelay(refusals, { ...REFUSAL_BACKOFF, random })),
        this.#aborting.signal,
      );
    }
  }

  async #try(): Promise<Outcome | Refusal> {
    const { signal } = this.#aborting;
    const release = await this.#context.slots.take(this.#owner.namespace, this.#owner.bytesPerCall, signal);
    try {
      const request = await this.#owner.requestFor(this.#ticket, signal);
      if ('errorType' in request) return request;
      this.#traceparent = request.trace?.traceparent;
      const result = await this.#send(request);
      return this.#lostPatience(request, result) ?? result;
    } finally {
      release();
    }
  }

  async #send(request: StepRequest): Promise<Outcome | Refusal> {
    const { workflow, state, target, headers, body, timeoutMs } = request;
    const { router, tracer, clock, metrics } = this.#context;
    const timeUp = new AbortController();
    const cancelTimeout = clock.after(timeoutMs, () => timeUp.abort());
    const began = clock.now();
    let outcome: Outcome;
    this.isInFlight = true;
    try {
      const signal = AbortSignal.any([this.#aborting.signal, timeUp.signal]);
      const span = tracer && startStep(tracer, request);
      const reply = await callInSpan(router, span, target, { headers, body, keepBytes: MAX_DOCUMENT_BYTES, signal });
      if ('reason' in reply) return reply;
      const values = estimateValues(reply.body);
      outcome = outcomeOf(reply, values);
      if ('value' in outcome) this.replyWeight = weightOf(reply.body.length, values);
    } catch (error) {
      if (!timeUp.signal.aborted || this.#aborting.signal.aborted) throw error;
      const cause = `Function "${target.functionName}" did not answer within the Task's timeout of ${timeoutMs} ms.`;
      outcome = { errorType: ERRORS.timeout, cause };
    } finally {
      this.isInFlight = false;
      cancelTimeout();
    }
    const step = { namespace: this.#owner.namespace, workflow, state };
    metrics.stepEnded(step, 'value' in outcome ? 'success' : 'failure', (clock.now() - began) / 1000);
    return outcome;
  }

  /** A function may be applied a moment after its workflow. One that stays away is a mistake in the definition. */
  #lostPatience({ target }: StepRequest, result: Outcome | Refusal): Failure | undefined {
    const { clock, settings } = this.#context;
    const isMissing = 'reason' in result && result.reason === 'FunctionNotFound';
    this.#missingSince = isMissing ? (this.#missingSince ?? clock.now()) : undefined;
    if (this.#missingSince === undefined) return undefined;
    if (clock.now() - this.#missingSince < settings.WORKFLOW_MISSING_FUNCTION_SECONDS * 1000) return undefined;
    const name = calleeName(target.functionName, target.release);
    const cause = `Namespace "${target.namespace}" has no function "${name}". Create it, and resume the run.`;
    return { errorType: ERRORS.permanent, cause };
  }
}
