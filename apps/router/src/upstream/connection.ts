import { errorCode } from '@isomer/service';
import { writeSoon } from '../write-batch.ts';
import { InstanceSocket } from './instance-socket.ts';
import { type ResponseEvents, type ResponseHead, ResponseParser } from './response-parser.ts';

/** `refused` and `unreachable` mean that nothing was sent, so the call cannot have started. */
export type ConnectionFailure = 'refused' | 'unreachable' | 'broken' | 'malformed';

/** Hears one request's answer. After `onEnd` or `onFailure` it hears nothing more. */
export interface Exchange extends ResponseEvents {
  /** The request is going out, on a connection that is open. */
  onSent(): void;
  /** All that one read brought has been passed on, and the response is not over. */
  onLull(): void;
  onFailure(failure: ConnectionFailure, detail: string): void;
}

const DIAL_TIMEOUT_MS = 3000;

// Reads are handled one at a time and to the end, so every connection can use the same buffer.
const READ_BUFFER = Buffer.allocUnsafeSlow(64 * 1024);

/** One TCP connection to an instance, carrying one request at a time. */
export class Connection implements ResponseEvents {
  readonly socket: InstanceSocket;
  /** Set by the pool's sweep, and cleared by use. */
  stale = false;
  readonly #parser = new ResponseParser(this);
  #exchange: Exchange | undefined;
  #connected = false;
  #written = false;
  #exchanges = 0;

  constructor(host: string, port: number) {
    const onread = { buffer: READ_BUFFER, callback: (length: number) => this.#read(length) };
    this.socket = new InstanceSocket({ noDelay: true, onread }).connect({ host, port });
    const dialTimer = setTimeout(() => this.#fail('unreachable', 'connecting timed out'), DIAL_TIMEOUT_MS);
    this.socket.once('connect', () => {
      this.#connected = true;
      clearTimeout(dialTimer);
      if (this.#written) this.#exchange?.onSent();
    });
    this.socket.on('error', (error) => {
      const dialFailure = errorCode(error) === 'ECONNREFUSED' ? 'refused' : 'unreachable';
      this.#fail(this.#connected ? 'broken' : dialFailure, error.message);
    });
    this.socket.once('end', () => {
      if (!this.#exchange || !this.#parser.finish()) this.#fail('broken', 'the instance closed the connection');
    });
    this.socket.once('close', () => clearTimeout(dialTimer));
  }

  get usable(): boolean {
    return !this.socket.destroyed;
  }

  get isNew(): boolean {
    return this.#exchanges === 0;
  }

  /** Sends a request. The caller writes a streamed body to `socket` itself, but not before `whenSent`. */
  send(exchange: Exchange, method: string, upgrade: boolean, head: string, body?: Buffer): void {
    this.#exchange = exchange;
    this.#exchanges++;
    this.#written = false;
    this.stale = false;
    this.#parser.expect(method, upgrade);
    writeSoon(() => {
      if (this.#exchange === exchange) this.#write(head, body);
    });
  }

  whenSent(callback: () => void): void {
    writeSoon(() => (this.#connected ? callback() : this.socket.once('connect', callback)));
  }

  /** Closes the connection without telling its exchange. */
  destroy(): void {
    this.#exchange = undefined;
    this.socket.destroy();
  }

  onContinue(): void {
    this.#exchange?.onContinue();
  }

  onHead(head: ResponseHead): void {
    this.#exchange?.onHead(head);
  }

  onBody(source: Buffer, start: number, end: number, last: boolean): void {
    this.#exchange?.onBody(source, start, end, last);
  }

  onEnd(reusable: boolean, trailers: [string, string][] | undefined): void {
    const exchange = this.#exchange;
    this.#exchange = undefined;
    exchange?.onEnd(reusable, trailers);
  }

  #write(head: string, body: Buffer | undefined): void {
    this.#written = true;
    if (this.#connected) this.#exchange?.onSent();
    if (!body) return void this.socket.write(head, 'latin1');
    this.socket.cork();
    this.socket.write(head, 'latin1');
    this.socket.write(body);
    this.socket.uncork();
  }

  #read(length: number): boolean {
    if (!this.#written) {
      this.#fail('malformed', 'it answered before it was asked');
      return false;
    }
    const current = this.#exchanges;
    try {
      this.#parser.feed(READ_BUFFER, length);
      if (current === this.#exchanges) this.#exchange?.onLull();
    } catch (error) {
      this.#fail('malformed', `its response is not valid HTTP: ${(error as Error).message}`);
    }
    return true;
  }

  #fail(failure: ConnectionFailure, detail: string): void {
    const exchange = this.#exchange;
    this.destroy();
    exchange?.onFailure(this.#written || failure === 'refused' ? failure : 'unreachable', detail);
  }
}
