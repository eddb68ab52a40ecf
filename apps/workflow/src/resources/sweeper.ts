import { workflowRuns } from '@isomer/api';
import { WorkQueue } from '@isomer/controller';
import { runStreamPrefix } from '@isomer/protocol/workflow-api';
import { errorCode } from '@isomer/service';
import { type EventLog, LIMITS, type StreamInfo } from '@isomer/statestore';
import { lastSeqOf } from '../core/projection.ts';
import { hasEnded } from '../core/state.ts';
import { idOf, streamOf } from '../identity.ts';
import type { ResourceContext } from './context.ts';
import type { Dispatcher } from './dispatcher.ts';
import { hold } from './finalizer.ts';
import { Orphans } from './orphans.ts';
import { expiredAmong, type FinishedRun, KEPT_SHARE } from './retention.ts';
import type { Run } from './run-cache.ts';

const DELETIONS_AT_ONCE = 8;

async function streamsOf(events: EventLog, namespace: string): Promise<Map<string, StreamInfo>> {
  const streams = new Map<string, StreamInfo>();
  for (let after: string | undefined; ; ) {
    const page = await events.streams({ prefix: runStreamPrefix(namespace), after });
    for (const info of page) streams.set(info.stream, info);
    if (page.length < LIMITS.pageSize) return streams;
    after = page.at(-1)?.stream;
  }
}

/** The next sweep sees to a run that has changed meanwhile. */
function unlessChanged(error: unknown): void {
  if (errorCode(error) !== 'CONFLICT' && errorCode(error) !== 'NOT_FOUND') throw error;
}

/**
 * Goes through each namespace's logs by their heads and sizes alone, 1,000 to a query. It measures them, finds those
 * whose news this replica has missed, and deletes the runs that are past their retention.
 */
export class Sweeper {
  readonly #context: ResourceContext;
  readonly #dispatcher: Dispatcher;
  readonly #queue: WorkQueue;
  /** The namespaces that have runs or logs. */
  readonly #known = new Map<string, Orphans>();

  constructor(context: ResourceContext, dispatcher: Dispatcher) {
    const { log, clock, registry, cache } = context;
    this.#context = context;
    this.#dispatcher = dispatcher;
    const options = { name: 'workflow-sweeps', log, clock, registry };
    this.#queue = new WorkQueue((namespace, signal) => this.#sweep(namespace, signal), options);
    cache.onChange((_key, run) => {
      const namespace = run?.metadata.namespace;
      if (namespace === undefined || this.#known.has(namespace)) return;
      this.#known.set(namespace, new Orphans());
      this.#queue.add(namespace);
    });
  }

  sweepAll(): void {
    for (const namespace of this.#known.keys()) this.#queue.add(namespace);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #sweep(namespace: string, signal: AbortSignal): Promise<{ againInMs: number } | undefined> {
    const { client, cache, events, room, tenancy, settings, clock } = this.#context;
    // From before the logs are measured, so that no status is newer than its log's head.
    const runs = cache.in(namespace).filter(({ metadata }) => !metadata.deletionTimestamp);
    const streams = await streamsOf(events, namespace);
    const owned = new Set(cache.in(namespace).map((run) => streamOf(idOf(run))));
    const orphans = this.#known.get(namespace);
    if (!orphans || (owned.size === 0 && (streams.size === 0 || !tenancy.serves(namespace)))) {
      this.#known.delete(namespace);
      room.set(namespace, 0);
      return undefined;
    }
    orphans.set(
      streams.values().filter(({ stream }) => !owned.has(stream)),
      clock.now(),
    );
    const finished: (FinishedRun & { run: Run })[] = [];
    const logged: Run[] = [];
    let unfinishedBytes = 0;
    for (const run of runs) {
      const { metadata, spec, status } = run;
      const { head = 0, bytes = 0 } = streams.get(streamOf(idOf(run))) ?? {};
      this.#dispatcher.compare(run, head);
      if (head > 0) logged.push(run);
      if (hasEnded(status?.phase) && head <= lastSeqOf(status)) {
        const finishedAt = Date.parse(status?.finishedAt ?? metadata.creationTimestamp);
        finished.push({ run, name: metadata.name, workflow: spec.workflowRef, finishedAt, bytes });
      } else unfinishedBytes += bytes;
    }
    const total = finished.reduce((sum, { bytes }) => sum + bytes, unfinishedBytes + orphans.bytes);
    room.set(namespace, total);
    if (tenancy.serves(namespace)) {
      if (total > settings.WORKFLOW_MAX_NAMESPACE_BYTES * KEPT_SHARE) await orphans.remove(events, clock.now());
      // A restore or a `kubectl replace` drops the finalizer.
      for (const run of logged) await hold(client, run).catch(unlessChanged);
      await this.#prune(namespace, finished, unfinishedBytes, signal);
    }
    return { againInMs: settings.WORKFLOW_SWEEP_SECONDS * 1000 };
  }

  async #prune(
    namespace: string,
    finished: (FinishedRun & { run: Run })[],
    unfinishedBytes: number,
    signal: AbortSignal,
  ) {
    const { client, definitions, settings, clock } = this.#context;
    const expired = expiredAmong(finished, clock.now(), {
      of: (workflow) => definitions.cached(namespace, workflow)?.spec.historyRetention,
      defaultCount: settings.WORKFLOW_DEFAULT_KEPT_RUNS,
      maxRuns: settings.WORKFLOW_MAX_FINISHED_RUNS,
      maxBytes: settings.WORKFLOW_MAX_NAMESPACE_BYTES,
      unfinishedBytes,
    }).filter(({ run }) => this.#dispatcher.isHomeOf(run));
    const remove = ({ run: { metadata } }: { run: Run }) => {
      const preconditions = { uid: metadata.uid, resourceVersion: metadata.resourceVersion };
      return client.delete(workflowRuns, metadata, { preconditions, signal }).catch(unlessChanged);
    };
    while (expired.length > 0) await Promise.all(expired.splice(-DELETIONS_AT_ONCE).map(remove));
  }
}
