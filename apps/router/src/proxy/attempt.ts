import { LINGERS_HEADER, RECEIPT_HEADER, REFUSED_HEADER } from '@isomer/protocol/runtime';
import { TRUNK_HEADER } from '@isomer/protocol/trunk';
import { type Failure, failures } from '../failures.ts';
import type { Instance } from '../queue/instance.ts';
import type { SlotOutcome } from '../queue/slots.ts';
import type { Channel } from '../upstream/channel.ts';
import type { ConnectionFailure, Exchange } from '../upstream/connection.ts';
import type { ResponseHead } from '../upstream/response-parser.ts';
import type { TcpConnection } from '../upstream/tcp-connection.ts';
import type { Call } from './call.ts';
import { Deadline } from './deadline.ts';
import { framingHeader, MAX_HELD_BODY_BYTES, type StreamedBody, upload } from './request-body.ts';

const RECEIPT_LINES = `${RECEIPT_HEADER}: 1\r\n\r\n`;
const UPGRADE_LINES = 'Connection: Upgrade\r\nUpgrade: websocket\r\n';

/** A contended instance sends receipts, which must not wait for a batch, since the call starts meanwhile. */
function suitsTrunk({ body, isUpgrade }: Call, { isContended }: Instance): boolean {
  return !isContended && !isUpgrade && (!body || (Buffer.isBuffer(body) && body.length <= MAX_HELD_BODY_BYTES));
}

/** One try at running a call on one instance: sends the request, and gives the slot back. A subclass takes the answer. */
export abstract class Attempt<Owner extends Call = Call> implements Exchange {
  protected readonly call: Owner;
  protected readonly instance: Instance;
  protected readonly connection: TcpConnection | Channel;
  protected readonly deadline: Deadline;
  #phase: 'asked' | 'refused' | 'answering' | 'over' = 'asked';
  #refusal: string | undefined;
  #isServerError = false;
  #requestSent = true;
  /** The runtime is to say when it admits the call, and has not. */
  #awaitsReceipt = false;
  #awaitsContinue: StreamedBody | undefined;
  #stopUpload: (() => void) | undefined;

  constructor(call: Owner, instance: Instance) {
    this.call = call;
    this.instance = instance;
    const { connections } = instance;
    this.connection = (suitsTrunk(call, instance) && connections.takeChannel()) || connections.take();
    this.deadline = new Deadline('answer', call.target.settings, this);
  }

  /** Of a streamed body or an upgrade, which never take a channel. */
  protected get tcp(): TcpConnection {
    return this.connection as TcpConnection;
  }

  protected abstract onAnswerHead(head: ResponseHead): void;
  protected abstract onAnswerBody(source: Buffer, start: number, end: number, last: boolean): void;
  protected abstract onAnswerEnd(trailers: [string, string][] | undefined): void;
  /** However it ended, and before the connection is used again. */
  protected onOver(): void {}
  onLull(): void {}

