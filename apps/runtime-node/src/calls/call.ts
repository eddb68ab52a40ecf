import { REQUEST_ID_HEADER } from '@isomer/protocol/log-line';
import { CALL_ID_HEADER } from '@isomer/protocol/runtime';
import type { FunctionRequest } from '../http/request.ts';
import { MAX_DELAY_MS } from '../settings.ts';
import type { Instance } from './instance.ts';
import { flushOutput } from './output.ts';
import { type Scope, scopes } from './scope.ts';

/** The connection's side of a call: a response or a WebSocket. */
export interface Exchange {
  /** Whether it may keep its slot past the timeout for as long as the caller stays. */
  readonly openEnded: boolean;
  /** The function has failed: tell the caller, if it is not too late. */
  abort(): void;
  /** The runtime is stopping, and the timeout has passed. */
  stop?(): void;
}

/**
 * One call's hold on the instance. Its slot is free once the caller can have the whole answer, or once the caller has
 * left and the handler has settled. It is over when the connection, the handler and all `waitUntil` work are done with
 * it. The timeout cuts both short.
 */
export class Call {
  readonly scope: Scope;
  readonly deadline: number;
  stage: 'idle' | 'awaiting-promise' | 'awaiting-callback' = 'idle';
  readonly #instance: Instance;
  readonly #exchange: Exchange;
  #holdsSlot = true;
  #connected = true;
  #background = 0;
  #hasHead = false;
  #isAnswered = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(instance: Instance, request: FunctionRequest, exchange: Exchange) {
    const { [CALL_ID_HEADER]: callId, [REQUEST_ID_HEADER]: requestId, traceparent } = request.headers;
    const ids = { [REQUEST_ID_HEADER]: requestId, traceparent };
    this.scope = { callId: typeof callId === 'string' ? callId : undefined, ids, call: this };
    this.deadline = performance.now() + instance.timeoutMs;
    this.#instance = instance;
    this.#exchange = exchange;
    instance.takeSlot();
    instance.track(this);
  }

  get connected(): boolean {
    return this.#connected;
  }

  get openEnded(): boolean {
    return this.#connected && this.#exchange.openEnded;
  }

  releaseSlot(): void {
    if (!this.#holdsSlot) return;
    this.#holdsSlot = false;
    this.#instance.returnSlot();
  }

  /** The head of the answer is being written. Returns whether to tell the router that the call may go on after it. */
  beginAnswer(): boolean {
    this.#hasHead = true;
    if (!this.scope.callId) return false;
    // A handler that is still running may yet call `waitUntil`, and only its first call shows whether it is that kind.
    return this.#background > 0 || (this.#instance.lingersUnannounced ?? this.stage !== 'idle');
  }

  /** The last of the answer has been written. */
  answered(): void {
    this.#isAnswered = true;
    this.releaseSlot();
    if (this.stage === 'awaiting-callback') this.settled();
  }

  settled(): void {
    this.stage = 'idle';
    this.#review();
  }

  /** The answer has been sent, or the caller has left. */
  disconnected(): void {
    this.#connected = false;
    this.#review();
  }

  abort(): void {
    this.#exchange.abort();
  }

  waitUntil(work: unknown): void {
    if (this.#hasHead) this.#instance.lingersUnannounced = true;
    this.#background++;
    this.#instance.track(this);
    void Promise.resolve(work)
      .catch((error) => console.error('The promise given to waitUntil was rejected:', error))
      .then(() => {
        this.#background--;
        this.#review();
      });
    this.#review();
  }

  stopAtDeadline(): void {
    const delay = Math.min(Math.max(this.deadline - performance.now(), 0), MAX_DELAY_MS);
    this.#timer ??= setTimeout(() => scopes.run(this.scope, () => this.#expire()), delay);
  }

  #review(): void {
    if (this.#connected) return;
    if (this.stage === 'idle') this.releaseSlot();
    else if (this.#isAnswered && !this.#instance.lingersUnannounced) setImmediate(() => this.#noteIfRunning());
    if (this.stage === 'idle' && this.#background === 0) this.#end();
    else this.stopAtDeadline();
  }

  /** A turn later, since even a handler that returns as it sends settles only after its response has closed. */
  #noteIfRunning(): void {
    if (this.stage !== 'idle') this.#instance.lingersUnannounced = true;
  }

  #expire(): void {
    this.#timer = undefined;
    if (this.#connected && this.#instance.streaming) return;
    if (this.#background > 0) {
      const seconds = this.#instance.timeoutMs / 1000;
      console.error(`waitUntil work is still running at the function's ${seconds} s timeout, and may be cut short.`);
    }
    if (this.#connected) this.#exchange.stop?.();
    this.releaseSlot();
    this.#end();
  }

  #end(): void {
    if (this.#timer) clearTimeout(this.#timer);
    this.#timer = undefined;
    this.scope.call = undefined;
    if (this.#hasHead) this.#instance.lingersUnannounced ??= false;
    flushOutput(this.scope);
    this.#instance.forget(this);
  }
}
