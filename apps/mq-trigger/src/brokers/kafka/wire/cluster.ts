import { errorCode, PlatformError } from '@isomer/service';
import { BROKER_REASONS } from '../../driver.ts';
import { MAX_BROKERS, MAX_FETCH_RESPONSE_BYTES, MAX_OTHER_RESPONSE_BYTES, MAX_PARTITIONS } from '../limits.ts';
import { kafkaCode } from '../obstacles.ts';
import type { Address } from '../settings.ts';
import type { Protocol } from './kafkajs.ts';
import { Link, type LinkOptions } from './link.ts';

/** A request that waits holds up its connection, so each kind has its own. */
export type Lane = 'lookup' | 'group' | 'produce' | FetchLane;
export type FetchLane = 'poll' | 'catch-up' | 'alone';
/** The leader of each partition of a topic, if it has one. Partitions with the same leader have the same object. */
export type Leaders = readonly (Address | undefined)[];

export const EARLIEST = -2;
/** The end of what is committed, as far as transactions go. */
export const LATEST = -1;

const MAX_LINKS = 3 * MAX_BROKERS;

export const noLeader = (topic: string, partition: number) =>
  new PlatformError(BROKER_REASONS.unreachable, `Partition ${partition} of topic "${topic}" has no leader.`);

/** The connections to one Kafka cluster. It never tries anything twice: its callers know when to. */
export class Cluster {
  readonly #options: LinkOptions;
  readonly #links = new Map<string, Link>();
  /** The bootstrap server to ask first. */
  #seed = 0;
  #isClosed = false;

  constructor(options: LinkOptions) {
    this.#options = options;
  }

  link(address: Address, lane: Lane): Link {
    const name = `${lane} ${address.host} ${address.port}`;
    const known = this.#links.get(name);
    if (known && !known.isClosed) return known;
    const isFetch = lane === 'poll' || lane === 'catch-up' || lane === 'alone';
    const link = new Link(address, isFetch ? MAX_FETCH_RESPONSE_BYTES : MAX_OTHER_RESPONSE_BYTES, this.#options);
    this.#links.delete(name);
    this.#links.set(name, link);
    if (this.#isClosed) link.close();
    for (const [oldest, old] of this.#links) {
      if (this.#links.size <= MAX_LINKS) break;
      old.close();
      this.#links.delete(oldest);
    }
    return link;
  }

  /** `creates` lets a broker make the topic, if it is set up to. */
  async leaders(topic: string, creates = false): Promise<Leaders> {
    const { brokers, topicMetadata } = await this.#askAny((protocol) => {
      protocol.allowAutoTopicCreation = creates;
      return protocol.metadata([topic]);
    });
    const partitions = topicMetadata[0]?.partitionMetadata ?? [];
    if (partitions.length === 0) throw noLeader(topic, 0);
    if (partitions.length > MAX_PARTITIONS || brokers.length > MAX_BROKERS) {
      const message = `A topic may have ${MAX_PARTITIONS} partitions and its cluster ${MAX_BROKERS} brokers, at most.`;
      throw new PlatformError(BROKER_REASONS.invalid, message);
    }
    const addresses = new Map(brokers.map(({ nodeId, host, port }) => [nodeId, { host, port }]));
    const leaders = new Map(partitions.map(({ partitionId, leader }) => [partitionId, addresses.get(leader)]));
    return partitions.map((_, partition) => leaders.get(partition));
  }

  async coordinator(groupId: string): Promise<Link> {
    const found = await this.#askAny((protocol) => protocol.findGroupCoordinator({ groupId, coordinatorType: 0 }));
    return this.link(found.coordinator, 'group');
  }

  /** By partition, the first offset at or after a time, `EARLIEST` or `LATEST`. A partition with none is left out. */
  async offsets(
    topic: string,
    leaders: Leaders,
    partitions: number[],
    timestamp: number,
  ): Promise<Map<number, bigint>> {
    const asked = [...Map.groupBy(partitions, (partition) => leaders[partition])].map(async ([leader, led]) => {
      if (!leader) throw noLeader(topic, led[0] ?? 0);
      const topics = [{ topic, partitions: led.map((partition) => ({ partition, timestamp })) }];
      const { responses } = await this.link(leader, 'lookup').call((protocol) => protocol.listOffsets({ topics }));
      return responses[0]?.partitions ?? [];
    });
    const found = (await Promise.all(asked))
      .flat()
      .map(({ partition, offset }) => [partition, BigInt(offset)] as const);
    return new Map(found.filter(([, offset]) => offset >= 0n));
  }

  close(): void {
    this.#isClosed = true;
    for (const link of this.#links.values()) link.close();
    this.#links.clear();
  }

  async #askAny<T>(request: (protocol: Protocol) => Promise<T>): Promise<T> {
    const { servers } = this.#options.settings;
    let failure: unknown;
    for (const server of [...servers.slice(this.#seed), ...servers.slice(0, this.#seed)]) {
      try {
        const answer = await this.link(server, 'lookup').call(request);
        this.#seed = servers.indexOf(server);
        return answer;
      } catch (error) {
        if (kafkaCode(error)) throw error;
        // A server that refuses says more than one that is away.
        if (!failure || errorCode(error) !== BROKER_REASONS.unreachable) failure = error;
      }
    }
    throw failure;
  }
}
