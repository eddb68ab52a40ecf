import { connect, type Socket } from 'node:net';
import { errorCode } from '@isomer/service';
import { type ResponseEvents, type ResponseHead, ResponseParser } from './response-parser.ts';

/** `refused` and `unreachable` mean that nothing was sent, so the call cannot have started. */
export type ConnectionFailure = 'refused' | 'unreachable' | 'broken' | 'malformed';

/** Hears one request's answer. After `onEnd` or `onFailure` it hears nothing more. */
export interface Exchange extends ResponseEvents {
  /** All that one read brought has been passed on, and the response is not over. */
  onLull(): void;
  onFailure(failure: ConnectionFailure, detail: string): void;
}

const DIAL_TIMEOUT_MS = 3000;

// Reads are handled one at a time and to the end, so every connection can use the same buffer.
const READ_BUFFER = Buffer.allocUnsafeSlow(64 * 1024);

/** One TCP connection to an instance, carrying one request at a time. */
export class Connection implements ResponseEvents {
  readonly socket: Socket;
  /** Set by the pool's sweep, and cleared by use. */
  stale = false;
  readonly #parser = new ResponseParser(this);
  #exchange: Exchange | undefined;
  #connected = false;
  #exchanges = 0;

  constructor(host: string, port: number) {
    const onread = { buffer: READ_BUFFER, callback: (length: number) => this.#read(length) };
    this.socket = connect({ host, port, noDelay: true, onread });
    const dialTimer = setTimeout(() => this.#fail('unreachable', 'connecting timed out'), DIAL_TIMEOUT_MS);
    this.socket.once('connect', () => {
      this.#connected = true;
      clearTimeout(dialTimer);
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

  /** Sends the request's head. The caller writes any body to `socket`. */
  send(exchange: Exchange, method: string, upgrade: boolean, head: string): void {
    this.#exchange = exchange;
    this.#exchanges++;
    this.stale = false;
    this.#parser.expect(method, upgrade);
    this.socket.write(head, 'latin1');
  }

  whenConnected(callback: () => void): void {
    if (this.#connected) callback();
    else this.socket.once('connect', callback);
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

  #read(length: number): boolean {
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
    exchange?.onFailure(failure, detail);
  }
}
