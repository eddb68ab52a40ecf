export interface NewEvent {
  type: string;
  payload: Uint8Array;
  /** Short text that travels with the payload, such as a trace's context. It does not count in a stream's bytes. */
  metadata?: string | undefined;
}

export interface LoggedEvent extends NewEvent {
  /** From 1, without holes. */
  seq: number;
  at: number;
}

export interface StreamInfo {
  stream: string;
  /** The last sequence given out; 0 for an unknown stream. Trimming never moves it. */
  head: number;
  /** Every event up to this one has been trimmed, so `head - trimmed` remain. */
  trimmed: number;
  /** Of the payloads that remain. */
  bytes: number;
}

export interface AppendOptions {
  /** Append only if this is the head. */
  expectedHead?: number | undefined;
  /** Refuse if the stream would then hold more than this. */
  maxEvents?: number | undefined;
  maxBytes?: number | undefined;
}

/** `head` is as the operation left it. A conflict outranks a full stream. */
export interface AppendResult {
  status: 'appended' | 'conflict' | 'full';
  head: number;
}

export interface EventPage {
  /** Default 0. */
  after?: number | undefined;
  /** Default, and the most: 1,000. */
  limit?: number | undefined;
  /** The page ends with the event that brings its payloads to this size. Default: 16 MiB. */
  maxBytes?: number | undefined;
}

export interface EventLog {
  /** All of the events, of which there is at least one, or none. */
  append(stream: string, events: readonly NewEvent[], options?: AppendOptions): Promise<AppendResult>;
  read(stream: string, page?: EventPage): Promise<LoggedEvent[]>;
  info(stream: string): Promise<StreamInfo>;
  /**
   * Removes events from the start: those up to `through`, and with `before` only as far as the first that was appended
   * at or after that time.
   */
  trim(stream: string, bounds: { through: number; before?: number | undefined }): Promise<void>;
  /** In the order of their names' bytes. */
  streams(page?: { prefix?: string | undefined; after?: string | undefined; limit?: number }): Promise<StreamInfo[]>;
  /** For each of up to a page of prefixes, the `bytes` of all the streams that start with it. */
  bytesUnder(prefixes: readonly string[]): Promise<number[]>;
  /** Removes the events and the head, so that the stream would start again at 1. With `ifHead`, only if that is the head. */
  remove(stream: string, options?: { ifHead?: number | undefined }): Promise<void>;
  /** Hears of appends soon after, from any process where the driver can. It is only a hint: poll as well. */
  watch(listener: (stream: string) => void): () => void;
}
