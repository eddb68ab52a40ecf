import type { Clock } from '@isomer/service';
import { Alarm } from '../../alarm.ts';
import type { Signals, Subscriber } from '../../broker.ts';
import { Failures, kafkaCode, obstacleOf } from '../obstacles.ts';
import { Fetcher } from './fetcher.ts';
import { Group, type GroupOptions } from './group.ts';
import { Held } from './held.ts';
import { Partition, type Shared, wakeAll } from './partition.ts';
import { type Start, startOffsets } from './start.ts';

const COMMIT_MS = 1000;
const HEARTBEAT_MS = 3000;
const REJOIN_MS = 25;
const LAST_COMMIT_TRIES = 3;
/** How long the last commit and the goodbye may take, once the calls have ended. */
const FAREWELL_MS = 5000;
/** How long a call may keep a partition that is to move. After that it is cut, and repeated by the next reader. */
const HANDOVER_MS = 15 * 60_000;

export interface ConsumerOptions extends GroupOptions {
  start: Start;
  subscriber: Subscriber;
  signals: Signals;
}

/** One trigger's member of its group. Its loop talks to the coordinator, and never waits for a handler. */
export class Consumer {
  readonly #options: ConsumerOptions;
  readonly #clock: Clock;
  readonly #group: Group;
  readonly #fetcher: Fetcher;
  readonly #shared: Shared;
  readonly #alarm: Alarm;
  readonly #failures = new Failures();
  readonly #heartbeatMs: number;
  /** Those that it reads, and those that it is still giving up. */
  readonly #partitions = new Map<number, Partition>();
  /** Assigned, but not read yet. */
  #awaited: number[] = [];
  #mustJoin = true;
  #heartbeatAt = 0;
  #leadersAt = 0;
  #isRefreshing = false;

  constructor(options: ConsumerOptions) {
    const { cluster, clock, topic, subscriber, signals, sessionTimeoutMs } = options;
    this.#options = options;
    this.#clock = clock;
    this.#group = new Group(options);
    this.#alarm = new Alarm(clock);
    this.#heartbeatMs = Math.min(HEARTBEAT_MS, sessionTimeoutMs / 8);
    const held = new Held(subscriber.memory, signals.stopping, () => {
      wakeAll(this.#shared);
      this.#fetcher.schedule();
    });
    this.#shared = {
      ...{ topic, clock, subscriber, held, waiting: new Set(), lastTurn: Promise.resolve() },
      mayStart: () => clock.now() < this.#group.validUntil,
      onRoom: () => this.#fetcher.schedule(),
    };
    this.#fetcher = new Fetcher(cluster, this.#partitions, this.#shared);
  }

