import { FRAME, type FrameWriter, WINDOW_BYTES } from '@isomer/protocol/trunk';
import { Connection } from './connection.ts';

export interface Carrier {
  /** Frames must be written inside `writeSoon`. */
  readonly writer: FrameWriter;
  writeSoon(write: () => void): void;
  give(channel: Channel): void;
  forget(channel: number): void;
}

/** A connection inside a trunk. The trunk is never paused, so a slow caller holds up only its own channel, by credit. */
export class Channel extends Connection {
  readonly #id: number;
  readonly #carrier: Carrier;
  /** Passed on since the last credit. */
  #uncredited = 0;
  #isPaused = false;
  /** What has come during a pause, and how the channel has ended after it. */
  #held: { bytes: Buffer; length: number; end?: () => void } | undefined;
  #isOpen = true;
  #hasEnded = false;

  constructor(id: number, carrier: Carrier) {
    super();
    this.#id = id;
    this.#carrier = carrier;
    carrier.writeSoon(() => carrier.writer.control(FRAME.open, id));
    this.onConnected();
  }

  get usable(): boolean {
    return this.#isOpen && !this.#hasEnded;
  }

  /** Its trunk has been answered. */
  override get isNew(): boolean {
    return false;
  }

  giveBack(): void {
    this.#carrier.give(this);
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    // The parser may be in the middle of a read.
    if (this.#held) setImmediate(() => this.#passHeld());
  }

  receive(bytes: Buffer): void {
    if (!this.#isPaused && !this.#held) return this.#pass(bytes);
    this.#held ??= { bytes: Buffer.allocUnsafeSlow(WINDOW_BYTES), length: 0 };
    const held = this.#held;
    if (held.length + bytes.length > WINDOW_BYTES) return this.fail('malformed', 'it sent more than it had credit for');
    held.length += bytes.copy(held.bytes, held.length);
  }

  /** With `breakage`, it is the trunk that has ended. */
  receiveEnd(breakage?: string): void {
    const end = () => {
      if (breakage) this.fail('broken', breakage);
      else this.onClosedByInstance();
      this.close();
    };
    this.#hasEnded = true;
    if (this.#held) this.#held.end ??= end;
    else end();
  }

  protected writeSoon(write: () => void): void {
    this.#carrier.writeSoon(write);
  }

  protected write(head: string, body: Buffer | undefined): void {
    this.#carrier.writer.text(this.#id, head, 'latin1');
    if (body) this.#carrier.writer.bytes(this.#id, body);
  }

  protected close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#held = undefined;
    this.#carrier.forget(this.#id);
    this.writeSoon(() => this.#carrier.writer.control(FRAME.close, this.#id));
  }

  #pass(bytes: Buffer): void {
    this.#uncredited += bytes.length;
    if (this.#uncredited >= WINDOW_BYTES / 2) this.#giveCredit(this.#uncredited);
    this.onRead(bytes, bytes.length);
  }

  #giveCredit(amount: number): void {
    this.#uncredited = 0;
    this.writeSoon(() => this.#carrier.writer.control(FRAME.credit, this.#id, amount));
  }

  #passHeld(): void {
    const held = this.#held;
    if (!held || this.#isPaused) return;
    this.#held = undefined;
    this.#pass(held.bytes.subarray(0, held.length));
    held.end?.();
  }
}
