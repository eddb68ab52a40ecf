import type { Clock, Logger } from '@isomer/service';
import type { Backlog } from './backlog.ts';
import { Bell } from './bell.ts';
import type { Counts } from './metrics.ts';
import type { Receiver } from './receiver.ts';

export interface CourierOptions {
  backlog: Backlog;
  receiver: Receiver;
  counts: Counts;
  clock: Clock;
  log: Logger;
}

/** Takes the backlog to a receiver until it is stopped. */
export abstract class Courier {
  protected readonly options: CourierOptions;
  protected readonly pause: Bell;
  protected isStopped = false;
  protected abstract readonly done: Promise<unknown>;

  constructor(options: CourierOptions) {
    this.options = options;
    this.pause = new Bell(options.clock);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.options.receiver.close();
    this.options.backlog.changed.ring();
    this.pause.ring();
    await this.done;
  }
}
