import type { Destination } from '@isomer/api';
import { ASYNC_QUEUE, type EgressJob, egressQueue } from '@isomer/protocol/async-calls';
import { calleeName, releaseOf } from '@isomer/protocol/versions';
import type { Leased, NewMessage } from '@isomer/statestore';
import type { FunctionTable } from '../routes/function-table.ts';
import { type Envelope, type Outcome, type Packed, packCall } from './envelope.ts';
import { termsOf } from './terms.ts';

const MAX_PAYLOAD_BYTES = 64 * 1024;
/** Of a chain of function destinations, which may be a circle. */
const MAX_DEPTH = 3;

export interface Ending {
  message: Pick<Leased, 'id' | 'namespace' | 'lane' | 'attempts'>;
  call: Packed<Envelope>;
  outcome: Packed<Outcome>;
  condition: string;
}

function reportOf({ message, call, outcome, condition }: Ending): Buffer {
  const { id: invocationId, namespace, lane, attempts } = message;
  const isOmitted = call.body.length > MAX_PAYLOAD_BYTES;
  const truncated = outcome.head.truncated || outcome.body.length > MAX_PAYLOAD_BYTES || undefined;
  const report = {
    version: '1.0',
    requestContext: { invocationId, functionRef: `${namespace}/${lane}`, condition, attempts, depth: call.head.depth },
    requestPayload: isOmitted ? undefined : call.body.toString('base64') || undefined,
    requestPayloadOmitted: isOmitted || undefined,
    responseContext: { statusCode: outcome.head.statusCode, truncated, error: outcome.head.error },
    responsePayload: outcome.body.toString('base64', 0, MAX_PAYLOAD_BYTES) || undefined,
  };
  return Buffer.from(JSON.stringify(report));
}

/** The message that tells a destination how a call ended. Undefined where the chain has gone too deep. */
export function followUpFor(
  destination: Destination,
  ending: Ending,
  functions: FunctionTable,
): NewMessage | undefined {
  const { namespace } = ending.message;
  const { depth, requestId, lineage, trace } = ending.call.head;
  const report = reportOf(ending);
  if (destination.topic) {
    const { messageQueueType, topic } = destination.topic;
    const job: EgressJob = {
      namespace,
      topic,
      contentType: 'application/json',
      payload: report.toString('base64'),
      trace,
    };
    return { queue: egressQueue(messageQueueType), namespace, lane: topic, body: Buffer.from(JSON.stringify(job)) };
  }
  if (!destination.function || depth >= MAX_DEPTH) return undefined;
  const { name } = destination.function;
  const release = releaseOf(destination.function);
  const head: Envelope = {
    method: 'POST',
    url: '/',
    headers: 'Content-Type: application/json\r\n',
    requestId,
    depth: depth + 1,
    // So that a circle of calls and destinations still meets the limit on calls between functions.
    lineage: lineage && { ...lineage, caller: ending.message.lane, parentCallId: ending.outcome.head.callId },
    release,
    trace,
    ...termsOf(functions.find(namespace, calleeName(name, release))?.target.resource),
  };
  return { queue: ASYNC_QUEUE, namespace, lane: name, body: packCall({ head, body: report }) };
}
