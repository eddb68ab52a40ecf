export interface Limits {
  /** Files, folders and links. */
  maxEntries: number;
  /** The size of all files, unpacked. */
  maxBytes: number;
}

export const DEFAULT_LIMITS: Limits = { maxEntries: 200_000, maxBytes: 2 * 1024 ** 3 };

/** Of an entry's name, and of a link's target. */
export const MAX_PATH_BYTES = 1024;

/** Times `maxEntries`: the most path parts followed in checking all links. One of pnpm's has about seven. */
export const LINK_STEPS_PER_ENTRY = 5;
