const MIB = 1024 * 1024;

/** Every bound of the server. The README explains what happens past each. */
export const DEFAULT_LIMITS = {
  /** Of a request, and of an object once patched. */
  bodyBytes: 3 * MIB,
  pageItems: 1000,
  pageBytes: 8 * MIB,
  /** The history is kept per kind, so a busy kind does not expire the watches of a quiet one. */
  historyChanges: 5000,
  historyBytes: 16 * MIB,
  watches: 1000,
  watchMs: 60 * 60_000,
  bookmarkMs: 60_000,
  /** How long a client may leave a response unread. */
  stalledMs: 30_000,
  events: 10_000,
  eventMs: 60 * 60_000,
};

export type Limits = typeof DEFAULT_LIMITS;
