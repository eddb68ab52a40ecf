// The layer of kafkajs that speaks the protocol. Its consumer is of no use here: it stops heartbeats and the other
// partitions for a slow handler, and decompresses all that it is sent. The layer has no types, and the version is pinned.

// @ts-expect-error
import UntypedBroker from 'kafkajs/src/broker/index.js';
// @ts-expect-error
import assigner from 'kafkajs/src/consumer/assignerProtocol.js';
// @ts-expect-error
import UntypedPool from 'kafkajs/src/network/connectionPool.js';
// @ts-expect-error
import untypedMurmur2 from 'kafkajs/src/producer/partitioners/default/murmur2.js';
// @ts-expect-error
import errors from 'kafkajs/src/protocol/error.js';
// @ts-expect-error
import untypedFetch from 'kafkajs/src/protocol/requests/fetch/v10/request.js';
import type { Address } from '../settings.ts';

export type ForTopic<T> = { topic: string; partitions: T[] }[];

export interface Member {
  groupId: string;
  memberId: string;
  groupGenerationId: number;
}

export interface OutgoingRecord {
  key: Buffer | null;
  value: Buffer | null;
  headers: { key: string; value: Buffer }[];
}

export interface Protocol {
  connectionPool: {
    getConnection(): Promise<{
      send<T>(exchange: { request: object; response: { decode(raw: Buffer): T; parse(data: T): T } }): Promise<T>;
    }>;
  };
  allowAutoTopicCreation: boolean;
  connect(): Promise<void>;
  metadata(topics: string[]): Promise<{
    brokers: (Address & { nodeId: number })[];
    topicMetadata: { partitionMetadata: { partitionId: number; leader: number }[] }[];
  }>;
  findGroupCoordinator(request: { groupId: string; coordinatorType: 0 }): Promise<{ coordinator: Address }>;
  joinGroup(request: {
    groupId: string;
    memberId: string;
    sessionTimeout: number;
    rebalanceTimeout: number;
    groupProtocols: { name: string; metadata: Buffer }[];
  }): Promise<{ generationId: number; memberId: string; members: { memberId: string; memberMetadata: Buffer }[] }>;
  syncGroup(request: {
    groupId: string;
    memberId: string;
    generationId: number;
    groupAssignment: { memberId: string; memberAssignment: Buffer }[];
  }): Promise<{ memberAssignment: Buffer }>;
  heartbeat(member: Member): Promise<unknown>;
  leaveGroup(member: Member): Promise<unknown>;
  deleteGroups(groupIds: string[]): Promise<{ results: { error?: Error }[] }>;
  offsetFetch(request: {
    groupId: string;
    topics: ForTopic<{ partition: number }>;
  }): Promise<{ responses: ForTopic<{ partition: number; offset: string; metadata: string | null }> }>;
  offsetCommit(
    request: Member & { topics: ForTopic<{ partition: number; offset: string; metadata: string }> },
  ): Promise<unknown>;
  listOffsets(request: {
    topics: ForTopic<{ partition: number; timestamp: number }>;
  }): Promise<{ responses: ForTopic<{ partition: number; offset: string }> }>;
  produce(request: {
    acks: -1;
    timeout: number;
    compression: number;
    topicData: ForTopic<{ partition: number; messages: OutgoingRecord[] }>;
  }): Promise<unknown>;
}

/** Its debug lines hold requests and responses, so nothing of its log is kept. */
const ignore = () => {};
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore, namespace: (): object => logger };

/** It keeps no time itself: that would wake the process ten times a second for each connection. */
export function createProtocol(options: Address & { sasl: object | undefined; socketFactory: unknown }): Protocol {
  const never = 2 ** 29;
  const times = { connectionTimeout: never, requestTimeout: never, enforceRequestTimeout: false };
  const connectionPool = new UntypedPool({ ...options, ...times, logger, clientId: 'isomer' });
  return new UntypedBroker({ connectionPool, logger });
}

/** Version 10, of Kafka 2.1, is the first that may return zstd. It reads committed transactions only. */
export const fetchRequest: (request: {
  replicaId: -1;
  maxWaitTime: number;
  minBytes: number;
  maxBytes: number;
  topics: ForTopic<{ partition: number; fetchOffset: string; maxBytes: number }>;
}) => object = untypedFetch;

export const errorOfCode: (code: number) => Error = errors.createErrorFromCode;
/** As Java's producer hashes a key. */
export const murmur2: (key: Buffer) => number = untypedMurmur2;

export const MemberMetadata: {
  encode(metadata: { version: 0; topics: string[]; userData: Buffer }): Buffer;
  decode(bytes: Buffer): { topics: string[]; userData: Buffer | null };
} = assigner.MemberMetadata;

export const MemberAssignment: {
  encode(assignment: { version: 0; assignment: Record<string, number[]> }): Buffer;
  decode(bytes: Buffer): { assignment: Record<string, number[]> } | null;
} = assigner.MemberAssignment;