  send(): void {
    const { method, body, isUpgrade } = this.call;
    const connection = this.connection;
    const framing = isUpgrade ? UPGRADE_LINES : framingHeader(body, method);
    const head = this.call.head + this.instance.hostHeader + framing;
    if (!body || Buffer.isBuffer(body)) {
      // Another router's call may be about to kill the instance. A receipt costs a packet, so it is not always asked for.
      const { address, isContended } = this.instance;
      this.#awaitsReceipt = address.refuses && !isUpgrade && (isContended || connection.isNew);
      return connection.send(this, method, isUpgrade, head + (this.#awaitsReceipt ? RECEIPT_LINES : '\r\n'), body);
    }

    // A body that can be read only once is not touched until the instance has taken the call.
    this.#requestSent = false;
    const askFirst = this.instance.address.refuses;
    connection.send(this, method, false, askFirst ? `${head}Expect: 100-continue\r\n\r\n` : `${head}\r\n`);
    if (askFirst) this.#awaitsContinue = body;
    else this.tcp.whenSent(() => this.#upload(body));
  }

  /** The caller has left. */
  abandon(): void {
    this.#end(this.#phase === 'asked' ? { unansweredWithMs: this.deadline.remainingMs } : 'answered', false);
  }

  onSent(): void {
    this.call.usage?.start(this.instance);
  }

  onContinue({ names }: ResponseHead): void {
    if (this.#awaitsReceipt) this.instance.connections.takesTrunks = names.includes(TRUNK_HEADER);
    const body = this.#awaitsContinue;
    this.#awaitsContinue = undefined;
    this.#awaitsReceipt = false;
    if (body) this.#upload(body);
  }

  onHead(head: ResponseHead): void {
    const refusedAt = head.status === 503 && this.instance.address.refuses ? head.names.indexOf(REFUSED_HEADER) : -1;
    if (refusedAt >= 0) {
      this.#phase = 'refused';
      this.#refusal = head.headers[2 * refusedAt + 1];
    } else {
      this.#phase = 'answering';
      this.#isServerError = head.status >= 500;
      this.deadline.onProgress();
      if (this.call.usage) this.call.usage.mayLinger = head.names.includes(LINGERS_HEADER);
      this.onAnswerHead(head);
    }
  }

  onBody(source: Buffer, start: number, end: number, last: boolean): void {
    if (this.#phase === 'refused') return;
    if (!last) this.deadline.onProgress();
    if (this.call.usage) this.call.usage.bytesOut += end - start;
    this.onAnswerBody(source, start, end, last);
  }

  onEnd(reusable: boolean, trailers: [string, string][] | undefined): void {
    if (this.#phase === 'refused') return this.#turnedAway(reusable);
    this.onAnswerEnd(trailers);
    this.#end('answered', reusable);
    this.call.finish();
  }

  onFailure(failure: ConnectionFailure, detail: string): void {
    if (this.#phase === 'refused') return this.#turnedAway(false);
    const wasNotAdmitted = this.#phase === 'asked' && (this.#awaitsReceipt || this.#awaitsContinue !== undefined);
    const isUnanswered = failure === 'malformed' || (failure === 'broken' && !wasNotAdmitted);
    this.#end(failure === 'malformed' ? 'answered' : 'faulty', false, isUnanswered);
    if (failure === 'refused') return this.call.retry(failures.connectionRefused(detail));
    if (failure === 'unreachable') return this.call.retry(failures.dialError(detail));
    const broke = failures.functionError(`The call to the instance failed: ${detail}.`);
    if (failure === 'broken' && wasNotAdmitted) this.call.retry(broke);
    else this.call.fail(broke, failure === 'broken' ? 'broke' : 'failed');
  }

  onDeadline(failure: Failure): void {
    this.#end({ unansweredWithMs: 0 }, false, true);
    this.call.fail(failure);
  }

  #turnedAway(reusable: boolean): void {
    const isBusy = this.#refusal === 'busy';
    this.#end(isBusy ? 'busy' : 'faulty', reusable);
    this.call.retry(isBusy ? undefined : failures.connectionRefused('The instance is stopping.'));
  }

  #upload(body: StreamedBody): void {
    if (this.#phase === 'over') return;
    this.call.onBodyOpened();
    const events = {
      onSent: () => {
        this.#requestSent = true;
      },
      onError: (error: Error) => {
        this.#end('answered', false);
        this.call.fail(failures.functionError(`The request body could not be read: ${error.message}.`), 'cut');
      },
    };
    this.#stopUpload = upload(body, this.tcp.socket, events, this.call.usage);
  }

  #end(outcome: SlotOutcome, reusable: boolean, isUnanswered = false): void {
    if (this.#phase === 'over') return;
    this.#phase = 'over';
    this.deadline.cancel();
    this.#stopUpload?.();
    this.onOver();
    if (reusable && this.#requestSent) this.instance.connections.give(this.connection, this.instance.running === 1);
    else this.connection.destroy();
    const { elapsedMs } = this.deadline;
    if (isUnanswered || this.#isServerError) this.call.reportFailure(elapsedMs, isUnanswered);
    this.call.target.queue.slots.release(this.instance, outcome, elapsedMs);
  }
}
