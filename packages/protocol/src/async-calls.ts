/** The router's API for asynchronous calls, on its internal listener, and what it queues for others. */
import type { TraceContext } from '@isomer/service/tracing';
import type { QueuedEvent } from './event-triggers.ts';

export const ASYNC_QUEUE = 'asyncinv';

/** Each takes `namespace`, which a user's token needs, and `function`. Errors are plain text. */
export const DLQ_PATHS = {
  /** `GET` with `queue`, `limit` and `token`: a `DeadLetterPage`. */
  list: '/v1/async/dlq/list',
  /** `GET` with `queue` and `id`: a `DeadLetterDetail`. */
  show: '/v1/async/dlq/show',
  /** `POST` `{ids}` with `queue`: `{count}`. */
  redrive: '/v1/async/dlq/redrive',
  /** `POST` with `queue`: `{count}`. */
  purge: '/v1/async/dlq/purge',
} as const;

/** `GET` with `namespace` and `minAgeMs`: `{pending}`, whether a call at least that old is queued or running. */
export const PENDING_PATH = '/v1/async/pending';

/** Times are RFC 3339. */
export interface DeadLetter {
  id: string;
  namespace: string;
  function?: string;
  topic?: string;
  /** A time or watch trigger's name. */
  trigger?: string;
  reason?: string;
  attempts: number;
  enqueuedAt: string;
  diedAt: string;
}

export interface DeadLetterPage {
  messages: DeadLetter[];
  nextToken?: string;
}

export interface DeadLetterDetail extends DeadLetter {
  /** The call, in Fission's form. */
  envelope?: Record<string, unknown>;
  egressJob?: EgressJob;
  event?: QueuedEvent;
  /** How the last attempt ended. */
  response?: RecordedResponse;
}

export interface RecordedResponse {
  /** The id of that attempt, by which its log lines are found. */
  callId?: string;
  /** 0 if the function did not answer. */
  statusCode: number;
  contentType?: string;
  contentEncoding?: string;
  /** Base64. */
  body?: string;
  truncated?: boolean;
  /** Why the function did not answer. */
  error?: string;
}

export interface InvocationStatus {
  invocationId: string;
  namespace: string;
  function: string;
  status: 'queued' | 'running' | 'succeeded' | 'failed';
  attempts: number;
  enqueuedAt: string;
  finishedAt?: string;
  /** Why it is a dead letter. */
  reason?: string;
  /** Of the last attempt that ended. */
  response?: RecordedResponse;
}

/** Holds `EgressJob`s as JSON, in a lane for each topic, until `mq-trigger` has published them. */
export const egressQueue = (brokerType: string) => `mq-egress-${brokerType}`;

export interface EgressJob {
  namespace: string;
  topic: string;
  contentType?: string;
  /** Base64. */
  payload: string;
  trace?: TraceContext | undefined;
}

/** Of the lanes of an egress queue that hold triggers' dead letters. No topic has a colon in its name. */
export const TRIGGER_LANE_PREFIX = 'trigger:';

/** Why an untrusted tenant may not use a topic. No namespace has a dot in its name, so none's prefix begins another's. */
export function platformKafkaRefusal(namespace: string, topic: string): string | undefined {
  if (topic.startsWith(`${namespace}.`)) return undefined;
  return `On the platform's Kafka this tenant's topics must begin with "${namespace}.", which "${topic}" does not.`;
}
