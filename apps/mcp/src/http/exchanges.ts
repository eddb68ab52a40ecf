import type { ServerResponse } from 'node:http';
import { type Clock, MultiMap } from '@isomer/service';
import type { Shares } from '../shares.ts';
import { type Catalog, covers } from '../tools/catalog.ts';
import { type Caller, unauthorized } from './callers.ts';
import { Refusal } from './refusal.ts';

/** Changes that come together give one notice. */
export const NOTICE_DELAY_MS = 100;
/** How long an exchange that has been ended may take to say so. */
const LAST_WORDS_MS = 1000;

/** One HTTP request, from when its caller is known until its response has closed. */
export interface Exchange {
  caller: Caller;
  /** Aborts when it ends, for whatever reason. If the caller is to be told, that is a `Refusal`. */
  signal: AbortSignal;
  /** Lets `cancel` end it. */
  nameCall(call: string): void;
  /** Makes it a stream without a deadline. `notify` hears when the caller's tools are no longer those of `digest`. */
  follow(digest: string, notify: (digest: string) => void): void;
}

interface Open {
  caller: Caller;
  end(reason?: Refusal): void;
  review(): void;
  tell?: () => void;
}

export interface ExchangeOptions {
  catalog: Catalog;
  requests: Shares;
  streams: Shares;
  /** The life of one that is no stream, however slowly its client sends or reads. */
  limitMs: number;
  clock: Clock;
}

/** All that is under way, so that a credential's end, a cancellation or a change of tools can reach it. */
export class Exchanges {
  readonly #options: ExchangeOptions;
  readonly #open = new Set<Open>();
  readonly #calls = new MultiMap<Open>();
  readonly #changed = new Set<string>();
  #cancelNotices: (() => void) | undefined;
  #isStopping = false;

  constructor(options: ExchangeOptions) {
    this.#options = options;
    options.catalog.onChange((namespace) => {
      if (this.#open.size === 0) return;
      this.#changed.add(namespace);
      this.#cancelNotices ??= options.clock.after(NOTICE_DELAY_MS, () => this.#sendNotices());
    });
  }

  open(caller: Caller, response: ServerResponse): Exchange {
    const { catalog, requests, streams, limitMs, clock } = this.#options;
    const take = (shares: Shares, what: string) => {
      // By scope, so that a tenant gains nothing from more keys.
      const release = shares.take(JSON.stringify(caller.scope));
      if (release) return release;
      throw new Refusal(429, `Your namespace has too many ${what} open. Close some, or try again shortly.`);
    };
    let release = take(requests, 'requests');
    const ending = new AbortController();
    const cutOffAfter = (ms: number) => clock.after(ms, () => response.destroy());
    let cancelCutOff = cutOffAfter(limitMs);
    let cancelReview = () => {};
    let callName = '';
    const open: Open = {
      caller,
      end(reason) {
        if (ending.signal.aborted) return;
        ending.abort(reason);
        cancelCutOff();
        cancelCutOff = cutOffAfter(LAST_WORDS_MS);
      },
      review() {
        cancelReview();
        if (!caller.isValid()) return open.end(unauthorized('the credential has expired, or has been revoked'));
        const { expiresAt } = caller;
        if (expiresAt !== undefined) cancelReview = clock.after(expiresAt - clock.now(), open.review);
      },
    };
    const close = () => {
      ending.abort();
      for (const undo of [release, cancelCutOff, cancelReview]) undo();
      this.#open.delete(open);
      this.#calls.delete(callName, open);
    };
    this.#open.add(open);
    open.review();
    if (response.closed) close();
    else response.once('close', close);

    return {
      caller,
      signal: ending.signal,
      nameCall: (call) => {
        ending.signal.throwIfAborted();
        callName = call;
        this.#calls.add(call, open);
      },
      follow: (digest, notify) => {
        ending.signal.throwIfAborted();
        if (this.#isStopping) throw new Refusal(503, 'This replica is stopping. Connect again.');
        const releaseStream = take(streams, 'streams');
        release();
        release = releaseStream;
        cancelCutOff();
        let seen = digest;
        open.tell = () => {
          const current = catalog.digestOf(caller.scope);
          if (current === seen || ending.signal.aborted) return;
          seen = current;
          // Notices must not pile up for a client that does not read.
          if (response.writableNeedDrain) response.destroy();
          else notify(current);
        };
        open.tell();
      },
    };
  }

  /** Whether this replica had the call. */
  cancel(call: string): boolean {
    const found = [...this.#calls.get(call)];
    for (const open of found) open.end();
    return found.length > 0;
  }

  /** After a change to the namespace's API keys. */
  reviewCredentials(namespace: string): void {
    for (const open of this.#open) if (covers(open.caller.scope, namespace)) open.review();
  }

  /** Their clients then connect again, to another replica. Calls go on. */
  endStreams(): void {
    this.#isStopping = true;
    this.#cancelNotices?.();
    for (const open of this.#open) if (open.tell) open.end();
  }

  #sendNotices(): void {
    const changed = new Set(this.#changed);
    this.#changed.clear();
    this.#cancelNotices = undefined;
    for (const { caller, tell } of this.#open) {
      if (caller.scope === '*' || caller.scope.some((namespace) => changed.has(namespace))) tell?.();
    }
  }
}
