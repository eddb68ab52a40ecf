import type { EventLog, StreamInfo } from '@isomer/statestore';

/** A restore brings back the logs before their runs. */
const GRACE_MS = 3_600_000;

/** One namespace's logs that belong to no run, because a run's finalizer or first uid was changed by hand. */
export class Orphans {
  #known = new Map<string, { bytes: number; since: number }>();

  get bytes(): number {
    return this.#known.values().reduce((sum, { bytes }) => sum + bytes, 0);
  }

  set(streams: Iterable<StreamInfo>, now: number): void {
    const before = this.#known;
    this.#known = new Map();
    for (const { stream, bytes } of streams)
      this.#known.set(stream, { bytes, since: before.get(stream)?.since ?? now });
  }

  /** Removes those that no run has come for in time. */
  async remove(events: EventLog, now: number): Promise<void> {
    for (const [stream, { since }] of this.#known) {
      if (now - since < GRACE_MS) continue;
      await events.remove(stream);
      this.#known.delete(stream);
    }
  }
}
