import type { KubeClient } from '@isomer/controller';
import type { ObjectChange } from '@isomer/protocol/event-triggers';
import { backoffDelay } from '@isomer/retry-transport';
import { describeError, errorCode, PlatformError } from '@isomer/service';
import { isUnavailable } from '@isomer/statestore';
import { type Context, STORE_TROUBLE, type Trouble } from '../context.ts';
import { batchesOf } from './batches.ts';
import { differences, knownAfter, selectionOf } from './changes.ts';
import { MAX_BATCH, Recorder } from './recorder.ts';
import type { Watch } from './watch.ts';

/** The server ends each watch after one to one and a half times this, with a bookmark just before. */
const WATCH_SECONDS = 60;
/** A watch that is still open by then has lost its connection without a word. */
const OVERDUE_MS = 120_000;
/** The least time between two watches, or a server that ends each at once would have us spin. */
const REOPEN_MS = 1000;
/** So many refusals in a row, and the server may be unable to go on from our place. A list gets past that. */
const REFUSALS_BEFORE_LIST = 3;
const FULL_MS = 5000;
const BACKOFF = { baseMs: 250, capMs: 15_000 };

export const NEEDS_CLUSTER: Trouble = {
  reason: 'NeedsCluster',
  message: 'Only a cluster has pods, services, replication controllers and jobs to watch. Install the chart on one.',
};

function troubleIn(error: unknown): Trouble {
  if (isUnavailable(error)) return STORE_TROUBLE;
  if (errorCode(error) === 'NOT_SERVED') return NEEDS_CLUSTER;
  return {
    reason: errorCode(error) === 'BACKLOG_FULL' ? 'BacklogFull' : 'WatchStartFailed',
    message: describeError(error),
  };
}

export interface WatcherOptions {
  watch: Watch;
  openClient(): Promise<KubeClient>;
  onState(state: Trouble | 'watching'): void;
  signal: AbortSignal;
}

/** Reads one trigger's objects into its lane. */
export class Watcher {
  readonly #context: Context;
  readonly #options: WatcherOptions;
  #failures = 0;
  #refusals = 0;

  constructor(context: Context, options: WatcherOptions) {
    this.#context = context;
    this.#options = options;
  }

  /** Until the signal aborts. It never rejects. */
  async run(): Promise<void> {
    const { clock } = this.#context;
    const { openClient, signal } = this.#options;
    let client: KubeClient | undefined;
    while (!signal.aborted) {
      try {
        client ??= await openClient();
        await this.#follow(client, await Recorder.open(this.#context, this.#options.watch));
      } catch (error) {
        if (!signal.aborted) this.#noteFailure(error);
        await clock.sleep(backoffDelay(this.#failures, BACKOFF), signal).catch(() => {});
      }
    }
    await client?.close();
  }

  async #follow(client: KubeClient, recorder: Recorder): Promise<never> {
    const { clock, metrics } = this.#context;
    const { watch, onState, signal } = this.#options;
    const isLost = this.#refusals >= REFUSALS_BEFORE_LIST;
    const { selection, resourceVersion } = recorder.position;
    if (isLost) metrics.relists.inc();
    const needsList = isLost || resourceVersion === undefined || selection !== selectionOf(watch);
    if (needsList) await this.#list(client, recorder);
    // A watch says nothing when it opens, so after a failure only its first event or its end shows that it works.
    if (this.#failures <= 1 || needsList) onState('watching');
    for (;;) {
      const openedAt = clock.now();
      await this.#watch(client, recorder);
      this.#noteSuccess();
      await clock.sleep(Math.min(REOPEN_MS, Math.max(0, openedAt + REOPEN_MS - clock.now())), signal);
    }
  }

  async #list(client: KubeClient, recorder: Recorder): Promise<void> {
    const { watch, signal } = this.#options;
    const { kind, namespace, labelSelector } = watch;
    const { items, resourceVersion } = await client.snapshot(kind, { namespace, labelSelector, signal });
    const { deleted, written } = differences(watch, recorder.position.known, items);
    const selection = selectionOf(watch);
    // A list that began anew each time might never get past the objects that are too many to remember.
    const wait = (error: Error) => {
      this.#options.onState(troubleIn(error));
      return this.#context.clock.sleep(FULL_MS, signal);
    };
    if (selection === recorder.position.selection) await recorder.record(deleted, signal, wait);
    // What an edit has put out of sight was not deleted.
    else
      await recorder.move({
        selection,
        resourceVersion: undefined,
        known: knownAfter(recorder.position.known, deleted),
      });
    await recorder.record(written, signal, wait);
    await recorder.move({ resourceVersion });
    this.#refusals = 0;
  }

  async #watch(client: KubeClient, recorder: Recorder): Promise<void> {
    const { watch, signal } = this.#options;
    const ended = new AbortController();
    const cancelDeadline = this.#context.clock.after(OVERDUE_MS, () =>
      ended.abort(new PlatformError('UNREACHABLE', 'The watch went silent.')),
    );
    const events = client.watch(watch.kind, {
      namespace: watch.namespace,
      labelSelector: watch.labelSelector,
      resourceVersion: recorder.position.resourceVersion,
      // A short one soon shows that a failure is over.
      timeoutSeconds: this.#failures > 1 ? 2 : Math.floor(WATCH_SECONDS * (1 + Math.random() / 2)),
      signal: AbortSignal.any([signal, ended.signal]),
    });
    try {
      for await (const batch of batchesOf(events, MAX_BATCH.messages)) {
        await recorder.record(
          batch.flatMap((event): ObjectChange[] => (event.type === 'BOOKMARK' ? [] : [event])),
          signal,
        );
        const { resourceVersion } = batch.at(-1)?.object.metadata ?? {};
        if (resourceVersion !== recorder.position.resourceVersion) await recorder.move({ resourceVersion });
        this.#noteSuccess();
      }
    } finally {
      cancelDeadline();
      ended.abort();
    }
  }

  #noteSuccess(): void {
    this.#failures = this.#refusals = 0;
    this.#options.onState('watching');
  }

  #noteFailure(error: unknown): void {
    const { watch, onState } = this.#options;
    const code = errorCode(error);
    if (code === 'EXPIRED') this.#refusals = REFUSALS_BEFORE_LIST;
    if (code === 'SERVER_ERROR' || code === 'BAD_RESPONSE' || code === 'INVALID') this.#refusals++;
    // One dropped connection is routine, as is a position that a replica held when it died.
    if (++this.#failures === 1 || code === 'CURSOR_TAKEN') return;
    onState(troubleIn(error));
    // Ever rarer warnings keep a long outage from flooding the log.
    if (!Number.isInteger(Math.log2(this.#failures))) return;
    const details = { namespace: watch.namespace, trigger: watch.name, cause: describeError(error) };
    this.#context.log.warn(details, 'cannot watch; trying again');
  }
}
