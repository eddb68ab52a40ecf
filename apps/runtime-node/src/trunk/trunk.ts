import type { Socket } from 'node:net';
import {
  type Control,
  FRAME,
  type FrameEvents,
  FrameReader,
  FrameWriter,
  MAX_CHANNELS,
  TRUNK_PROTOCOL,
} from '@isomer/protocol/trunk';
import { type Carrier, Channel } from './channel.ts';

const ACCEPTANCE = `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${TRUNK_PROTOCOL}\r\n\r\n`;
/** For this long after a read or a write, an answer waits for the others of its turn of the event loop. */
const GATHER_MS = 0.5;
/** For a router to read the last answers and close its end. */
const FAREWELL_MS = 5000;
/** A router sends a channel one request at a time, of far less. */
const MAX_UNREAD_BYTES = 1024 * 1024;

/** A router's trunk: gives its channels to the HTTP server, and sends their answers in batches. */
export class Trunk implements Carrier, FrameEvents {
  static readonly #all = new Set<Trunk>();

  readonly socket: Socket;
  readonly writer: FrameWriter;
  readonly #serve: (channel: Channel) => void;
  readonly #channels = new Map<number, Channel>();
  #gatherUntil = 0;
  #isFlushDue = false;

  static {
    // A function may answer and then end the process.
    process.on('exit', () => {
      for (const trunk of Trunk.#all) trunk.#flush();
    });
  }

  /** Waits for the routers too: a frame that reached an ended process would reset its trunk, with the unread answers. */
  static async endAll(): Promise<void> {
    const end = (trunk: Trunk) =>
      new Promise((resolve) => {
        trunk.#flush();
        trunk.socket.once('close', resolve).end();
        setTimeout(resolve, FAREWELL_MS).unref();
      });
    await Promise.all([...Trunk.#all].map(end));
  }

  constructor(socket: Socket, alreadyRead: Buffer, serve: (channel: Channel) => void) {
    this.socket = socket;
    this.#serve = serve;
    this.writer = new FrameWriter(socket);
    const reader = new FrameReader(this);
    const close = () => socket.destroy();
    const read = (bytes: Buffer) => {
      this.#gatherUntil = performance.now() + GATHER_MS;
      if (!reader.feed(bytes, 0, bytes.length)) close();
    };
    Trunk.#all.add(this);
    socket.on('data', read).on('end', close).on('error', close);
    socket.once('close', () => {
      Trunk.#all.delete(this);
      for (const id of this.#channels.keys()) this.onControl(FRAME.close, id, 0);
    });
    socket.write(ACCEPTANCE);
    read(alreadyRead);
  }

  sendSoon(): void {
    if (performance.now() >= this.#gatherUntil) return this.#flush();
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    setImmediate(() => {
      this.#isFlushDue = false;
      this.#flush();
    });
  }

  forget(channel: number): void {
    this.#channels.delete(channel);
  }

  /** Each in a turn of its own, as from a connection of its own: one call's promises settle before the next begins. */
  onData(id: number, bytes: Buffer): void {
    const channel = this.#channels.get(id);
    if (channel) setImmediate(() => this.#deliver(channel, bytes));
  }

  onControl(kind: Control, id: number, amount: number): void {
    const channel = this.#channels.get(id);
    if (kind === FRAME.credit) channel?.addCredit(amount);
    else if (kind === FRAME.close) this.#close(id, channel);
    else if (channel || this.#channels.size >= MAX_CHANNELS) this.socket.destroy();
    else this.#open(id);
  }

  #open(id: number): void {
    const channel = new Channel(id, this);
    this.#channels.set(id, channel);
    this.#serve(channel);
  }

  #close(id: number, channel: Channel | undefined): void {
    this.forget(id);
    if (channel) setImmediate(() => channel.receiveEnd());
  }

  #deliver(channel: Channel, bytes: Buffer): void {
    if (performance.now() >= this.#gatherUntil) this.#flush();
    if (channel.readableLength > MAX_UNREAD_BYTES) channel.destroy();
    if (!channel.destroyed) channel.receive(bytes);
  }

  #flush(): void {
    if (this.socket.writable) this.writer.flush();
    this.#gatherUntil = performance.now() + GATHER_MS;
  }
}
