/** A call counts against `callsPerMinute` until this long after the end of the second in which it was noted. */
export const WINDOW_MS = 60_000;
/** What a router holds goes to the others if it is silent for this long. */
export const LEASE_MS = 8000;

export interface Limits {
  callsPerMinute?: number | undefined;
  concurrentCalls?: number | undefined;
}

export type Limit = keyof Limits;

/** A router's position in tokens (one starts a call) or in slots (a call holds one). All are totals, not changes. */
export interface Position {
  /** 0 if there is none. */
  limit: number;
  /** The most that it may use before the answer comes. */
  keep: number;
  need: number;
  /** With some to spare, which it gets unless another router is short. */
  want: number;
}

export const NO_POSITION: Position = { limit: 0, keep: 0, need: 0, want: 0 };

export interface Ask {
  /** Rises with each, so that one which arrives twice or late changes nothing. */
  serial: number;
  /** Tokens used since the last. */
  spent: number;
  tokens: Position;
  slots: Position;
}

export interface Grant {
  /** In place of what it had, so they may be fewer. */
  tokens: number;
  slots: number;
  /** This router is short of something, or holds what another is short of. */
  isContended: boolean;
  /** If the minute's tokens are all spent, the time until there is one. */
  spentForMs: number;
}

/** Where the routers divide each quota among themselves. */
export interface Ledger {
  readonly isUp: boolean;
  /** How long an exchange may take, and how long a call waits for another router to hand something back. */
  readonly patienceMs: number;
  /** If it fails, the ledger is down by then. */
  exchange(account: string, ask: Ask): Promise<Grant | undefined>;
  /** `listener` hears when another router is short or has handed something back, and when `isUp` changes. */
  follow(account: string, listener: () => void): () => void;
}
