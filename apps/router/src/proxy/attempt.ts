import type { ServerResponse } from 'node:http';
import type { Writable } from 'node:stream';
import { RECEIPT_HEADER, REFUSED_HEADER } from '@isomer/protocol/runtime';
import { type Failure, failures } from '../failures.ts';
import type { Instance } from '../queue/instance.ts';
import type { SlotOutcome } from '../queue/slots.ts';
import type { Connection, ConnectionFailure, Exchange } from '../upstream/connection.ts';
import type { ResponseHead } from '../upstream/response-parser.ts';
import { noteAnswer, writeSoon } from '../write-batch.ts';
import type { Call } from './call.ts';
import { Deadline } from './deadline.ts';
import { freeChunk } from './free-chunk.ts';
import { isPlatformHeader } from './headers.ts';
import { framingHeader, type StreamedBody, upload } from './request-body.ts';

/** Up to this size a chunk is cheaper to pass on as a string, which Node joins to the head in one write. */
const MAX_STRING_CHUNK_BYTES = 4096;

/** A WebSocket has no idle limit, so only TCP can find out that its caller has vanished with a slot. */
const TUNNEL_PROBE_MS = 60_000;

const RECEIPT_LINES = `${RECEIPT_HEADER}: 1\r\n\r\n`;
const UPGRADE_LINES = 'Connection: Upgrade\r\nUpgrade: websocket\r\n';

/** `end(chunk)` follows the chunk with an empty one, which turns a plain write into a dearer vectored one. */
function endWith(response: ServerResponse, lastChunk: string | Buffer | undefined): void {
  if (lastChunk && !response.destroyed) {
    response.socket?.cork();
    response.write(lastChunk, 'latin1');
    response.socket?.uncork();
  }
  response.end();
}

/** One try at running a call on one instance: sends the request, relays the answer, and gives the slot back. */
export class Attempt implements Exchange {
  readonly #call: Call;
  readonly #response: ServerResponse;
  readonly #instance: Instance;
  readonly #connection: Connection;
  readonly #deadline: Deadline;
  #phase: 'asked' | 'refused' | 'head-held' | 'relaying' | 'tunnel' | 'over' = 'asked';
  #refusal: string | undefined;
  #requestSent = true;
  /** The runtime is to say when it admits the call, and has not. */
  #awaitsReceipt = false;
  #awaitsContinue: StreamedBody | undefined;
  #stopUpload: (() => void) | undefined;
  #paused = false;
  #lastChunk: string | Buffer | undefined;

  constructor(call: Call, instance: Instance) {
    this.#call = call;
    this.#response = call.response;
    this.#instance = instance;
    this.#connection = instance.connections.take();
    this.#deadline = new Deadline('answer', call.target.settings, this);
  }

