/** Calls with spans. They are classes of their own, so that a router without tracing runs none of this. */
import type { ServerResponse } from 'node:http';
import type { Span, TraceContext, Tracer } from '@isomer/service/tracing';
import type { Leased } from '@isomer/statestore';
import { Delivery } from '../async/delivery.ts';
import type { Failure } from '../failures.ts';
import type { Call } from '../proxy/call.ts';
import type { CallPlan } from '../proxy/plan.ts';
import { ProxiedCall, type ProxyContext } from '../proxy/proxied-call.ts';
import type { Instance } from '../queue/instance.ts';
import { attributesOf, endWithStatus, servedBy, startRequestSpan } from './requests.ts';

const traceLines = new WeakMap<Tracer, RegExp>();

function withoutTraceLines(head: string, tracer: Tracer): string {
  const lines = traceLines.get(tracer) ?? new RegExp(`\r\n(?:${tracer.headerNames.join('|')}): [^\r]*`, 'gi');
  traceLines.set(tracer, lines);
  return head.replace(lines, '');
}

/** The span of one call, and below it one for each wait and for each instance that is tried. */
class CallSpans {
  readonly #call: Call;
  readonly #tracer: Tracer;
  readonly #root: Span;
  readonly #head: string;
  readonly #arrivedAt = performance.now();
  #wait: Span | undefined;
  #attempt: Span | undefined;

  constructor(call: Call, tracer: Tracer, root: Span) {
    this.#call = call;
    this.#tracer = tracer;
    this.#root = root;
    this.#head = withoutTraceLines(call.head, tracer);
    root.set({ 'faas.invocation_id': call.id });
    this.#tellOf(root);
  }

  onWait(): TraceContext {
    this.#attempt?.set({ 'isomer.reason': 'not_started' });
    this.#attempt?.end();
    this.#attempt = undefined;
    this.#wait = this.#tracer.start('queue wait', { parent: this.#root.context });
    return this.#wait.context;
  }

  onSlot({ address, knownSince }: Instance): void {
    const { name } = this.#call.target.resource.metadata;
    this.#wait?.end();
    this.#wait = undefined;
    this.#root.set({ 'faas.coldstart': knownSince > this.#arrivedAt });
    const attributes = { 'faas.invoked_name': name, 'faas.instance': address.id };
    this.#attempt = this.#tracer.start(`function ${name}`, { kind: 'client', parent: this.#root.context, attributes });
    if (this.#attempt.context !== this.#root.context) this.#tellOf(this.#attempt);
  }

  onRecorded(status: number, failure: Failure | undefined): void {
    if (failure) this.#wait?.fail(failure.reason);
    this.#wait?.end();
    if (this.#attempt) endWithStatus(this.#attempt, status, failure?.reason);
    endWithStatus(this.#root, status, failure?.reason);
  }

  #tellOf({ context }: Span): void {
    let head = this.#head;
    for (const [name, value] of Object.entries(this.#tracer.headersFor(context))) head += `${name}: ${value}\r\n`;
    this.#call.head = head;
  }
}

// biome-ignore lint/suspicious/noExplicitAny: TypeScript asks for this type in a mixin
function traced<Base extends abstract new (...parameters: any[]) => Call>(base: Base) {
  abstract class Traced extends base {
    protected abstract readonly spans: CallSpans;

    override onWait(): void {
      this.trace = this.spans.onWait();
    }

    override onSlot(instance: Instance): void {
      this.spans.onSlot(instance);
      super.onSlot(instance);
    }

    protected override onRecorded(status: number, seconds: number, failure: Failure | undefined): void {
      super.onRecorded(status, seconds, failure);
      this.spans.onRecorded(status, failure);
    }
  }
  return Traced;
}

export class TracedCall extends traced(ProxiedCall) {
  protected readonly spans: CallSpans;

  constructor(tracer: Tracer, response: ServerResponse, plan: CallPlan, context: ProxyContext) {
    super(response, plan, context);
    this.spans = new CallSpans(this, tracer, startRequestSpan(tracer, response.req, servedBy(plan)));
  }
}

export class TracedDelivery extends traced(Delivery) {
  readonly span: Span;
  protected readonly spans: CallSpans;

  constructor(
    tracer: Tracer,
    { id, lane, attempts, parent }: Pick<Leased, 'id' | 'lane' | 'attempts'> & { parent: TraceContext | undefined },
    ...delivery: ConstructorParameters<typeof Delivery>
  ) {
    super(...delivery);
    const attributes = { ...attributesOf(this.target), 'messaging.message.id': id, 'isomer.attempt': attempts };
    this.span = tracer.start(`deliver ${lane}`, { kind: 'consumer', parent, attributes });
    this.spans = new CallSpans(this, tracer, this.span);
  }
}
