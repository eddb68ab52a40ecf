import { PlatformError } from '@isomer/service';
import type { Obstacle } from '../../broker.ts';
import { BROKER_REASONS } from '../../driver.ts';
import { FETCH_BYTES, MAX_BATCH_BYTES } from '../limits.ts';
import { kafkaCode, obstacleOf } from '../obstacles.ts';
import type { Address } from '../settings.ts';
import { type Cluster, EARLIEST, type FetchLane, LATEST, type Leaders, noLeader } from '../wire/cluster.ts';
import { errorOfCode, fetchRequest } from '../wire/kafkajs.ts';
import { type Link, OversizedResponse } from '../wire/link.ts';
import { decodeFetch, type FetchedPartition } from '../wire/records.ts';
import type { Partition, Shared } from './partition.ts';

/** How long a broker may wait for a message. It is less while a partition is left out, which may want to come back. */
const WAIT_MS = { all: 5000, some: 1000 };
/** Between fetches that bring nothing. Only a broker that ignores the wait answers sooner. */
const EMPTY_PAUSE_MS = 50;

const OVERSIZED = new PlatformError(BROKER_REASONS.tooLarge, `it has more than ${MAX_BATCH_BYTES} bytes`);

const nameOf = ({ host, port }: Address) => `${host} ${port}`;
const isBehind = ({ next, end }: Partition) => end === undefined || next < end;

/**
 * Keeps the partitions supplied. Each broker has one fetch that waits for messages. A partition that makes room
 * meanwhile, and is known to be behind, does not wait for that one: it is fetched on a second connection.
 */
export class Fetcher {
  leaders: Leaders = [];
  /** A fetch has failed, perhaps because a leader has moved. */
  hasDoubts = false;
  /** How many offsets retention removed before they were read. */
  dropped = 0;
  readonly #cluster: Cluster;
  readonly #partitions: ReadonlyMap<number, Partition>;
  readonly #shared: Shared;
  readonly #busyLanes = new Set<string>();
  readonly #fetching = new Set<Partition>();
  #turn = 0;
  #isScheduled = false;
  #isMeasuring = false;
  #cancelTimer = () => {};

  constructor(cluster: Cluster, partitions: ReadonlyMap<number, Partition>, shared: Shared) {
    this.#cluster = cluster;
    this.#partitions = partitions;
    this.#shared = shared;
  }