  send(): void {
    const { method, body, isUpgrade } = this.#call;
    const connection = this.#connection;
    const framing = isUpgrade ? UPGRADE_LINES : framingHeader(body, method);
    const head = this.#call.head + this.#instance.hostHeader + framing;
    if (!body || Buffer.isBuffer(body)) {
      // Another router's call may be about to kill the instance. A receipt costs a packet, so it is not always asked for.
      const { address, isContended } = this.#instance;
      this.#awaitsReceipt = address.refuses && !isUpgrade && (isContended || connection.isNew);
      return connection.send(this, method, isUpgrade, head + (this.#awaitsReceipt ? RECEIPT_LINES : '\r\n'), body);
    }

    // A body that can be read only once is not touched until the instance has taken the call.
    this.#requestSent = false;
    const askFirst = this.#instance.address.refuses;
    connection.send(this, method, false, askFirst ? `${head}Expect: 100-continue\r\n\r\n` : `${head}\r\n`);
    if (askFirst) this.#awaitsContinue = body;
    else connection.whenSent(() => this.#upload(body));
  }

  /** The caller has left. */
  abandon(): void {
    this.#end(this.#phase === 'asked' ? { unansweredWithMs: this.#deadline.remainingMs } : 'answered', false);
  }

  onContinue(): void {
    const body = this.#awaitsContinue;
    this.#awaitsContinue = undefined;
    this.#awaitsReceipt = false;
    if (body) this.#upload(body);
  }

  onHead(head: ResponseHead): void {
    const refusedAt = head.status === 503 && this.#instance.address.refuses ? head.names.indexOf(REFUSED_HEADER) : -1;
    if (refusedAt >= 0) {
      this.#phase = 'refused';
      this.#refusal = head.headers[2 * refusedAt + 1];
    } else if (head.status === 101) {
      this.#openTunnel(head);
    } else {
      this.#call.writeHead(head);
      this.#phase = 'head-held';
      this.#deadline.onProgress();
    }
  }

  onBody(source: Buffer, start: number, end: number, last: boolean): void {
    if (this.#phase === 'refused') return;
    const chunk =
      end - start <= MAX_STRING_CHUNK_BYTES
        ? source.toString('latin1', start, end)
        : Buffer.from(source.subarray(start, end));
    if (last) {
      this.#lastChunk = chunk;
      return;
    }
    const sink: Writable = this.#phase === 'tunnel' ? this.#call.request.socket : this.#response;
    if (this.#phase === 'head-held') this.#phase = 'relaying';
    this.#deadline.onProgress();
    const written = typeof chunk === 'string' ? undefined : () => freeChunk(chunk);
    if (sink.write(chunk, 'latin1', written) || this.#paused) return;
    this.#paused = true;
    this.#connection.socket.pause();
    sink.once('drain', () => this.#resume());
  }

  onLull(): void {
    // A stream's caller should see the head now, not with the first event.
    if (this.#phase !== 'head-held') return;
    this.#phase = 'relaying';
    // `flushHeaders` would encode the head as UTF-8, doubling every byte above ASCII.
    this.#response.write('', 'latin1');
  }

  onEnd(reusable: boolean, trailers: [string, string][] | undefined): void {
    if (this.#phase === 'refused') return this.#turnedAway(reusable);
    if (this.#phase === 'tunnel') this.#call.request.socket.destroySoon();
    else {
      if (trailers) this.#response.addTrailers(trailers.filter(([name]) => !isPlatformHeader(name.toLowerCase())));
      noteAnswer(this.#instance.running, this.#deadline.elapsedMs);
      writeSoon(() => endWith(this.#response, this.#lastChunk));
    }
    this.#end('answered', reusable);
    this.#call.finish();
  }

  onFailure(failure: ConnectionFailure, detail: string): void {
    if (this.#phase === 'refused') return this.#turnedAway(false);
    const wasNotAdmitted = this.#phase === 'asked' && (this.#awaitsReceipt || this.#awaitsContinue !== undefined);
    this.#end(failure === 'malformed' ? 'answered' : 'faulty', false);
    if (failure === 'refused') return this.#call.retry(failures.connectionRefused(detail));
    if (failure === 'unreachable') return this.#call.retry(failures.dialError(detail));
    const broke = failures.functionError(`The call to the instance failed: ${detail}.`);
    if (failure === 'broken' && wasNotAdmitted) this.#call.retry(broke);
    else this.#call.fail(broke);
  }

  onDeadline(failure: Failure): void {
    this.#end({ unansweredWithMs: 0 }, false);
    this.#call.fail(failure);
  }

  #turnedAway(reusable: boolean): void {
    const isBusy = this.#refusal === 'busy';
    this.#end(isBusy ? 'busy' : 'faulty', reusable);
    this.#call.retry(isBusy ? undefined : failures.connectionRefused('The instance is stopping.'));
  }

  #upload(body: StreamedBody): void {
    if (this.#phase === 'over') return;
    this.#call.onBodyOpened();
    this.#stopUpload = upload(body, this.#connection.socket, {
      onSent: () => {
        this.#requestSent = true;
      },
      onError: (error) => {
        this.#end('answered', false);
        this.#call.fail(failures.functionError(`The request body could not be read: ${error.message}.`));
      },
    });
  }

  #openTunnel(head: ResponseHead): void {
    const caller = this.#call.request.socket;
    const { socket } = this.#connection;
    this.#call.writeUpgradeHead(head);
    this.#phase = 'tunnel';
    this.#deadline.onUpgrade();
    this.#stopUpload = () => caller.unpipe(socket);
    caller.setKeepAlive(true, TUNNEL_PROBE_MS).pipe(socket);
  }

  #resume(): void {
    if (!this.#paused) return;
    this.#paused = false;
    this.#connection.socket.resume();
  }

  #end(outcome: SlotOutcome, reusable: boolean): void {
    if (this.#phase === 'over') return;
    this.#phase = 'over';
    this.#deadline.cancel();
    this.#stopUpload?.();
    this.#resume();
    if (reusable && this.#requestSent) this.#instance.connections.give(this.#connection);
    else this.#connection.destroy();
    this.#call.target.queue.slots.release(this.#instance, outcome, this.#deadline.elapsedMs);
  }
}
