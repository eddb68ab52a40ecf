import { createHash } from 'node:crypto';
import { IDEMPOTENCY_KEY_HEADER } from '@isomer/protocol/workflow-triggers';
import type { Message } from '../brokers/broker.ts';
import { latin1 } from '../brokers/bytes.ts';
import type { Binding } from '../triggers/binding.ts';
import { addAttributes, attributeIn, isStructured, percentEncoded, sourceOf } from './cloud-events.ts';

/** The call is signed, so the router would take a producer's platform headers for ours. */
export const RESERVED =
  /^(x[-_](fission|isomer)[-_].*|connection|content-(length|type)|expect|host|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/i;
const NAME = /^[!#$%&'*+.^`|~\w-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
/** Printable bytes of a key stay as they are, and `decodeURIComponent` undoes the rest for text. */
const UNSAFE_IN_KEY = /[^!-$&-~]/g;
/**
 * For a message's key and headers. Servers take 16 KiB in all, and may answer more by closing the connection, which would
 * pass for an outage and hold the partition up for ever.
 */
const MAX_FORWARDED_BYTES = 12 * 1024;
/** What a line costs beside its name and value, set high enough to bound their number too. */
const LINE_BYTES = 64;
const MAX_TYPE_LENGTH = 256;

/** What is the same for all of a trigger's calls. */
interface Constants {
  headers: string[];
  /** In lower case. */
  names: Set<string>;
  source: string;
  type: string;
  /** Fission lets `spec.contentType` win for these. */
  overridesType: boolean;
}

const known = new WeakMap<Binding, Constants>();

function connectorHeaders({ brokerType, name, topic, respTopic = '', errorTopic = '' }: Binding) {
  return brokerType === 'nats-jetstream'
    ? { Topic: topic, RespTopic: respTopic, ErrorTopic: errorTopic, 'Source-Name': name }
    : {
        'KEDA-Topic': topic,
        'KEDA-Response-Topic': respTopic,
        'KEDA-Error-Topic': errorTopic,
        'KEDA-Source-Name': name,
      };
}

function constantsOf(binding: Binding): Constants {
  const { brokerType, isKeda, topic, respTopic = '', errorTopic = '' } = binding;
  const entries = Object.entries({
    'X-Fission-MQTrigger-Topic': topic,
    'X-Fission-MQTrigger-RespTopic': respTopic,
    'X-Fission-MQTrigger-ErrorTopic': errorTopic,
    ...(isKeda && connectorHeaders(binding)),
  });
  const constants = {
    headers: entries.flatMap(([name, value]) => [name, latin1(Buffer.from(value))]),
    names: new Set(entries.map(([name]) => name.toLowerCase())),
    source: sourceOf(binding),
    type: `io.fission.mqtrigger.${brokerType}`,
    overridesType: brokerType === 'rabbitmq' || (brokerType === 'kafka' && !isKeda),
  };
  known.set(binding, constants);
  return constants;
}

/** Adds the key and the headers that HTTP can carry and that fit. Returns the content type and attributes among them. */
function forward(headers: string[], message: Message, taken: ReadonlySet<string>) {
  let [room, omitted] = [MAX_FORWARDED_BYTES, 0];
  let { contentType } = message;
  let attributes: Map<string, string> | undefined;
  const fits = (name: string, value: string) => {
    const left = room - name.length - value.length - LINE_BYTES;
    if (left < 0) omitted++;
    else room = left;
    return left >= 0;
  };
  // Anything longer is left out anyway, and is not worth escaping.
  const textOf = (bytes: Uint8Array) => latin1(bytes.length > room ? bytes.subarray(0, room) : bytes);

  const key = message.key && percentEncoded(textOf(message.key), UNSAFE_IN_KEY);
  if (key !== undefined && fits('', key)) headers.push('X-Fission-MQTrigger-Key', key);
  for (const [name, bytes] of message.headers ?? []) {
    const [lowerName, value] = [name.toLowerCase(), textOf(bytes)];
    if (lowerName === 'content-type' && value.length === bytes.length) contentType ??= value;
    const attribute = attributeIn(name, value);
    if (attribute && fits(...attribute)) attributes = (attributes ?? new Map()).set(...attribute);
    if (attribute?.[0] === lowerName || taken.has(lowerName) || RESERVED.test(name)) continue;
    if (NAME.test(name) && VALUE.test(value) && fits(name, value)) headers.push(name, value);
  }
  if (omitted > 0) headers.push('X-Fission-MQTrigger-Omitted', String(omitted));
  return { contentType, attributes };
}

/** Offsets begin again in a topic that is made anew, so the time and the payload also tell messages apart. */
export function startHeaders({ uid, topic }: Binding, { partition, offset, publishedAt, payload }: Message): string[] {
  const place = JSON.stringify([uid, topic, partition, offset, publishedAt]);
  return [IDEMPOTENCY_KEY_HEADER, createHash('sha256').update(place).update(payload).digest('hex')];
}

/** What a function is told of a message: names and values in turn. */
export function callHeaders(binding: Binding, message: Message, attempt: number): string[] {
  const constants = known.get(binding) ?? constantsOf(binding);
  const headers = constants.headers.slice();
  headers.push('X-Fission-MQTrigger-Partition', message.partition, 'X-Fission-MQTrigger-Offset', message.offset);
  headers.push('X-Fission-MQTrigger-Attempt', String(attempt));
  if (message.isTombstone) headers.push('X-Fission-MQTrigger-Tombstone', 'true');

  const { contentType, attributes } = forward(headers, message, constants.names);
  const ownType =
    contentType && contentType.length <= MAX_TYPE_LENGTH && VALUE.test(contentType) ? contentType : undefined;
  const isEnvelope = isStructured(ownType);
  const keepsOwn = !constants.overridesType || isEnvelope || attributes?.has('ce-specversion');
  const type = keepsOwn ? (ownType ?? binding.contentType) : (binding.contentType ?? ownType);
  if (type) headers.push('Content-Type', type);
  if (!isStructured(type)) addAttributes(headers, message, constants, attributes);
  return headers;
}
