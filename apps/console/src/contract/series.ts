import type { CallMeasures } from '@isomer/protocol/billing-api';

export type SeriesRange = '15m' | '1h' | '6h' | '24h' | '7d';

export type Measures = CallMeasures;

/** `GET NS/series?range&function`, from the history of calls. Without `function` it is the whole namespace's. */
export interface Series {
  stepMs: number;
  /** Every step of the range, oldest first: 60 to 96 of them. The last is still filling. */
  points: (Measures & { atMs: number })[];
  total: Measures;
  /** Set if the range has more calls than one request may read. Points before this time are not known, though they read 0. */
  completeSinceMs?: number | undefined;
}
