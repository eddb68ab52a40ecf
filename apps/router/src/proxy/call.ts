import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger, RequestSeries } from '@isomer/service';
import { CLIENT_DISCONNECT, type Failure, failures } from '../failures.ts';
import type { CallSeries, RouterMetrics } from '../metrics.ts';
import type { Instance } from '../queue/instance.ts';
import { Waiter } from '../queue/waiting-line.ts';
import type { CorsPolicy } from '../routes/cors.ts';
import type { Target } from '../routes/function-table.ts';
import type { ResponseHead } from '../upstream/response-parser.ts';
import { Attempt } from './attempt.ts';
import { Deadline } from './deadline.ts';
import { addDefaultHeaders, callerHeaders, functionHeaders, givenRequestId, parameterHeaders } from './headers.ts';
import type { RequestTarget } from './paths.ts';
import { cutOff, discardBody, type FailureStyle, replyFailure } from './replies.ts';
import { declaredLength, MAX_HELD_BODY_BYTES, type RequestBody, readHeldBody } from './request-body.ts';
import type { TrustedProxies } from './trusted-proxies.ts';

export interface CallContext {
  proxies: TrustedProxies;
  metrics: RouterMetrics;
  failureStyle: FailureStyle;
  log: Logger;
}

/** What a listener made of a request. */
export interface CallPlan {
  target: Target;
  requested: RequestTarget;
  /** The path that the function sees. */
  path: string;
  /** The route's pattern; empty for a call by the function's own URL. */
  pattern: string;
  params: Record<string, string> | undefined;
  /** Undefined leaves CORS to the function. */
  cors: CorsPolicy | undefined;
  isUpgrade: boolean;
  isSigned: boolean;
  httpSeries: RequestSeries | undefined;
}

/** Instances that may fail to take one call before it fails. Waiting out a busy one does not count. */
const MAX_ATTEMPTS = 10;

/** One call, from its request to its record: it waits for a slot, and tries until an instance has started it. */
export class Call extends Waiter {
  // Node joins a UUID from twenty pieces; this makes it one, before it is copied into four headers.
  readonly id = randomUUID().toLowerCase();
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly target: Target;
  readonly method: string;
  readonly isUpgrade: boolean;
  /** The request line and the header lines that are the same for every instance. */
  readonly head: string;
  body: RequestBody;
  readonly #plan: CallPlan;
  readonly #context: CallContext;
  /** Taken at the start, so that a call which outlasts its route does not bring the route's series back. */
  readonly #series: CallSeries;
  readonly #requestId: string;
  readonly #startedAt = performance.now();
  #headAt: number | undefined;
  #status = CLIENT_DISCONNECT;
  #attempt: Attempt | undefined;
  #failedAttempts = 0;
  #bodySpent = false;
  #bodyDeadline: Deadline | undefined;
  #finished = false;

  constructor(request: IncomingMessage, response: ServerResponse, plan: CallPlan, context: CallContext) {
    super();
    const { proxies } = context;
    const { rawPath, query } = plan.requested;
    this.request = request;
    this.response = response;
    this.target = plan.target;
    this.method = request.method ?? 'GET';
    this.isUpgrade = plan.isUpgrade;
    this.#plan = plan;
    this.#context = context;
    this.#series = plan.target.seriesFor(plan.pattern);
    this.#requestId = givenRequestId(request) ?? this.id;
    this.head =
      `${this.method} ${plan.path}${query} HTTP/1.1\r\n` +
      callerHeaders(request, { isTrustedProxy: proxies.trusts(request.socket), isSigned: plan.isSigned }) +
      proxies.forwardingHeaders(request) +
      plan.target.identityHeaders +
      parameterHeaders(plan.params) +
      `X-Fission-Full-Url: ${rawPath}${query}\r\nX-Fission-Request-Id: ${this.#requestId}\r\nX-Isomer-Call-Id: ${this.id}\r\n`;
    plan.httpSeries?.begin();
    response.on('close', () => this.#hangUp());
  }

  /** Starts the call with the body that its caller is sending. */
  start(): void {
    const length = declaredLength(this.request);
    if (length === 0) return this.startWith(undefined);
    if (length === undefined || length > MAX_HELD_BODY_BYTES) {
      return this.startWith({ length, repeatable: false, open: () => this.request });
    }
    this.#bodyDeadline = new Deadline('body', this.target.settings, { onDeadline: (failure) => this.fail(failure) });
    readHeldBody(this.request, (body) => {
      this.#bodyDeadline?.cancel();
      if (!this.#finished) this.startWith(body);
    });
  }

  /** Starts the call with a body that has already been read. */
  startWith(body: RequestBody): void {
    this.body = body;
    this.target.queue.admit(this);
  }

  onSlot(instance: Instance): void {
    this.#attempt = new Attempt(this, instance);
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
    if (this.#bodySpent) this.fail(failures.functionError('The instance took the body and then refused the call.'));
    else if (failure && ++this.#failedAttempts >= MAX_ATTEMPTS) this.fail(failure);
    else this.target.queue.readmit(this);
  }

  writeHead(head: ResponseHead): void {
    this.response.writeHead(head.status, head.statusText, this.#headersFor(head));
    this.#answered(head.status);
  }

  /** A switch of protocols goes straight to the socket, which from here on carries no HTTP. */
  writeUpgradeHead(head: ResponseHead): void {
    const headers = this.#headersFor(head);
    let text = 'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n';
    for (let index = 0; index < headers.length; index += 2) text += `${headers[index]}: ${headers[index + 1]}\r\n`;
    this.request.socket.write(`${text}\r\n`, 'latin1');
    this.#answered(101);
  }

  fail(failure: Failure): void {
    if (this.#finished) return;
    const { metrics, log, failureStyle } = this.#context;
    const { component, reason, message } = failure;
    const { name, namespace } = this.target.resource.metadata;
    metrics.failures.inc({ component, reason });
    // Overload must not become a flood of log lines as well.
    log[failure.status === 429 ? 'debug' : 'warn'](
      { function: `${namespace}/${name}`, callId: this.id, reason },
      message,
    );
    if (this.#headAt === undefined && !this.response.headersSent) {
      this.#answered(failure.status);
      this.#record();
      replyFailure(this.response, failure, { requestId: this.#requestId, headers: this.#ownHeaders([]) }, failureStyle);
    } else {
      this.#record();
      cutOff(this.request);
    }
  }

  /** The function's answer has been passed on whole. */
  finish(): void {
    this.#record();
    if (this.body && !Buffer.isBuffer(this.body)) discardBody(this.request);
  }

  #hangUp(): void {
    if (this.#finished) return;
    this.#record();
    this.target.queue.withdraw(this);
    this.#attempt?.abandon();
  }

  #headersFor(head: ResponseHead): string[] {
    return addDefaultHeaders(this.#ownHeaders(functionHeaders(head, this.#plan.cors === undefined)), head.names);
  }

  #ownHeaders(headers: string[]): string[] {
    const { cors } = this.#plan;
    headers.push('X-Fission-Request-Id', this.#requestId, 'X-Isomer-Call-Id', this.id);
    if (cors) headers.push(...cors.responseHeaders(this.request.headers.origin));
    return headers;
  }

  #answered(status: number): void {
    this.#status = status;
    this.#headAt = performance.now();
  }

  #record(): void {
    const now = performance.now();
    this.#finished = true;
    this.#bodyDeadline?.cancel();
    this.#plan.httpSeries?.end(this.#status, (now - this.#startedAt) / 1000);
    this.#series.observe(this.method, this.#status, ((this.#headAt ?? now) - this.#startedAt) / 1000);
  }
}
