import { mintCallId } from '@isomer/protocol/call-id';
import type { Clock, Logger } from '@isomer/service';
import { traceIdsIn } from '@isomer/service/request-ids';
import type { Tracer } from '@isomer/service/tracing';
import type { CallSeries } from '../call-counts.ts';
import { CLIENT_DISCONNECT, type Failure, failures } from '../failures.ts';
import type { Ending, Meter } from '../metering/meter.ts';
import type { Origin, Usage } from '../metering/usage.ts';
import type { RouterMetrics } from '../metrics.ts';
import type { Instance } from '../queue/instance.ts';
import { Waiter } from '../queue/waiting-line.ts';
import type { Target } from '../routes/function-table.ts';
import type { RouteTally } from '../routes/route-tally.ts';
import type { Attempt } from './attempt.ts';
import type { RequestBody } from './request-body.ts';

export interface CallContext {
  metrics: RouterMetrics;
  /** Undefined without billing. */
  meter: Meter | undefined;
  tracer?: Tracer | undefined;
  clock: Clock;
  log: Logger;
}

export interface CallRequest {
  target: Target;
  tally?: RouteTally | undefined;
  origin: Origin;
  /** The route's pattern; empty for a call by the function's own URL. */
  pattern: string;
  method: string;
  /** The path and query that the function sees. */
  url: string;
  /** Whole lines. */
  headers: string;
  /** The caller's label for it. */
  requestId: string | undefined;
  /** Of an asynchronous call. History has it in place of the label. */
  invocationId?: string;
  isUpgrade: boolean;
  affinity: number | undefined;
}

/** Instances that may fail to take one call before it fails. Waiting out a busy one does not count. */
const MAX_ATTEMPTS = 10;

/** One call, whatever started it: it waits for a slot, tries until an instance has started it, and is recorded. */
export abstract class Call extends Waiter {
  readonly id: string;
  readonly requestId: string;
  readonly target: Target;
  readonly method: string;
  readonly isUpgrade: boolean;
  /** The request line and the header lines that are the same for every instance. Only tracing changes them. */
  head: string;
  /** Undefined if it is not metered. */
  readonly usage: Usage | undefined;
  body: RequestBody;
  /** Its tenant's, which hears when it ends. */
  gate: { leave(call: Call): void } | undefined;
  readonly #context: CallContext;
  /** Taken at the start, so that a call which outlasts its route does not bring the route's series back. */
  readonly #series: CallSeries;
  readonly #tally: RouteTally | undefined;
  readonly #startedAt = performance.now();
  #headAt: number | undefined;
  #status = CLIENT_DISCONNECT;
  #attempt: Attempt | undefined;
  #failedAttempts = 0;
  #bodySpent = false;
  #finished = false;

