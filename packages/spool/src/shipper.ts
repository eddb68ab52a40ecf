import { backoffDelay } from '@isomer/retry-transport';
import { describeError } from '@isomer/service';
import type { Parcel } from './backlog.ts';
import { Courier, type CourierOptions } from './courier.ts';
import type { Frame } from './frames.ts';

const BACKOFF = { baseMs: 250, capMs: 5000 };
const LEAVING_BACKOFF = { baseMs: 100, capMs: 1000 };
const FILES_AT_ONCE = 32;
/** Batches go one by one, but a backlog longer than this keeps `LANES` requests under way. They start in order. */
const LONG_BACKLOG = 32;
const LANES = 4;
/** After this many answers of 500 the fault may lie in the batch, which then stops holding up the others. */
const MAX_FAULTS = 5;

interface Item {
  parcel: Parcel;
  frames: Frame[];
  frame: Frame;
  index: number;
}

/** Sends the backlog to billing for as long as the spool is open. */
export class Shipper extends Courier {
  /** In a row. */
  failures = 0;
  protected readonly done: Promise<void>;
  #isLeaving = false;

  constructor(options: CourierOptions) {
    super(options);
    this.done = this.#run();
  }

  /** Tries again at once, and more often from now on. */
  hurry(): void {
    this.#isLeaving = true;
    this.pause.ring();
  }

  async #run(): Promise<void> {
    const { backlog, log } = this.options;
    while (!this.isStopped) {
      const parcels = backlog.next(this.failures > 0 ? 1 : FILES_AT_ONCE);
      if (parcels.length === 0) {
        await backlog.changed.heard();
        continue;
      }
      const problem = await this.#ship(parcels).catch(describeError);
      if (problem === undefined || this.isStopped) continue;
      if (this.failures++ === 0) log.warn(`billing does not take usage, which waits in the spool: ${problem}`);
      const paused = this.pause.heard(backoffDelay(this.failures, this.#isLeaving ? LEAVING_BACKOFF : BACKOFF));
      backlog.changed.ring();
      await paused;
    }
  }

  /** Returns what went wrong, if anything did. */
  async #ship(parcels: Parcel[]): Promise<string | undefined> {
    const { backlog } = this.options;
    const items = await Promise.all(
      parcels.map(async (parcel) => {
        const frames = await backlog.read(parcel);
        const unsent = frames.flatMap((frame, index) =>
          parcel.settled?.has(index) ? [] : [{ parcel, frames, frame, index }],
        );
        if (unsent.length === 0) await backlog.remove(parcel);
        return unsent;
      }),
    );
    const queue = items.flat().values();
    let problem: string | undefined;
    const lane = async () => {
      for (const item of queue) {
        const failure = backlog.has(item.parcel) ? await this.#send(item) : undefined;
        problem ??= failure;
        if (problem !== undefined) return;
      }
    };
    await Promise.all(Array.from({ length: backlog.batches > LONG_BACKLOG ? LANES : 1 }, lane));
    return problem;
  }

  async #send({ parcel, frames, frame, index }: Item): Promise<string | undefined> {
    const { backlog, receiver, counts, log } = this.options;
    const { status, text } = await receiver.send(frame.batch);
    if (status === 204) counts.shipped.billing++;
    else if (status === 400) await backlog.refuse(frame, text);
    else {
      if (status === 500) parcel.faults = (parcel.faults ?? 0) + 1;
      if (status === 500 && (parcel.faults ?? 0) >= MAX_FAULTS) backlog.postpone(parcel);
      return text;
    }
    if (this.failures > 0) log.info({ batches: backlog.batches }, 'billing takes usage again');
    this.failures = 0;
    parcel.settled ??= new Set();
    if (parcel.settled.add(index).size === frames.length) await backlog.remove(parcel);
    return undefined;
  }
}
