export interface Failure {
  /**
   * Among others: `SIGNED_OUT` (401), `FORBIDDEN` (403), `NOT_FOUND` (404), `TURNED_OFF` (501: the platform lacks this
   * part, and the hint says how to turn it on), `BUSY` (429), `UNAVAILABLE` (503).
   */
  code: string;
  message: string;
  /** What to do. Commands in it stand between backticks. */
  hint?: string | undefined;
}

/** A piece of a page that can fail by itself, while the rest is shown. */
export type Part<T> = { value: T; failure?: undefined } | { value?: undefined; failure: Failure };

/** Bytes that a user or a function made. */
export interface Content {
  /** Absent unless they are UTF-8 text. */
  text?: string | undefined;
  /** Only if they are not text. */
  base64?: string | undefined;
  /** Of the whole, if that is known; otherwise of what was read. */
  size: number;
  /** Only the beginning is here. */
  isTruncated: boolean;
}

export interface Condition {
  type: string;
  status: string;
  reason: string;
  message: string;
  since?: string | undefined;
}
