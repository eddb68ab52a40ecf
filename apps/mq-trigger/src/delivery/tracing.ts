/** A trace crosses a broker in a message's headers. */
import { type Span, type TraceContext, type Tracer, traceContextOf } from '@isomer/service/tracing';
import type { Header, Message, OutgoingMessage } from '../brokers/broker.ts';
import { latin1 } from '../brokers/bytes.ts';
import type { Binding } from '../triggers/binding.ts';

/** Far more than any header of a trace has. */
const MAX_VALUE_BYTES = 1024;
const W3C = ['traceparent', 'tracestate'];

function headerOf({ headers }: OutgoingMessage, lowerName: string): string | undefined {
  const value = headers?.findLast(([name]) => name.toLowerCase() === lowerName)?.[1];
  return value && value.length <= MAX_VALUE_BYTES ? latin1(value) : undefined;
}

export function traceOf(message: OutgoingMessage): TraceContext | undefined {
  const traceparent = headerOf(message, 'traceparent');
  return traceparent ? traceContextOf(traceparent, headerOf(message, 'tracestate')) : undefined;
}

/** In place of the trace that it had. A `tracer` adds its other formats. */
export function withTrace<M extends OutgoingMessage>(message: M, trace: TraceContext | undefined, tracer?: Tracer): M {
  if (!trace) return message;
  const replaced = tracer?.headerNames ?? W3C;
  const kept = message.headers?.filter(([name]) => !replaced.includes(name.toLowerCase())) ?? [];
  const added = Object.entries(tracer?.headersFor(trace) ?? trace).map(
    ([name, value]): Header => [name, Buffer.from(value)],
  );
  return { ...message, headers: [...kept, ...added] };
}

export function startProcessing(tracer: Tracer, binding: Binding, message: Message): Span {
  return tracer.start(`process ${binding.topic}`, {
    kind: 'consumer',
    parent: tracer.extract((name) => headerOf(message, name), 'platform'),
    attributes: {
      'isomer.namespace': binding.namespace,
      'isomer.trigger.name': binding.name,
      'messaging.system': binding.brokerType,
      'messaging.operation.type': 'process',
      'messaging.destination.name': binding.topic,
      'messaging.destination.partition.id': message.partition,
      'messaging.message.id': message.offset,
    },
  });
}
