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

/** The last of the idle connections that is still usable. Those after it are dropped. */
export function takeUsable<Kind extends Connection>(idle: Kind[]): Kind | undefined {
  for (let connection = idle.pop(); connection; connection = idle.pop()) {
    if (connection.usable) return connection;
  }
  return undefined;
}

/** A connection to an instance, carrying one request at a time. A subclass moves the bytes. */
export abstract class Connection implements ResponseEvents {
  /** Set by the pool's sweep, and cleared by use. */
  stale = false;
  readonly #parser = new ResponseParser(this);
  #exchange: Exchange | undefined;
  #connected = false;
  #written = false;
  #exchanges = 0;

  abstract get usable(): boolean;
  /** Until `resume`, the instance is made to wait. */
  abstract pause(): void;
  abstract resume(): void;
  /** Runs `write` together with the others of this turn. */
  protected abstract writeSoon(write: () => void): void;
  protected abstract write(head: string, body: Buffer | undefined): void;
  protected abstract close(): void;

  /** Nothing has yet shown that the process at its other end is alive. */
  get isNew(): boolean {
    return this.#exchanges === 0;
  }

  protected get isConnected(): boolean {
    return this.#connected;
  }

  send(exchange: Exchange, method: string, upgrade: boolean, head: string, body?: Buffer): void {
    this.#exchange = exchange;
    this.#exchanges++;
    this.#written = false;
    this.stale = false;
    this.#parser.expect(method, upgrade);
    this.writeSoon(() => {
      if (this.#exchange !== exchange) return;
      this.#written = true;
      if (this.#connected) exchange.onSent();
      this.write(head, body);
    });
  }

  /** Closes the connection without telling its exchange. */
  destroy(): void {
    this.#exchange = undefined;
    this.close();
  }

  onContinue(head: ResponseHead): void {
    this.#exchange?.onContinue(head);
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

  protected onConnected(): void {
    this.#connected = true;
    if (this.#written) this.#exchange?.onSent();
  }

  protected onRead(source: Buffer, length: number): void {
    if (!this.#written) return this.fail('malformed', 'it answered before it was asked');
    const current = this.#exchanges;
    try {
      this.#parser.feed(source, length);
      if (current === this.#exchanges) this.#exchange?.onLull();
    } catch (error) {
      this.fail('malformed', `its response is not valid HTTP: ${(error as Error).message}`);
    }
  }

  protected onClosedByInstance(): void {
    if (!this.#exchange || !this.#parser.finish()) this.fail('broken', 'the instance closed the connection');
  }

  protected fail(failure: ConnectionFailure, detail: string): void {
    const exchange = this.#exchange;
    this.destroy();
    exchange?.onFailure(this.#written || failure === 'refused' ? failure : 'unreachable', detail);
  }
}