  constructor(request: CallRequest, context: CallContext) {
    super();
    const { target, method } = request;
    const beganAt = Math.floor(context.clock.now());
    this.id = mintCallId(beganAt);
    this.usage = context.meter?.begin(this.id, target, request.origin, beganAt, this.#startedAt);
    const label = request.invocationId ?? request.requestId;
    if (this.usage && label) this.usage.detail = { requestId: label };
    this.requestId = request.requestId ?? this.id;
    this.target = target;
    this.method = method;
    this.isUpgrade = request.isUpgrade;
    this.affinity = request.affinity;
    this.#context = context;
    this.#series = target.series.on(request.pattern);
    this.#tally = request.tally;
    this.head =
      `${method} ${request.url} HTTP/1.1\r\n${request.headers}${target.identityHeaders}` +
      `X-Fission-Request-Id: ${this.requestId}\r\nX-Isomer-Call-Id: ${this.id}\r\n`;
  }

  get status(): number {
    return this.#status;
  }

  /** For every line about it. They are worked out only then, so a call that logs nothing pays nothing. */
  get logFields(): Record<string, unknown> {
    const { metadata, version } = this.target.resource;
    return {
      function: `${metadata.namespace}/${metadata.name}`,
      version: version?.name,
      callId: this.id,
      requestId: this.requestId,
      ...traceIdsIn(/\r\ntraceparent: (\S+)/i.exec(this.head)?.[1]),
    };
  }

  protected abstract attemptOn(instance: Instance): Attempt;
  /** The function's answer has come whole. */
  protected abstract onFinished(): void;
  protected abstract onFailed(failure: Failure, how: { hasAnswerBegun: boolean; mayHaveStarted: boolean }): void;
  /** Once, before either of those, or when the call is abandoned. */
  protected onRecorded(_status: number, _seconds: number, _failure: Failure | undefined): void {}

  /** Starts the call with a body that has already been read. */
  startWith(body: RequestBody): void {
    if (this.#finished) return;
    this.body = body;
    if (this.usage && body && (Buffer.isBuffer(body) || body.repeatable)) this.usage.bytesIn = body.length ?? 0;
    this.target.queue.admit(this);
  }

  onSlot(instance: Instance): void {
    this.#attempt = this.attemptOn(instance);
    this.#attempt.send();
  }

  onNoSlot(failure: Failure): void {
    this.fail(failure);
  }

  onBodyOpened(): void {
    this.#bodySpent = this.body !== undefined && !Buffer.isBuffer(this.body) && !this.body.repeatable;
  }

  /** The instance did not start the call. `failure` is what to answer if no other may be tried. */
  retry(failure: Failure | undefined): void {
    this.#attempt = undefined;
    this.usage?.unstart();
    if (this.#bodySpent) this.fail(failures.functionError('The instance took the body and then refused the call.'));
    else if (failure && ++this.#failedAttempts >= MAX_ATTEMPTS) this.fail(failure);
    else this.target.queue.readmit(this);
  }

  /** Its instance has answered 5xx, or will give no whole answer. */
  reportFailure(elapsedMs: number, isUnanswered: boolean): void {
    if (this.usage) this.#context.meter?.reportFailure(this.usage, elapsedMs, isUnanswered);
  }

  fail(failure: Failure, ending: Ending = 'failed'): void {
    if (this.#finished) return;
    const { metrics, log } = this.#context;
    const { component, reason, message } = failure;
    metrics.failures.inc({ component, reason });
    // Overload must not become a flood of log lines as well.
    const level = failure.status === 429 || failure.status === 403 ? 'debug' : 'warn';
    if (log.isLevelEnabled(level)) log[level]({ ...this.logFields, reason }, message);
    const hasAnswerBegun = this.#headAt !== undefined;
    if (!hasAnswerBegun) this.answered(failure.status);
    this.#record(ending, failure);
    this.onFailed(failure, { hasAnswerBegun, mayHaveStarted: this.#attempt !== undefined });
  }

  finish(): void {
    this.#record('answered');
    this.onFinished();
  }

  /** Nobody wants the answer any more. `cause` is given if that is the platform's doing. Returns whether an instance had the call. */
  abandon(cause?: Failure): boolean {
    if (this.#finished) return true;
    this.#record(cause ? 'cut' : 'left', cause);
    this.target.queue.withdraw(this);
    this.#attempt?.abandon();
    return this.#attempt !== undefined;
  }

  /** Ends it at once, wherever it is. It must not be waiting for a slot. */
  cut(failure: Failure): void {
    if (this.#finished) return;
    this.#attempt?.abandon();
    this.fail(failure, 'cut');
  }

  protected answered(status: number): void {
    this.#status = status;
    if (this.usage) this.usage.status = status;
    this.#headAt = performance.now();
  }

  #record(ending: Ending, failure?: Failure): void {
    const now = performance.now();
    this.#finished = true;
    if (this.usage) {
      this.usage.status = this.#status;
      this.#context.meter?.end(this.usage, ending, now, failure);
    }
    this.gate?.leave(this);
    this.#tally?.count(this.target, this.#status, failure, now - this.#startedAt);
    this.#series.observe(this.method, this.#status, ((this.#headAt ?? now) - this.#startedAt) / 1000);
    this.onRecorded(this.#status, (now - this.#startedAt) / 1000, failure);
  }
}
