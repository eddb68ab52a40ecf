import { FUNCTION_UID_HEADER } from '@isomer/protocol/runtime';
import {
  type Control,
  FRAME,
  type FrameEvents,
  FrameReader,
  FrameWriter,
  MAX_CHANNELS,
  TRUNK_HEADER,
  TRUNK_PROTOCOL,
} from '@isomer/protocol/trunk';
import { writeSoon } from '../write-batch.ts';
import { type Carrier, Channel } from './channel.ts';
import { type Exchange, takeUsable } from './connection.ts';
import type { ResponseHead } from './response-parser.ts';
import { TcpConnection } from './tcp-connection.ts';

/** A runtime that does not know the first header refuses the request for the second, and so runs nothing. */
const REQUEST =
  `GET / HTTP/1.1\r\n${TRUNK_HEADER}: 1\r\n${FUNCTION_UID_HEADER}: none\r\n` +
  `Connection: Upgrade\r\nUpgrade: ${TRUNK_PROTOCOL}\r\n`;
/** Beyond this, the instance is not reading, and gets no more calls this way. */
const MAX_UNREAD_BYTES = 1024 * 1024;
/** Only credits and closings can add to that, at a few bytes each. */
const HOPELESS_BYTES = 64 * MAX_UNREAD_BYTES;
const LAST_CHANNEL_ID = 2 ** 32 - 1;

/** The router's end of a trunk. Calls do not wait for it: until it is open, they use connections of their own. */
export class Trunk implements Carrier, Exchange, FrameEvents {
  /** Set by the pool's sweep, and cleared by use. */
  stale = false;
  readonly writer: FrameWriter;
  readonly #connection: TcpConnection;
  readonly #reader = new FrameReader(this);
  readonly #channels = new Map<number, Channel>();
  #state: 'asked' | 'open' | 'declined' | 'ended' = 'asked';
  #isRetired = false;
  readonly #idle: Channel[] = [];
  #due: (() => void)[] = [];
  #lastId = 0;

  constructor(host: string, port: number, hostHeader: string) {
    this.#connection = new TcpConnection(host, port);
    // Answers that came before a reset are still to be read.
    this.#connection.socket.uploading = true;
    this.writer = new FrameWriter(this.#connection.socket);
    this.#connection.send(this, 'GET', true, `${REQUEST}${hostHeader}\r\n`);
  }

  /** Another may be asked for. One that never opened, as behind a service mesh, has not ended. */
  get hasEnded(): boolean {
    return this.#state === 'ended';
  }

  take(): Channel | undefined {
    // One that never opened goes stale, and is then asked for again.
    if (this.#state !== 'open') return undefined;
    this.stale = false;
    if (this.#connection.socket.writableLength > MAX_UNREAD_BYTES) return undefined;
    return takeUsable(this.#idle) ?? this.#openChannel();
  }

  give(channel: Channel): void {
    if (this.#isRetired) channel.destroy();
    else this.#idle.push(channel);
  }

  /** It closes once the calls that it carries are over. */
  retire(): void {
    this.#isRetired = true;
    for (const channel of this.#idle.splice(0)) channel.destroy();
    this.#closeIfDone();
  }

  writeSoon(write: () => void): void {
    if (this.#due.push(write) === 1) writeSoon(() => this.#flush());
  }

  forget(channel: number): void {
    this.#channels.delete(channel);
    this.#closeIfDone();
  }

  onHead({ status }: ResponseHead): void {
    if (status === 101) this.#state = 'open';
    else this.#close('the instance takes no trunk');
  }

  onBody(source: Buffer, start: number, end: number): void {
    if (!this.#reader.feed(source, start, end)) this.#close('the instance sent a frame of no known kind');
  }

  onEnd(): void {
    this.#close('the instance closed the connection');
  }

  onFailure(_failure: unknown, detail: string): void {
    this.#close(detail);
  }

  onData(id: number, bytes: Buffer): void {
    this.#channels.get(id)?.receive(bytes);
  }

  onControl(kind: Control, id: number): void {
    if (kind === FRAME.close) this.#channels.get(id)?.receiveEnd();
  }

  onSent(): void {}
  onContinue(): void {}
  onLull(): void {}

  #openChannel(): Channel | undefined {
    if (this.#channels.size >= MAX_CHANNELS || this.#lastId === LAST_CHANNEL_ID) return undefined;
    const channel = new Channel(++this.#lastId, this);
    this.#channels.set(this.#lastId, channel);
    return channel;
  }

  #flush(): void {
    const due = this.#due;
    this.#due = [];
    if (this.#state !== 'open') return;
    for (const write of due) write();
    this.writer.flush();
    if (this.#connection.socket.writableLength > HOPELESS_BYTES) this.#close('the instance has stopped reading');
  }

  #closeIfDone(): void {
    if (this.#isRetired && this.#channels.size === 0) this.#close('the router closed the connection');
  }

  #close(why: string): void {
    if (this.#state === 'ended' || this.#state === 'declined') return;
    this.#state = this.#state === 'open' ? 'ended' : 'declined';
    this.#connection.destroy();
    for (const channel of this.#channels.values()) channel.receiveEnd(why);
  }
}
