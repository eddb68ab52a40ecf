/** A queue is made of lanes, so that one's backlog never stands in another's way. */
export interface Lane {
  queue: string;
  namespace: string;
  lane: string;
}

export interface NewMessage extends Lane {
  body: Uint8Array;
  delayMs?: number | undefined;
  /** While a message of this lane that is queued or leased has this key, no other with it is stored. */
  dedupKey?: string | undefined;
}

export interface Enqueued {
  /** `<queue>/<32 hex digits>`, ordered by time. For a duplicate, that of the message which has the key. */
  id: string;
  duplicate: boolean;
}

export interface MessageSummary extends Lane {
  id: string;
  /** A message whose lease has run out is `queued`. */
  state: 'queued' | 'leased' | 'done' | 'dead';
  /** Leases so far, but for those that were released. */
  attempts: number;
  /** Those of the attempts that ended in `retry` or `kill`. Any others but the latest were cut short. */
  failures: number;
  /** Of the enqueue, or the last redrive. */
  enqueuedAt: number;
  /** Set once it is done or dead. */
  settledAt: number | undefined;
  /** Set while it is dead. */
  reason: string | undefined;
}

export interface Message extends MessageSummary {
  /** Empty once it is done. */
  body: Uint8Array;
  /** What the last `ack`, `retry` or `kill` gave. */
  result: Uint8Array | undefined;
}

/** Each lease has a higher epoch than the last, and only the latest can be renewed or settled. */
export interface Receipt {
  id: string;
  epoch: number;
}

export interface Leased extends Receipt, Lane, Pick<MessageSummary, 'attempts' | 'failures' | 'enqueuedAt'> {
  /** Undefined if `size` is above the lease's `inlineBytes`: `get` has it. */
  body: Uint8Array | undefined;
  size: number;
}

export interface LeaseOptions {
  max: number;
  forMs: number;
  /** Takes no more once the bodies taken have this many bytes. By default there is no such bound. */
  maxBytes?: number | undefined;
  /** Default 64 KiB. */
  inlineBytes?: number | undefined;
  /** Leave messages whose lease ran out, as after an outage that kept their holders from renewing. */
  skipLapsed?: boolean | undefined;
  /** Take only messages whose lease ran out, however long a backlog has been due before them. */
  onlyLapsed?: boolean | undefined;
}

interface Ending {
  result?: Uint8Array | undefined;
  /** Enqueued in the same step, and only if it is accepted. */
  followUps?: readonly NewMessage[] | undefined;
}

export type Settlement =
  /** It is done. `get` shows it, without its body, for `keepMs`: by default not at all. */
  | ({ action: 'ack'; keepMs?: number | undefined } & Ending)
  /** It is a dead letter, for `keepMs`: by default until it is redriven or purged. */
  | ({ action: 'kill'; reason: string; keepMs?: number | undefined } & Ending)
  /** The attempt failed, and there is to be another. */
  | { action: 'retry'; delayMs: number; result?: Uint8Array | undefined }
  /**
   * The work was not started, so the lease does not count as an attempt. With `toFront` it is due at once, whatever
   * `delayMs` is, and before its lane's backlog.
   */
  | { action: 'release'; delayMs: number; toFront?: boolean | undefined };

export interface Selection {
  queue: string;
  namespace?: string | undefined;
  /** Needs `namespace`. */
  lane?: string | undefined;
}

export interface Usage {
  messages: number;
  /** Of their bodies and results. */
  bytes: number;
}

export interface QueueStats {
  /** Queued or leased. */
  live: Usage;
  dead: Usage;
  /** Done, and kept for their results. */
  done: Usage;
}

export interface Queues {
  enqueue(message: NewMessage): Promise<Enqueued>;
  /** Each lane that has queued or leased messages, with the time from which the first of them can be leased. */
  lanes(queue: string): Promise<(Lane & { dueAt: number })[]>;
  /**
   * Takes the messages that have been due the longest. One whose lease ran out is due from then. It may pass over a
   * message that a rival is just trying to take.
   */
  lease(lane: Lane, options: LeaseOptions): Promise<Leased[]>;
  /** The lease then ends `forMs` from now. Like `settle`, it works on a lease that ran out if nobody has taken over. */
  renew(receipt: Receipt, forMs: number): Promise<'accepted' | 'stale'>;
  settle(receipt: Receipt, settlement: Settlement): Promise<'accepted' | 'stale'>;
  get(id: string): Promise<Message | undefined>;
  /** In the order of their ids. `limit` is by default, and at most, 1,000. */
  deadLetters(selection: Selection, page?: { after?: string | undefined; limit?: number }): Promise<MessageSummary[]>;
  /** Queues those of `ids` that are dead letters of the selection, as if new but for the id. Resolves to how many. */
  redrive(selection: Selection, ids: readonly string[]): Promise<number>;
  /** Removes the selection's dead letters, though not in one step. Resolves to how many. */
  purge(selection: Selection): Promise<number>;
  /** Removes up to `count` done messages of a namespace before their time, the oldest first. */
  dropResults(selection: Selection & { namespace: string }, count: number): Promise<void>;
  /** Reads every message of the selection, so it is not for each call. */
  stats(selection: Selection): Promise<QueueStats>;
  /** Whether a queued or leased message was enqueued at least this long ago. It may read all of the selection's. */
  hasLive(selection: Selection, minAgeMs: number): Promise<boolean>;
  /** Hears of lanes that got a message soon after, from any process where the driver can. Only a hint: poll as well. */
  watch(listener: (lane: Lane) => void): () => void;
}
