// What the conformance suite and the fault test need of a real broker. Nothing here may import jest: benchmarks use it too.
import type { OutgoingMessage } from '../../../apps/mq-trigger/src/brokers/broker.ts';

export interface Capabilities {
  keys: boolean;
  headers: boolean;
  /** A message without a value is told from an empty one. */
  tombstones: boolean;
  /** `topic({ partitions })` is heeded. */
  partitions: boolean;
  /** The metadata key `concurrent` is heeded. */
  concurrent: boolean;
  /** A message that is delivered again has the same offset. */
  stableOffsets: boolean;
  /** `ReadingState.lag` is reported. */
  lag: boolean;
}

export interface Produced extends OutgoingMessage {
  /** From 0, which is the default. */
  partition?: number | undefined;
}

export interface FixtureTopic {
  /** `spec.topic`, `spec.respTopic` and `spec.errorTopic`. All three exist and are empty. */
  topic: string;
  respTopic: string;
  errorTopic: string;
  /**
   * All that a trigger needs to read `topic` from its first message, in order (so `concurrent: '1'` where the default is
   * more), with a group of its own, the credential, and timeouts as short as real settings allow.
   */
  metadata: Record<string, string>;
}

export interface BrokerFixture extends AsyncDisposable {
  /** The `messageQueueType`. */
  readonly type: string;
  readonly can: Capabilities;
  /** With a topic's `metadata`, how long the broker lets a silent consumer keep a message or a partition. */
  readonly timeoutMs: number;
  topic(options?: { partitions?: number }): Promise<FixtureTopic>;
  /** Resolves once all are durable, in this order. It may be given a thousand at once, and is used again after `start`. */
  produce(topic: string, messages: readonly Produced[]): Promise<void>;
  /** All that a response or error topic has been given so far, in order. Asking again gives the same, and what is new. */
  read(topic: string): Promise<OutgoingMessage[]>;
  /** `metadata`, but for a server on this port of 127.0.0.1, where no broker is. Only the built-in broker may lack it. */
  elsewhere?(metadata: Record<string, string>, port: number): Record<string, string>;
  /** `metadata`, but with this password, which is wrong. Only the built-in broker may lack it. */
  withPassword?(metadata: Record<string, string>, password: string): Record<string, string>;
  /** SIGKILL. What was durable must be there after `start`. */
  kill(): Promise<void>;
  /** On the same ports and files. Resolves once it can be used. */
  start(): Promise<void>;
}
