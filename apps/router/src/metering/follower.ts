import { FOLLOW_HEADER, FUNCTION_UID_HEADER } from '@isomer/protocol/runtime';
import type { Instance } from '../queue/instance.ts';
import type { Exchange } from '../upstream/connection.ts';
import type { ResponseHead } from '../upstream/response-parser.ts';
import { TcpConnection } from '../upstream/tcp-connection.ts';
import type { Usage } from './usage.ts';

/** For one instance. A call beyond it is billed up to its answer. */
const MAX_FOLLOWED = 20_000;
/** Twice the questions about that many calls. */
const MAX_UNREAD_BYTES = 2 * 2 ** 20;
const MAX_LINE = 64;

/** A runtime that does not know the first header refuses the request for the second, and so runs nothing. */
const HEAD = `POST / HTTP/1.1\r\n${FOLLOW_HEADER}: 1\r\n${FUNCTION_UID_HEADER}: none\r\nTransfer-Encoding: chunked\r\n`;

/** One connection on which a runtime is asked about any number of calls, and says of each when it is over. */
export class Follower implements Exchange {
  readonly #connection: TcpConnection;
  readonly #calls = new Map<string, Usage>();
  readonly #onOver: (usage: Usage, isKnown: boolean) => void;
  #unasked = '';
  #partialLine = '';
  #isAccepted = false;

  /** Without `isKnown`, the runtime never took up the question. */
  constructor({ address, hostHeader }: Instance, onOver: (usage: Usage, isKnown: boolean) => void) {
    this.#onOver = onOver;
    this.#connection = new TcpConnection(address.host, address.port);
    this.#connection.send(this, 'POST', false, `${HEAD}${hostHeader}\r\n`);
  }

  get isOpen(): boolean {
    return this.#connection.usable;
  }

  get isIdle(): boolean {
    return this.#calls.size === 0;
  }

  /** Returns false if it has no room. */
  follow(usage: Usage): boolean {
    if (this.#calls.size >= MAX_FOLLOWED || this.#connection.socket.writableLength > MAX_UNREAD_BYTES) return false;
    this.#calls.set(usage.id, usage);
    if (this.#unasked === '') this.#connection.whenSent(() => this.#ask());
    this.#unasked += `${usage.id}\n`;
    return true;
  }

  forget(usage: Usage): void {
    this.#calls.delete(usage.id);
  }

  close(): void {
    this.#connection.destroy();
    for (const usage of this.#calls.values()) this.#onOver(usage, this.#isAccepted);
    this.#calls.clear();
  }

  onHead({ status }: ResponseHead): void {
    this.#isAccepted = status === 200;
    if (!this.#isAccepted) this.close();
  }

  onBody(source: Buffer, start: number, end: number): void {
    const ids = (this.#partialLine + source.toString('latin1', start, end)).split('\n');
    this.#partialLine = ids.pop()?.slice(0, MAX_LINE) ?? '';
    for (const id of ids) {
      const usage = this.#calls.get(id);
      if (!usage) continue;
      this.#calls.delete(id);
      this.#onOver(usage, true);
    }
  }

  onEnd(): void {
    this.close();
  }

  onFailure(): void {
    this.close();
  }

  onSent(): void {}
  onContinue(): void {}
  onLull(): void {}

  #ask(): void {
    if (this.isOpen) this.#connection.socket.write(`${this.#unasked.length.toString(16)}\r\n${this.#unasked}\r\n`);
    this.#unasked = '';
  }
}