  async run(): Promise<void> {
    const { cluster, signals } = this.#options;
    const cut = () => {
      for (const partition of this.#partitions.values()) partition.cut();
    };
    const stopped = Promise.withResolvers<void>();
    const stop = () => stopped.resolve(this.#stop());
    let isOver = false;
    let cancelFarewell = () => {};
    signals.cut.addEventListener('abort', cut);
    signals.stopping.addEventListener('abort', stop);
    void stopped.promise.then(() => {
      isOver = true;
      this.#alarm.ring();
      // Outside a group there is nothing to say, and a server that does not answer must not hold up the stop.
      cancelFarewell = this.#clock.after(this.#group.hasCoordinator ? FAREWELL_MS : 0, () => cluster.close());
    });

    while (!isOver) {
      let pauseMs = Math.min(COMMIT_MS, this.#heartbeatMs);
      try {
        await this.#step();
        this.#failures.clear();
      } catch (error) {
        pauseMs = this.#heed(error) ? REJOIN_MS : this.#backOff(error, pauseMs);
      }
      this.#report();
      await this.#alarm.wait(pauseMs);
    }

    await this.#commitLast();
    await this.#group.leave().catch(() => {});
    cancelFarewell();
    cluster.close();
    signals.cut.removeEventListener('abort', cut);
    this.#options.subscriber.report({ isReading: false });
  }

  /** A member tries again soon enough to stay one. */
  #backOff(error: unknown, tickMs: number): number {
    const { isMember } = this.#group;
    const pauseMs = this.#failures.add(obstacleOf(error, this.#options.topic), !isMember && !kafkaCode(error));
    return isMember ? Math.min(pauseMs, tickMs) : pauseMs;
  }

  async #stop(): Promise<void> {
    const partitions = [...this.#partitions.values()];
    for (const partition of partitions) partition.stop();
    await Promise.all(partitions.map(({ ended }) => ended));
  }

  /** A commit is refused in the middle of a rebalance, and without it the next reader repeats the last calls. */
  async #commitLast(): Promise<void> {
    for (let tries = 0; tries < LAST_COMMIT_TRIES; tries++) {
      try {
        return await this.#commit();
      } catch (error) {
        if (this.#heed(error) && this.#partitions.size > 0) await this.#join().catch(() => {});
      }
    }
  }

  async #step(): Promise<void> {
    const fetcher = this.#fetcher;
    if (fetcher.leaders.length === 0) await this.#refreshLeaders();
    else this.#refreshAside();
    // First of all: a commit that is refused again and again must not end the membership.
    if (!this.#mustJoin && this.#clock.now() >= this.#heartbeatAt) {
      await this.#group.heartbeat();
      this.#heartbeatAt = this.#clock.now() + this.#heartbeatMs * 0.9;
      wakeAll(this.#shared);
      void fetcher.measure();
    }
    if (this.#mustJoin) await this.#join();
    await this.#commit();
    if (this.#awaited.length > 0) await this.#adopt();
  }

  /** Whether the error only says that the group has changed. */
  #heed(error: unknown): boolean {
    const code = kafkaCode(error);
    const isExpelled = code === 'UNKNOWN_MEMBER_ID' || code === 'ILLEGAL_GENERATION';
    if (isExpelled) {
      // Another member may be reading them already.
      for (const partition of this.#partitions.values()) partition.cut();
      this.#partitions.clear();
    }
    if (!isExpelled && code !== 'REBALANCE_IN_PROGRESS') return false;
    this.#mustJoin = true;
    return true;
  }

  async #refreshLeaders(): Promise<void> {
    const leaders = await this.#options.cluster.leaders(this.#options.topic);
    if (leaders.length !== this.#fetcher.leaders.length) this.#mustJoin = true;
    this.#fetcher.leaders = leaders;
    this.#leadersAt = this.#clock.now();
  }

  /** Beside the loop, so that a bootstrap server that hangs costs no heartbeat. Failures show in the fetches. */
  #refreshAside(): void {
    const isOld = this.#clock.now() - this.#leadersAt >= this.#options.sessionTimeoutMs;
    if (this.#isRefreshing || !(isOld || this.#fetcher.hasDoubts)) return;
    this.#isRefreshing = true;
    this.#fetcher.hasDoubts = false;
    void this.#refreshLeaders()
      .catch(() => {})
      .finally(() => {
        this.#isRefreshing = false;
      });
  }

  async #join(): Promise<void> {
    const owned = [...this.#partitions.values()];
    const partitions = this.#fetcher.leaders.length;
    const assigned = await this.#group.join({
      topic: this.#options.topic,
      partitions: this.#options.signals.stopping.aborted ? 0 : partitions,
      owned: owned.map(({ id }) => id),
      leaving: owned.filter(({ isStopping }) => isStopping).map(({ id }) => id),
    });
    this.#mustJoin = partitions !== this.#fetcher.leaders.length;
    this.#awaited = [...assigned].filter((id) => !this.#partitions.has(id));
    for (const partition of owned) if (!assigned.has(partition.id) && !partition.isStopping) this.#giveUp(partition);
    wakeAll(this.#shared);
  }

  #giveUp(partition: Partition): void {
    const cancel = this.#clock.after(HANDOVER_MS, () => partition.cut());
    partition.stop();
    void partition.ended.then(() => {
      cancel();
      this.#alarm.ring();
    });
  }

  /** One request for all partitions, and none if nothing has been settled. */
  async #commit(): Promise<void> {
    const partitions = [...this.#partitions.values()];
    const ended = partitions.filter(({ hasEnded }) => hasEnded);
    const moved = partitions.filter(({ settled, committed }) => settled !== committed);
    const offsets = new Map(moved.map(({ id, settled }) => [id, settled]));
    // A deleted topic takes no commit, and has nothing to repeat.
    const ignoreDeleted = (error: unknown) => {
      if (kafkaCode(error) !== 'UNKNOWN_TOPIC_OR_PARTITION') throw error;
    };
    if (offsets.size > 0) await this.#group.commit(offsets).catch(ignoreDeleted);
    for (const partition of moved) partition.committed = offsets.get(partition.id);
    if (ended.length === 0) return;
    for (const { id } of ended) this.#partitions.delete(id);
    this.#mustJoin = true;
    this.#alarm.ring();
  }

  /**
   * The reader of partition 0 begins a new group, by committing a start for every partition at once. Nobody reads, or
   * says that the trigger is ready, before that. So a partition without a commit is always one that was added later.
   */
  async #adopt(): Promise<void> {
    const { cluster, topic, start, signals } = this.#options;
    const { leaders } = this.#fetcher;
    let { offsets, isBegun } = await this.#group.committed(
      Math.max(leaders.length, ...this.#awaited.map((id) => id + 1)),
    );
    if (this.#awaited.some((id) => !leaders[id])) this.#fetcher.hasDoubts = true;
    if (!isBegun && this.#partitions.size === 0) {
      if (!this.#awaited.includes(0)) return;
      this.#fetcher.hasDoubts = true;
      const time = start.ifUsed === start.ifUnused || (await this.#group.isUsed()) ? start.ifUsed : start.ifUnused;
      offsets = new Map([...(await startOffsets(cluster, topic, leaders, time)), ...offsets]);
      await this.#group.commit(offsets);
    }
    for (const id of signals.stopping.aborted ? [] : this.#awaited) {
      this.#partitions.set(id, new Partition(id, offsets.get(id), this.#shared));
    }
    this.#awaited = [];
    this.#fetcher.schedule();
  }

  #report(): void {
    const partitions = [...this.#partitions.values()];
    const lagOf = ({ end = 0n, settled }: Partition) => Math.max(Number(end - settled), 0);
    this.#options.subscriber.report({
      isReading: partitions.length > 0,
      obstacle: this.#failures.obstacle ?? partitions.find(({ obstacle }) => obstacle)?.obstacle,
      lag: Object.fromEntries(partitions.map((partition) => [partition.id, lagOf(partition)])),
      dropped: this.#fetcher.dropped || undefined,
    });
  }
}
