import { objectKey, type Stored, type WatchTrigger } from '@isomer/api';
import { electLeader, type KubeClient } from '@isomer/controller';
import { aborted, describeError, type RunningService } from '@isomer/service';
import { consume, type Lane } from '@isomer/statestore';
import type { Catalog } from '../catalog.ts';
import { type Context, isTrouble, type Trouble } from '../context.ts';
import { triggerKeyOf } from '../cursor.ts';
import { Courier } from '../delivery/courier.ts';
import { holdingOn, inOrder } from '../delivery/in-order.ts';
import { conditionsOf, type Description, Statuses } from '../statuses.ts';
import { selectionOf } from './changes.ts';
import type { Watch, WatchedKinds } from './watch.ts';
import { NEEDS_CLUSTER, Watcher } from './watcher.ts';

const LEASE = 'event-trigger';
/** Each trigger has one call in hand. A namespace gets at most half of what others leave. */
const CONCURRENCY = 16_384;
/** A trigger that keeps meeting and leaving its bound must not write its status as often. */
const STATE_DELAY_MS = 2000;

export interface Cluster {
  /** The namespace of the Lease. */
  home: string;
  /** A watch holds a connection, and a client has only so many. So each gets its own, and closes it. */
  openClient(): Promise<KubeClient>;
  /** Fission's four by default. */
  kinds?: WatchedKinds | undefined;
}

interface Running {
  /** A change to anything else leaves the watch open. */
  identity: string;
  stop: AbortController;
  ended: Promise<void>;
  state?: Trouble | 'watching';
}

const identityOf = (watch: Watch) => `${watch.uid} ${selectionOf(watch)}`;
const stopped = (trouble: Trouble): Description => ({ conditions: conditionsOf('Subscribed', 'False', trouble) });

/** One replica watches and delivers, which is what keeps a trigger's events in order. */
class Leader implements RunningService {
  readonly #context: Context;
  readonly #catalog: Catalog<WatchTrigger, Watch>;
  readonly #cluster: Cluster;
  readonly #statuses: Statuses<WatchTrigger>;
  readonly #election: RunningService & { isLeader: boolean };
  readonly #running = new Map<string, Running>();
  readonly #ending = new Set<Promise<void>>();
  #isStopping = false;

  constructor(context: Context, catalog: Catalog<WatchTrigger, Watch>, cluster: Cluster) {
    const { client, settings, log, clock } = context;
    this.#context = context;
    this.#catalog = catalog;
    this.#cluster = cluster;
    this.#statuses = new Statuses(context, catalog, (trigger) => this.#describe(trigger));
    const lease = { namespace: cluster.home, name: LEASE, leaseSeconds: settings.EVENT_LEASE_SECONDS };
    this.#election = electLeader(client, { ...lease, log, clock }, (term) => this.#lead(term));
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    await this.#election.stop();
    await this.#statuses.stop();
  }

  async #lead(term: AbortSignal): Promise<void> {
    const { queues, settings, clock, log } = this.#context;
    const catalog = this.#catalog;
    const unfollow = catalog.follow((key) => this.#converge(key));
    const courier = new Courier(this.#context, { catalog, statuses: this.#statuses });
    const leaseMs = Math.ceil((settings.EVENT_LEASE_SECONDS * 1000) / 3);
    const consumer = consume({
      queues: inOrder(queues, clock, leaseMs),
      queue: 'watch',
      handle: holdingOn((message, signal) => courier.attempt(message, signal), clock, term),
      capacityOf: (lane) => this.#capacityOf(lane),
      concurrency: CONCURRENCY,
      leaseMs,
      clock,
      onError: (error) => log.warn({ cause: describeError(error) }, 'cannot deliver changes'),
    });
    await aborted(term);
    unfollow();
    for (const key of this.#running.keys()) this.#end(key);
    // The Lease is still ours while we stop. If it was lost, a rival is about to begin.
    await Promise.all([consumer.stop(this.#isStopping ? settings.EVENT_DRAIN_SECONDS * 1000 : 0), ...this.#ending]);
  }

  #capacityOf(lane: Lane): number {
    const trigger = this.#catalog.get(triggerKeyOf(lane));
    return trigger && isTrouble(this.#catalog.standingOf(trigger)) ? 0 : 1;
  }

  #converge(key: string): void {
    const trigger = this.#catalog.get(key);
    const standing = trigger && this.#catalog.standingOf(trigger);
    const watch = standing && !isTrouble(standing) ? standing : undefined;
    const before = this.#running.get(key);
    this.#statuses.refresh(key);
    if (watch && before?.identity === identityOf(watch)) return;
    this.#end(key);
    if (!watch) return;
    const stop = new AbortController();
    const onState = (state: Running['state']) => {
      if (running.state === undefined) this.#statuses.refresh(key);
      else if (running.state !== state) this.#statuses.refreshLater(key, STATE_DELAY_MS);
      running.state = state;
    };
    const { openClient } = this.#cluster;
    const watcher = new Watcher(this.#context, { watch, openClient, onState, signal: stop.signal });
    const ended = Promise.resolve(before?.ended).then(() => watcher.run());
    const running: Running = { identity: identityOf(watch), stop, ended };
    this.#running.set(key, running);
  }

  #end(key: string): void {
    const running = this.#running.get(key);
    if (!running) return;
    this.#running.delete(key);
    running.stop.abort();
    this.#ending.add(running.ended);
    void running.ended.then(() => this.#ending.delete(running.ended));
  }

  #describe(trigger: Stored<WatchTrigger>): Description | undefined {
    if (!this.#election.isLeader) return undefined;
    const watch = this.#catalog.standingOf(trigger);
    if (isTrouble(watch)) return stopped(watch);
    const { state } = this.#running.get(objectKey(trigger)) ?? {};
    if (state !== 'watching') return state && stopped(state);
    const subscribed = { reason: 'Subscribed', message: `It watches ${watch.kind.plural}.` };
    const missingTarget = this.#catalog.missingTargetOf(watch);
    return { conditions: conditionsOf('Subscribed', 'True', subscribed, missingTarget) };
  }
}

export function startWatches(
  context: Context,
  catalog: Catalog<WatchTrigger, Watch>,
  cluster: Cluster | undefined,
): RunningService {
  return cluster ? new Leader(context, catalog, cluster) : new Statuses(context, catalog, () => stopped(NEEDS_CLUSTER));
}
