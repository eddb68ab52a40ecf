import type { Clock } from '@isomer/service';
import type { KeyValues } from '@isomer/statestore';

/** A key for each namespace whose calls were kept waiting. It is the platform's own note, so no namespace holds it. */
const NOTES = { namespace: '', owner: 'router', keyspace: 'pauses' };
/** A note says that the pause lasts this much longer, so that it need not be written more often. */
const NOTE_MS = 30_000;
const KEEP_MS = 365 * 24 * 3_600_000;
const MAX_REMEMBERED = 10_000;

/** When each namespace's stored calls were last kept waiting by a pause. It outlasts the routers that saw it. */
export class Pauses {
  readonly #kv: KeyValues;
  readonly #clock: Clock;
  readonly #noted = new Map<string, number>();

  constructor(kv: KeyValues, clock: Clock) {
    this.#kv = kv;
    this.#clock = clock;
  }

  note(namespace: string): void {
    const now = this.#clock.now();
    if (now < (this.#noted.get(namespace) ?? 0)) return;
    if (this.#noted.size >= MAX_REMEMBERED) this.#noted.clear();
    this.#noted.set(namespace, now + NOTE_MS);
    // The consumer reports a store that is away, and the next note makes up for this one.
    this.#kv.set(NOTES, namespace, Buffer.from(String(now + NOTE_MS)), { ttlMs: KEEP_MS }).catch(() => {});
  }

  /** 0 if there was none. */
  async endOfLast(namespace: string): Promise<number> {
    const note = await this.#kv.get(NOTES, namespace);
    const stored = note ? Number(Buffer.from(note.value).toString()) : 0;
    return Math.min(this.#clock.now(), Math.max(stored, this.#noted.get(namespace) ?? 0));
  }
}
