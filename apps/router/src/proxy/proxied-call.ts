import type { IncomingMessage, ServerResponse } from 'node:http';
import { declaredLength } from '@isomer/service';
import type { Failure } from '../failures.ts';
import { affinityOf } from '../queue/affinity.ts';
import type { Instance } from '../queue/instance.ts';
import type { ResponseHead } from '../upstream/response-parser.ts';
import { Call, type CallContext } from './call.ts';
import { Deadline } from './deadline.ts';
import { addDefaultHeaders, addFunctionHeaders, givenRequestId } from './headers.ts';
import { type CallPlan, lineageHeaders, requestHeaders } from './plan.ts';
import { Relay } from './relay.ts';
import { cutOff, discardBody, type FailureStyle, replyFailure } from './replies.ts';
import { MAX_HELD_BODY_BYTES, readHeldBody } from './request-body.ts';
import type { TrustedProxies } from './trusted-proxies.ts';

export interface ProxyContext extends CallContext {
  proxies: TrustedProxies;
  failureStyle: FailureStyle;
}

/** A call whose caller waits for the answer. */
export class ProxiedCall extends Call {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly #plan: CallPlan;
  readonly #failureStyle: FailureStyle;
  #bodyDeadline: Deadline | undefined;

  constructor(response: ServerResponse, plan: CallPlan, context: ProxyContext) {
    const request = response.req;
    const { target, requested } = plan;
    super(
      {
        target,
        tally: plan.tally,
        origin: plan.origin,
        pattern: plan.pattern,
        method: request.method ?? 'GET',
        url: plan.path + requested.query,
        headers: requestHeaders(request, plan, context.proxies) + lineageHeaders(plan.lineage),
        requestId: givenRequestId(request),
        isUpgrade: plan.isUpgrade,
        affinity: affinityOf(target.resource, request.headers, requested.query),
      },
      context,
    );
    this.request = request;
    this.response = response;
    this.#plan = plan;
    this.#failureStyle = context.failureStyle;
    plan.httpSeries?.begin();
    response.on('close', () => this.abandon());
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
      this.startWith(body);
    });
  }

  writeHead(head: ResponseHead): void {
    this.response.writeHead(head.status, head.statusText, this.#headersFor(head));
    this.answered(head.status);
  }

  /** A switch of protocols goes straight to the socket, which from here on carries no HTTP. */
  writeUpgradeHead(head: ResponseHead): void {
    const headers = this.#headersFor(head);
    let text = 'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n';
    for (let index = 0; index < headers.length; index += 2) text += `${headers[index]}: ${headers[index + 1]}\r\n`;
    this.request.socket.write(`${text}\r\n`, 'latin1');
    this.answered(101);
  }

  protected attemptOn(instance: Instance): Relay {
    return new Relay(this, instance);
  }

  protected onFinished(): void {
    if (this.body && !Buffer.isBuffer(this.body)) discardBody(this.request);
  }

  protected onFailed(failure: Failure, { hasAnswerBegun }: { hasAnswerBegun: boolean }): void {
    if (hasAnswerBegun || this.response.headersSent) return cutOff(this.request);
    const call = { requestId: this.requestId, headers: this.#ownHeaders() };
    replyFailure(this.response, failure, call, this.#failureStyle);
  }

  protected override onRecorded(status: number, seconds: number): void {
    this.#bodyDeadline?.cancel();
    this.#plan.httpSeries?.end(status, seconds);
  }

  #headersFor(head: ResponseHead): string[] {
    // Ours go first: a gateway logs only the first hundred, and its entry is matched by the call's id.
    return addDefaultHeaders(addFunctionHeaders(this.#ownHeaders(), head, this.#plan.cors === undefined), head.names);
  }

  #ownHeaders(): string[] {
    const { cors } = this.#plan;
    const headers = ['X-Fission-Request-Id', this.requestId, 'X-Isomer-Call-Id', this.id];
    if (cors) headers.push(...cors.responseHeaders(this.request.headers.origin));
    return headers;
  }
}
