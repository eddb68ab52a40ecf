import {
  ASYNC_QUEUE,
  type DeadLetter,
  type DeadLetterDetail,
  type EgressJob,
  type InvocationStatus,
  type RecordedResponse,
} from '@isomer/protocol/async-calls';
import { isEventQueue, type QueuedEvent } from '@isomer/protocol/event-triggers';
import type { Message, MessageSummary, Queues } from '@isomer/statestore';
import { unpackCall, unpackOutcome } from './envelope.ts';
import type { InvocationTerms } from './terms.ts';

const STATUSES = { queued: 'queued', leased: 'running', done: 'succeeded', dead: 'failed' } as const;
const NANOSECONDS_PER_MS = 1e6;

export const MESSAGE_ID = /^[\w-]{1,64}\/[0-9a-f]{32}$/;
export const noSuchInvocation =
  'There is no such invocation here. Check its id and namespace; a result is not kept for ever.';

const timeOf = (ms: number) => new Date(ms).toISOString();

/** Another namespace's message is as good as absent. */
export async function findMessage(queues: Queues, id: string, queue: string, namespace: string | undefined) {
  const message = MESSAGE_ID.test(id) ? await queues.get(id) : undefined;
  return message?.queue === queue && (namespace ?? message.namespace) === message.namespace ? message : undefined;
}

function responseOf({ result }: Message): RecordedResponse | undefined {
  const outcome = unpackOutcome(result);
  return outcome && { ...outcome.head, body: outcome.body.toString('base64') || undefined };
}

export async function statusOf(queues: Queues, id: string, namespace: string | undefined) {
  const message = await findMessage(queues, id, ASYNC_QUEUE, namespace);
  if (!message) return undefined;
  return {
    invocationId: id,
    namespace: message.namespace,
    function: message.lane,
    status: STATUSES[message.state],
    attempts: message.attempts,
    enqueuedAt: timeOf(message.enqueuedAt),
    finishedAt: message.settledAt === undefined ? undefined : timeOf(message.settledAt),
    reason: message.reason,
    response: responseOf(message),
  } satisfies InvocationStatus;
}

export function deadLetterOf(message: MessageSummary): DeadLetter {
  const { id, namespace, lane, reason, attempts } = message;
  const times = { enqueuedAt: timeOf(message.enqueuedAt), diedAt: timeOf(message.settledAt ?? 0) };
  const laneIs = message.queue === ASYNC_QUEUE ? 'function' : isEventQueue(message.queue) ? 'trigger' : 'topic';
  return { id, namespace, [laneIs]: lane, reason, attempts, ...times };
}

/** Repeated headers are joined by commas. */
function headersOf(lines: string): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [, name = '', value = ''] of lines.matchAll(/([^:]+): ([^\r]*)\r\n/g)) {
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  return Object.fromEntries(headers);
}

function destinationOf(destination: InvocationTerms['onSuccess'], namespace: string) {
  if (!destination) return undefined;
  const { function: fn, topic } = destination;
  const own = { fn: fn?.name, alias: fn?.alias, version: fn?.version };
  return { fnNs: namespace, ...own, topic: topic?.topic, mqType: topic?.messageQueueType };
}

function envelopeOf({ body: packed, namespace, lane, enqueuedAt }: Message): Record<string, unknown> | undefined {
  const call = unpackCall(packed);
  if (!call) return undefined;
  const { method, url, headers, depth, policy, onSuccess, onFailure } = call.head;
  const [path, query] = url.split(/\?(.*)/s);
  return {
    version: '1.0',
    namespace,
    function: lane,
    method,
    path,
    query,
    headers: headersOf(headers),
    body: call.body.toString('base64') || undefined,
    enqueueTime: timeOf(enqueuedAt),
    depth,
    policy: {
      maxAttempts: policy.maxAttempts,
      backoffBase: policy.backoffBaseMs * NANOSECONDS_PER_MS,
      backoffCap: policy.backoffCapMs * NANOSECONDS_PER_MS,
      maxAge: policy.maxAgeMs * NANOSECONDS_PER_MS,
      noJitter: !policy.jitter || undefined,
    },
    onSuccess: destinationOf(onSuccess, namespace),
    onFailure: destinationOf(onFailure, namespace),
  };
}

function jsonIn<T>(bytes: Uint8Array | undefined): T | undefined {
  try {
    return JSON.parse(new TextDecoder().decode(bytes)) as T;
  } catch {
    return undefined;
  }
}

export function detailOf(message: Message): DeadLetterDetail {
  const letter = deadLetterOf(message);
  if (message.queue === ASYNC_QUEUE) return { ...letter, envelope: envelopeOf(message), response: responseOf(message) };
  const contents = isEventQueue(message.queue)
    ? { event: jsonIn<QueuedEvent>(message.body) }
    : { egressJob: jsonIn<EgressJob>(message.body) };
  return { ...letter, ...contents, response: jsonIn<RecordedResponse>(message.result) };
}
