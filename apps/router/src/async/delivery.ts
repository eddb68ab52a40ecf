import { Readable } from 'node:stream';
import { type Failure, failures, SPOOL_FULL } from '../failures.ts';
import { Attempt } from '../proxy/attempt.ts';
import { Call, type CallContext, type CallRequest } from '../proxy/call.ts';
import { MAX_HELD_BODY_BYTES } from '../proxy/request-body.ts';
import type { Instance } from '../queue/instance.ts';
import type { ResponseHead } from '../upstream/response-parser.ts';
import type { Outcome, Packed } from './envelope.ts';

/** The rest of a longer answer is read and dropped. */
export const MAX_RESULT_BYTES = 256 * 1024;

const INTERRUPTED = failures.interrupted('The router stopped, or lost its lease on the call. It is delivered again.');

export interface Delivered extends Packed<Outcome> {
  /** Set if the platform failed the call before any instance had it. */
  turnedAway?: Failure | undefined;
}

/** An attempt whose answer is kept. */
class Collector extends Attempt<Delivery> {
  protected onAnswerHead(head: ResponseHead): void {
    this.call.takeHead(head);
  }

  protected onAnswerBody(source: Buffer, start: number, end: number): void {
    this.call.takeBody(source.subarray(start, end));
  }

  protected onAnswerEnd(): void {}
}

/** One delivery of an asynchronous call: a call like any other, with nobody on the line. */
export class Delivery extends Call {
  readonly #onEnd: (delivered: Delivered) => void;
  readonly #outcome: Outcome = { callId: this.id, statusCode: 0 };
  readonly #chunks: Buffer[] = [];
  readonly #mayStart: boolean;
  #size = 0;

  constructor(request: CallRequest, context: CallContext, onEnd: (delivered: Delivered) => void) {
    super(request, context);
    this.#onEnd = onEnd;
    this.#mayStart = !context.meter?.isRefusing;
  }

  /** A large body is not sent until the instance has taken the call. */
  startWithStored(body: Buffer): void {
    if (!this.#mayStart) return this.fail(SPOOL_FULL);
    if (body.length <= MAX_HELD_BODY_BYTES) return this.startWith(body.length > 0 ? body : undefined);
    this.startWith({ length: body.length, repeatable: true, open: () => Readable.from([body]) });
  }

  /** With nobody on the line, only the platform can give it up. */
  override abandon(): boolean {
    return super.abandon(INTERRUPTED);
  }

  takeHead({ status, names, headers }: ResponseHead): void {
    const header = (name: string) => headers[2 * names.indexOf(name) + 1];
    this.answered(status);
    this.#outcome.statusCode = status;
    this.#outcome.contentType = header('content-type');
    this.#outcome.contentEncoding = header('content-encoding');
  }

  takeBody(chunk: Buffer): void {
    const room = MAX_RESULT_BYTES - this.#size;
    if (chunk.length > room) this.#outcome.truncated = true;
    if (room === 0) return;
    const kept = Buffer.from(chunk.subarray(0, room));
    this.#chunks.push(kept);
    this.#size += kept.length;
  }

  protected attemptOn(instance: Instance): Collector {
    return new Collector(this, instance);
  }

  protected onFinished(): void {
    this.#onEnd({ head: this.#outcome, body: Buffer.concat(this.#chunks) });
  }

  /** An answer that breaks off is no answer, whatever its status was. */
  protected onFailed(failure: Failure, { mayHaveStarted }: { mayHaveStarted: boolean }): void {
    const head = { callId: this.id, statusCode: 0, error: failure.message };
    this.#onEnd({ head, body: Buffer.alloc(0), turnedAway: mayHaveStarted ? undefined : failure });
  }
}
