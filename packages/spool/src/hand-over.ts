import { backoffDelay } from '@isomer/retry-transport';
import { describeError } from '@isomer/service';
import type { Parcel } from './backlog.ts';
import { Courier, type CourierOptions } from './courier.ts';

/** Short, because the next connection may well reach a router that is not leaving. */
const BACKOFF = { baseMs: 10, capMs: 500 };
/** They travel as one request and become one file, so an hour's backlog costs some thirty flushes and not 3,600. */
const FILES_AT_ONCE = 128;
/** So that reading, sending and the other routers' writing overlap. */
const LANES = 3;
/** A batch that has waited this long is not left to billing, which may be slow or have a long way to catch up. */
const PATIENCE_MS = 2000;

/** Gives a leaving spool's backlog to another router. The shipper goes on meanwhile, since a repeat does no harm. */
export class HandOver extends Courier {
  readonly #isBillingFailing: () => boolean;
  readonly #underWay = new Set<Parcel>();
  protected readonly done: Promise<unknown>;

  constructor(options: CourierOptions, isBillingFailing: () => boolean) {
    super(options);
    this.#isBillingFailing = isBillingFailing;
    this.done = Promise.all(Array.from({ length: LANES }, () => this.#run()));
  }

  async #run(): Promise<void> {
    const { backlog, clock, log } = this.options;
    for (let failures = 0; !this.isStopped; ) {
      const parcels = backlog.next(FILES_AT_ONCE, this.#underWay);
      const [first] = parcels;
      const dueInMs = first && (this.#isBillingFailing() ? 0 : first.sealedAt + PATIENCE_MS - clock.now());
      if (dueInMs === undefined || dueInMs > 0) {
        await backlog.changed.heard(dueInMs);
        continue;
      }
      for (const parcel of parcels) this.#underWay.add(parcel);
      const problem = await this.#give(parcels).catch(describeError);
      if (problem === undefined) failures = 0;
      else if (!this.isStopped) {
        if (failures++ === 0) log.info(`a router did not take this spool's usage, so another is tried: ${problem}`);
        await this.pause.heard(backoffDelay(failures, BACKOFF));
      }
      for (const parcel of parcels) this.#underWay.delete(parcel);
    }
  }

  /** Returns what went wrong, if anything did. */
  async #give(parcels: Parcel[]): Promise<string | undefined> {
    const { backlog, receiver, counts } = this.options;
    const unsent = async (parcel: Parcel) =>
      (await backlog.read(parcel)).filter((_, index) => !parcel.settled?.has(index));
    const frames = (await Promise.all(parcels.map(unsent))).flat();
    if (frames.length > 0) {
      const { status, text } = await receiver.send(Buffer.concat(frames.map(({ bytes }) => bytes)));
      if (status !== 204) return text;
      counts.shipped.router += frames.length;
    }
    await Promise.all(parcels.map((parcel) => backlog.remove(parcel)));
    return undefined;
  }
}
