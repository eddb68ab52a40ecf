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
/** An answer waits for others for this long at most, and for the call that is running then. */
const GATHER_MS = 0.5;
/** A router sends a channel one request at a time, of far less. */
const MAX_UNREAD_BYTES = 1024 * 1024;

/** A router's trunk: gives its channels to the HTTP server, and sends their answers in batches. */
export class Trunk implements Carrier, FrameEvents {
  static readonly #all = new Set<Trunk>();

  readonly socket: Socket;
  readonly #serve: (channel: Channel) => void;
  readonly #writer: FrameWriter;
  readonly #channels = new Map<number, Channel>();
  #gatheringSince: number | undefined;

  static {
    // A function may answer and then end the process.
    process.on('exit', () => {
      for (const trunk of Trunk.#all) trunk.#flush();
    });
  }

  /** Resolves when the system has every answer that was written. */
  static async drainAll(): Promise<void> {
    const drain = (trunk: Trunk) => {
      trunk.#flush();
      return new Promise((resolve) => trunk.socket.write('', resolve));
    };
    await Promise.all([...Trunk.#all].map(drain));
  }

  constructor(socket: Socket, alreadyRead: Buffer, serve: (channel: Channel) => void) {
    this.socket = socket;
    this.#serve = serve;
    this.#writer = new FrameWriter(socket);
    const reader = new FrameReader(this);
    const close = () => socket.destroy();
    const read = (bytes: Buffer) => reader.feed(bytes, 0, bytes.length) || close();
    Trunk.#all.add(this);
    socket.on('data', read).on('end', close).on('error', close);
    socket.once('close', () => {
      Trunk.#all.delete(this);
      for (const id of this.#channels.keys()) this.onControl(FRAME.close, id, 0);
    });
    socket.write(ACCEPTANCE);
    read(alreadyRead);
  }

  writer(): FrameWriter {
    if (this.#gatheringSince === undefined) {
      this.#gatheringSince = performance.now();
      setImmediate(() => this.#flush());
    }
    return this.#writer;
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
    if (channel) setImmediate(() => channel.destroy());
  }

  #deliver(channel: Channel, bytes: Buffer): void {
    if (this.#gatheringSince !== undefined && performance.now() - this.#gatheringSince >= GATHER_MS) this.#flush();
    if (channel.readableLength > MAX_UNREAD_BYTES) channel.destroy();
    if (!channel.destroyed) channel.receive(bytes);
  }

  #flush(): void {
    this.#gatheringSince = undefined;
    this.#writer.flush();
  }
}
