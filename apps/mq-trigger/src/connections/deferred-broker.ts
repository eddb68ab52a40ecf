import { type Clock, describeError, PlatformError } from '@isomer/service';
import type { Broker, Obstacle, OutgoingMessage, Signals, Subscriber } from '../brokers/broker.ts';
import type { Binding } from '../triggers/binding.ts';

/** How long a failure to open stands before the next try. */
const REOPEN_MS = 10_000;

export interface Opener {
  open(): Promise<Broker | Obstacle>;
  /** Called once, with the broker if one was opened. */
  close(broker: Broker | undefined): void | Promise<void>;
}

/** A broker that is opened on first use, since that takes a driver, a Secret and a place among a tenant's connections. */
export class DeferredBroker implements Broker {
  readonly type: string;
  readonly #opener: Opener;
  readonly #clock: Clock;
  readonly #closing = new AbortController();
  readonly closing = this.#closing.signal;
  #opening: Promise<Broker | Obstacle> | undefined;
  #retryAt = Number.POSITIVE_INFINITY;
  #broker: Broker | undefined;

  constructor(type: string, opener: Opener, clock: Clock) {
    this.type = type;
    this.#opener = opener;
    this.#clock = clock;
  }

  /** 0 until it is open. */
  get maxMessageBytes(): number {
    return this.#broker?.maxMessageBytes ?? 0;
  }

  async open(): Promise<Broker | Obstacle> {
    if (this.closing.aborted) return { reason: 'Closed', message: 'The connection to the broker was closed.' };
    if (!this.#opening || this.#clock.now() >= this.#retryAt) this.#opening = this.#tryToOpen();
    return this.#opening;
  }

  async subscribe(binding: Binding, subscriber: Subscriber, signals: Signals): Promise<void> {
    while (!signals.stopping.aborted) {
      const opened = await this.open();
      if (signals.stopping.aborted) return;
      if (!('reason' in opened)) return opened.subscribe(binding, subscriber, signals);
      subscriber.report({ isReading: false, obstacle: opened });
      await this.#clock.sleep(REOPEN_MS, signals.stopping).catch(() => {});
    }
  }

  async publish(namespace: string, topic: string, message: OutgoingMessage): Promise<'published' | Obstacle> {
    const opened = await this.open();
    return 'reason' in opened ? opened : opened.publish(namespace, topic, message);
  }

  /** Where a connector has read, this is the first use. */
  async forget(binding: Binding): Promise<void> {
    const opened = await this.open();
    if ('reason' in opened) throw new PlatformError(opened.reason, opened.message);
    await opened.forget(binding);
  }

  async close(): Promise<void> {
    if (this.closing.aborted) return;
    this.#closing.abort();
    await this.#opening;
    await this.#opener.close(this.#broker);
  }

  async #tryToOpen(): Promise<Broker | Obstacle> {
    this.#retryAt = Number.POSITIVE_INFINITY;
    const opened = await this.#opener.open().catch((error) => ({
      reason: 'SetupFailed',
      message: `The connection to the broker cannot be set up: ${describeError(error)}`,
    }));
    if ('reason' in opened) this.#retryAt = this.#clock.now() + REOPEN_MS / 2;
    else this.#broker = opened;
    return opened;
  }
}
