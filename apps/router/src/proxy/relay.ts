import type { ServerResponse } from 'node:http';
import type { Writable } from 'node:stream';
import { CLIENT } from '../metering/usage.ts';
import type { ResponseHead } from '../upstream/response-parser.ts';
import { noteAnswer, writeSoon } from '../write-batch.ts';
import { Attempt } from './attempt.ts';
import { freeChunk } from './free-chunk.ts';
import { isPlatformHeader } from './headers.ts';
import type { ProxiedCall } from './proxied-call.ts';

/** Up to this size a chunk is cheaper to pass on as a string, which Node joins to the head in one write. */
const MAX_STRING_CHUNK_BYTES = 4096;

/** A WebSocket has no idle limit, so only TCP can find out that its caller has vanished with a slot. */
const TUNNEL_PROBE_MS = 60_000;

/** `end(chunk)` follows the chunk with an empty one, which turns a plain write into a dearer vectored one. */
function endWith(response: ServerResponse, lastChunk: string | Buffer | undefined): void {
  if (lastChunk && !response.destroyed) {
    response.socket?.cork();
    response.write(lastChunk, 'latin1');
    response.socket?.uncork();
  }
  response.end();
}

/** An attempt whose answer goes on to the caller as it comes. */
export class Relay extends Attempt<ProxiedCall> {
  #isHeadHeld = false;
  #isTunnel = false;
  #paused = false;
  #lastChunk: string | Buffer | undefined;

  protected onAnswerHead(head: ResponseHead): void {
    if (head.status === 101) return this.#openTunnel(head);
    this.call.writeHead(head);
    this.#isHeadHeld = true;
  }

  protected onAnswerBody(source: Buffer, start: number, end: number, last: boolean): void {
    const chunk =
      end - start <= MAX_STRING_CHUNK_BYTES
        ? source.toString('latin1', start, end)
        : Buffer.from(source.subarray(start, end));
    if (last) {
      this.#lastChunk = chunk;
      return;
    }
    const sink: Writable = this.#isTunnel ? this.call.request.socket : this.call.response;
    this.#isHeadHeld = false;
    const written = typeof chunk === 'string' ? undefined : () => freeChunk(chunk);
    if (sink.write(chunk, 'latin1', written) || this.#paused) return;
    this.#paused = true;
    this.call.usage?.waitForClient(CLIENT.download, true);
    this.connection.pause();
    sink.once('drain', () => this.#resume());
  }

  override onLull(): void {
    // A stream's caller should see the head now, not with the first event.
    if (!this.#isHeadHeld) return;
    this.#isHeadHeld = false;
    // `flushHeaders` would encode the head as UTF-8, doubling every byte above ASCII.
    this.call.response.write('', 'latin1');
  }

  protected onAnswerEnd(trailers: [string, string][] | undefined): void {
    const { request, response } = this.call;
    if (this.#isTunnel) return request.socket.destroySoon();
    if (trailers) response.addTrailers(trailers.filter(([name]) => !isPlatformHeader(name.toLowerCase())));
    noteAnswer(this.instance.running, this.deadline.elapsedMs);
    writeSoon(() => endWith(response, this.#lastChunk));
  }

  protected override onOver(): void {
    this.#isHeadHeld = false;
    if (this.#isTunnel) this.call.request.socket.unpipe(this.tcp.socket);
    this.#resume();
  }

  #openTunnel(head: ResponseHead): void {
    this.call.writeUpgradeHead(head);
    this.#isTunnel = true;
    this.deadline.onUpgrade();
    const { request, usage } = this.call;
    request.socket.setKeepAlive(true, TUNNEL_PROBE_MS).pipe(this.tcp.socket);
    if (!usage) return;
    request.socket.on('data', (chunk: Buffer) => {
      usage.bytesIn += chunk.length;
    });
  }

  #resume(): void {
    if (!this.#paused) return;
    this.#paused = false;
    this.call.usage?.waitForClient(CLIENT.download, false);
    this.connection.resume();
  }
}
