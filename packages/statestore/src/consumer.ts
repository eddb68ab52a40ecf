import type { Lane, Leased, Queues, Settlement } from './queues.ts';
import type { Clock } from './store.ts';

export interface ConsumerOptions {
  queues: Queues;
  queue: string;
  /**
   * Does the work, for as long as it takes: the lease is renewed meanwhile. `signal` aborts if the lease is lost or the
   * consumer is stopped. If it rejects, the attempt counts as cut short, and the message is delivered again.
   */
  handle(message: Leased & { body: Uint8Array }, signal: AbortSignal): Promise<Settlement>;
  /** The most messages in hand. A namespace gets at most half of what others leave free, and a lane half of that. */
  concurrency?: number | undefined;
  /** The most messages of one lane in hand. Asked before each lease. */
  capacityOf?: ((lane: Lane) => number) | undefined;
  /** Default 20 s, which is how long a crash can hold a message up. */
  leaseMs?: number | undefined;
  /** Default 1 s. */
  pollMs?: number | undefined;
  clock?: Clock | undefined;
  onError?: ((error: unknown) => void) | undefined;
}

export interface Consumer {
  /** Takes no more, and after `graceMs` aborts what is still running and hands it back. */
  stop(graceMs?: number): Promise<void>;
}

export declare function consume(options: ConsumerOptions): Consumer;
