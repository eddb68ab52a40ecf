import type { Clock } from '@isomer/service';

const SLOW_MS = 20;
/** Work can seem long because the process was paused. */
const MAX_REST_MS = 5000;

/** After work that kept the process busy, its namespace rests for as long, and everything else gets a turn. */
export class Pacer {
  readonly #clock: Clock;
  readonly #rests = new Map<string, Promise<unknown>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Only what `work` does before it first waits is counted. */
  async run<T>(namespace: string, work: () => T): Promise<Awaited<T>> {
    while (this.#rests.has(namespace)) await this.#rests.get(namespace);
    const began = this.#clock.now();
    const result = work();
    const took = this.#clock.now() - began;
    if (took >= SLOW_MS) {
      const rest = this.#clock.sleep(Math.min(took, MAX_REST_MS)).then(() => this.#rests.delete(namespace));
      this.#rests.set(namespace, rest);
    }
    return await result;
  }
}