  /** Call it whenever there may be something to fetch. */
  schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      this.#dispatch();
    });
  }

  /** Looks where the partitions end that are not being fetched, so that the lag of a stuck one is true. */
  async measure(): Promise<void> {
    const full = [...this.#partitions.values()].filter((partition) => !this.#fetching.has(partition));
    if (this.#isMeasuring || full.length === 0) return;
    this.#isMeasuring = true;
    const ids = full.map(({ id }) => id).filter((id) => this.leaders[id]);
    const ends = await this.#cluster.offsets(this.#shared.topic, this.leaders, ids, LATEST).catch(() => undefined);
    for (const partition of full) partition.end = ends?.get(partition.id) ?? partition.end;
    this.#isMeasuring = false;
  }

  #dispatch(): void {
    const { clock, held, topic } = this.#shared;
    const now = clock.now();
    const active = [...this.#partitions.values()].filter(({ isStopping }) => !isStopping);
    const isReady = (one: Partition) => one.hasRoom && one.restsUntil <= now && !this.#fetching.has(one);
    for (const [leader, led] of Map.groupBy(active, ({ id }) => this.leaders[id])) {
      const ready = led.filter(isReady);
      if (ready.length === 0 || !held.mayFetch()) continue;
      if (!leader) for (const partition of ready) this.#fail(partition, noLeader(topic, partition.id));
      else this.#fetchFrom(leader, ready, led.length);
    }
    this.#cancelTimer();
    const soonest = Math.min(...active.map(({ restsUntil }) => restsUntil).filter((time) => time > now));
    if (Number.isFinite(soonest)) this.#cancelTimer = clock.after(soonest - now, () => this.schedule());
  }

  #fetchFrom(leader: Address, ready: Partition[], ledCount: number): void {
    const isFree = (lane: FetchLane) => !this.#busyLanes.has(`${lane} ${nameOf(leader)}`);
    const suspect = ready.find(({ isSuspect }) => isSuspect);
    if (suspect && isFree('alone')) void this.#fetch(leader, 'alone', [suspect], 0);
    const others = suspect ? ready.filter(({ isSuspect }) => !isSuspect) : ready;
    if (others.length === 0) return;
    if (isFree('poll'))
      void this.#fetch(leader, 'poll', others, others.length === ledCount ? WAIT_MS.all : WAIT_MS.some);
    else if (isFree('catch-up') && others.some(isBehind))
      void this.#fetch(leader, 'catch-up', others.filter(isBehind), 0);
  }

  async #fetch(leader: Address, lane: FetchLane, partitions: Partition[], waitMs: number): Promise<void> {
    const name = `${lane} ${nameOf(leader)}`;
    // Only the first partition with messages gets a batch that is over its limit, so they take turns at being first.
    const first = this.#turn++ % partitions.length;
    const inTurn = [...partitions.slice(first), ...partitions.slice(0, first)];
    const asked = new Map(inTurn.map((partition) => [partition.id, { partition, from: partition.next }]));
    const earliestNext = this.#shared.clock.now() + EMPTY_PAUSE_MS;
    this.#busyLanes.add(name);
    for (const partition of partitions) this.#fetching.add(partition);
    try {
      const answers = await this.#request(this.#cluster.link(leader, lane), inTurn, waitMs);
      for (const partition of partitions) partition.isSuspect = false;
      for (const answer of answers) {
        const { partition, from } = asked.get(answer.partition) ?? {};
        if (partition && partition.next === from) await this.#take(partition, answer);
      }
      const pauseMs = lane === 'alone' ? 0 : earliestNext - this.#shared.clock.now();
      if (pauseMs > 0 && [...asked.values()].every(({ partition, from }) => partition.next === from)) {
        await this.#shared.clock.sleep(pauseMs);
      }
    } catch (error) {
      for (const partition of partitions) {
        if (!(error instanceof OversizedResponse)) this.#fail(partition, error);
        else if (lane === 'alone') this.#rest(partition, partition.explain(OVERSIZED, partition.next));
        else partition.isSuspect = true;
      }
    }
    this.#busyLanes.delete(name);
    for (const partition of partitions) this.#fetching.delete(partition);
    this.schedule();
  }

  async #request(link: Link, wanted: Partition[], maxWaitTime: number): Promise<FetchedPartition[]> {
    const share = Math.floor(FETCH_BYTES.inAll / Math.max(this.#partitions.size, 1));
    const maxBytes = Math.max(Math.min(share, FETCH_BYTES.perPartition), FETCH_BYTES.leastPerPartition);
    const partitions = wanted.map(({ id, next }) => ({ partition: id, fetchOffset: String(next), maxBytes }));
    const topics = [{ topic: this.#shared.topic, partitions }];
    const request = fetchRequest({ replicaId: -1, maxWaitTime, minBytes: 1, maxBytes: FETCH_BYTES.inAll, topics });
    const decode = (raw: Buffer) => decodeFetch(raw, wanted.length);
    const answer = await link.call(async ({ connectionPool }) => {
      return (await connectionPool.getConnection()).send({ request, response: { decode, parse: (data) => data } });
    }, maxWaitTime);
    if (answer.errorCode !== 0) throw errorOfCode(answer.errorCode);
    return answer.partitions;
  }

  async #take(partition: Partition, answer: FetchedPartition): Promise<void> {
    try {
      const error = answer.errorCode !== 0 && errorOfCode(answer.errorCode);
      if (!error) partition.accept(answer);
      else if (kafkaCode(error) !== 'OFFSET_OUT_OF_RANGE' || !(await this.#reset(partition))) throw error;
      partition.failures.clear();
    } catch (error) {
      this.#fail(partition, error);
    }
  }

  /**
   * Goes to the oldest message, whatever `offsetResetPolicy` says: the newest would skip some. An offset is below the
   * range after retention, and above it when the topic was made again.
   */
  async #reset(partition: Partition): Promise<boolean> {
    const { id, next } = partition;
    const at = async (time: number) =>
      (await this.#cluster.offsets(this.#shared.topic, this.leaders, [id], time)).get(id);
    const [oldest, end] = [await at(EARLIEST), await at(LATEST)];
    if (oldest === undefined || end === undefined || (next >= oldest && next <= end)) return false;
    if (next < oldest) this.dropped += Number(oldest - next);
    partition.moveTo(oldest);
    return true;
  }

  #fail(partition: Partition, error: unknown): void {
    this.#rest(partition, obstacleOf(error, this.#shared.topic));
    this.hasDoubts = true;
  }

  #rest(partition: Partition, obstacle: Obstacle): void {
    partition.restsUntil = this.#shared.clock.now() + partition.failures.add(obstacle);
  }
}
