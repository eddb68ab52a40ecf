import type { Content } from './common.ts';

/** Asynchronous calls (the default), time triggers, watch triggers, and the messages that queue triggers failed on. */
export type DeadLetterQueue = 'asyncinv' | 'timer' | 'watch' | 'mq-egress-statestore';

export interface DeadLetterRow {
  /** It holds a slash. */
  id: string;
  function?: string | undefined;
  topic?: string | undefined;
  trigger?: string | undefined;
  reason?: string | undefined;
  attempts: number;
  enqueuedAt: string;
  diedAt: string;
}

/** `GET NS/dead-letters?queue&function&token`: 100 at a time. In `timer` and `watch`, `function` names a trigger. */
export interface DeadLetterList {
  letters: DeadLetterRow[];
  /** For `token`. The page that it gives may be empty. */
  next?: string | undefined;
}

/** `GET NS/dead-letters/one?queue&id`. Bodies are cut at 256 KiB. */
export interface DeadLetterView extends DeadLetterRow {
  request: {
    method?: string | undefined;
    path?: string | undefined;
    headers: [name: string, value: string][];
    body: Content;
  };
  /** How the last attempt ended. `status` is 0 if the function did not answer, and `error` then says why. */
  response?: { status: number; callId?: string | undefined; error?: string | undefined; body: Content } | undefined;
}

/** `POST NS/dead-letters/purge`: a `Count`. */
export interface DeadLetterSelection {
  queue?: DeadLetterQueue | undefined;
  function?: string | undefined;
}

/** `POST NS/dead-letters/redrive`: a `Count`. Up to 1,000 ids, or with `all` the first 10,000 of the selection. */
export type Redrive = DeadLetterSelection & ({ ids: string[] } | { all: true });

export interface Count {
  count: number;
  /** `all` left some for another request. */
  hasMore?: boolean | undefined;
}
