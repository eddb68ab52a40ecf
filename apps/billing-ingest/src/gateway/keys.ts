/** A key is 12 hex digits of time, so that inserts are appends, then a letter for its kind, and a digest. */
import { hash } from 'node:crypto';
import { timeInHex } from '@isomer/protocol/call-id';
import type { Entry } from './entry.ts';

const TIME_DIGITS = 12;
const BY_REQUEST_ID = 'r';
const BY_FIELDS = 'f';
/** Begins the id of a quarantined entry that is too broken to have a key. */
const KEYLESS = 'x';

/** Two loggers may stamp one request a moment apart. So its key has only the second, and has a twin on either side. */
export const TWIN_MS = 1000;

export const digestOf = (text: string) => hash('sha256', text).slice(0, 19);

/** Sorts before every key of that time. */
export const keyPrefix = (at: number) => timeInHex(Math.max(0, at));
export const timeOfKey = (key: string) => Number.parseInt(key.slice(0, TIME_DIGITS), 16);
export const digestInKey = (key: string) => key.slice(TIME_DIGITS + 1);
export const isKey = (id: string) => id[0] !== KEYLESS;

/** The other keys that the same request may have been stored under. */
export function twinsOf(key: string): string[] {
  if (key[TIME_DIGITS] !== BY_REQUEST_ID) return [];
  return [-TWIN_MS, TWIN_MS].map((shift) => keyPrefix(timeOfKey(key) + shift) + key.slice(TIME_DIGITS));
}

/** For one batch. A retry sends the batch whole, so the second of two identical entries is the second again. */
export class BatchKeys {
  readonly #occurrences = new Map<string, number>();
  readonly #areCallIdsUnique: boolean;

  constructor(areCallIdsUnique: boolean) {
    this.#areCallIdsUnique = areCallIdsUnique;
  }

  of(entry: Entry): string {
    const { id, startMs, endMs, upMs, status, bytesIn, bytesOut, callId, circumstances, path } = entry;
    if (id) return keyPrefix(endMs - (endMs % TWIN_MS)) + BY_REQUEST_ID + digestOf(id);
    // Without the whole latency, which two loggers may measure differently.
    const { first, second } = path.shortened ?? path.place ?? {};
    const time = keyPrefix(startMs);
    const fields = `${time} ${upMs} ${status} ${bytesIn} ${bytesOut} ${callId} ${first} ${second} ${circumstances}`;
    const digest = digestOf(fields);
    return time + BY_FIELDS + (callId && this.#areCallIdsUnique ? digest : this.#counted(digest));
  }

  ofText(text: string): string {
    return KEYLESS + this.#counted(digestOf(text));
  }

  #counted(digest: string): string {
    const before = this.#occurrences.get(digest) ?? 0;
    this.#occurrences.set(digest, before + 1);
    return before === 0 ? digest : digestOf(`${digest} ${before}`);
  }
}
