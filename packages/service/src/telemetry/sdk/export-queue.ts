import type { Clock } from '../../clock.ts';
import type { Batching } from '../settings.ts';
import type { Exporter } from './exporter.ts';

/** Holds items for an exporter, and sends one batch at a time. It has a timer only while it holds something. */
export class ExportQueue<Item> {
  /** Items that never arrived: there was no room for them, or their batch failed. */
  drops = 0;
  readonly #exporter: Pick<Exporter<Item[]>, 'send'>;
  readonly #batching: Batching;
  readonly #clock: Clock;
  readonly #items: Item[] = [];
  #timer: { inMs: number; cancel(): void } | undefined;
  #sending: Promise<void> | undefined;
  #isStopping = false;

  constructor(exporter: Pick<Exporter<Item[]>, 'send'>, batching: Batching, clock: Clock) {
    this.#exporter = exporter;
    this.#batching = batching;
    this.#clock = clock;
  }

  /** It neither waits nor encodes, so it may be called on a call's path. */
  add(item: Item): void {
    if (this.#isStopping || this.#items.length >= this.#batching.maxQueued) return void this.drops++;
    this.#items.push(item);
    this.#schedule();
  }

  /** Sends all that it holds, and takes no more. Closing the exporter cuts that short. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    await this.#sending;
    while (this.#items.length > 0) await this.#sendBatch();
  }

  #schedule(): void {
    if (this.#sending || this.#isStopping || this.#items.length === 0) return;
    const inMs = this.#items.length >= this.#batching.maxBatch ? 0 : this.#batching.delayMs;
    if (this.#timer?.inMs === inMs) return;
    this.#timer?.cancel();
    const cancel = this.#clock.after(inMs, () => {
      this.#sending = this.#sendBatch().then(() => {
        this.#sending = undefined;
        this.#schedule();
      });
    });
    this.#timer = { inMs, cancel };
  }

  async #sendBatch(): Promise<void> {
    this.#timer?.cancel();
    this.#timer = undefined;
    const batch = this.#items.splice(0, this.#batching.maxBatch);
    const lost = await this.#exporter.send(batch, batch.length);
    this.drops += lost;
  }
}
