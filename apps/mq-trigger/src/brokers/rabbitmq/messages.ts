import { isUtf8 } from 'node:buffer';
import { createHash, randomUUID } from 'node:crypto';
import type { ConsumeMessage, Options } from 'amqplib';
import type { Header, Message, OutgoingMessage } from '../broker.ts';
import { bufferOf } from '../bytes.ts';
import { MAX_NAME_BYTES } from './connect.ts';

/** Properties travel as these headers, so that a function sees and sets them, and the error topic keeps them. */
const PROPERTIES = new Map([
  ['amqp-message-id', 'messageId'],
  ['amqp-correlation-id', 'correlationId'],
  ['amqp-reply-to', 'replyTo'],
  ['amqp-type', 'type'],
  ['amqp-app-id', 'appId'],
  ['amqp-content-encoding', 'contentEncoding'],
] as const);
/** RabbitMQ would send copies to the queues that these name, or close the channel over their type. */
const OBEYED = new Set(['CC', 'BCC']);

const fitsName = (text: string) => Buffer.byteLength(text) <= MAX_NAME_BYTES;

function bytesOf(value: unknown): Buffer {
  if (Buffer.isBuffer(value)) return value;
  // amqplib wraps a timestamp or a decimal, to say which it is.
  const plain = Object.hasOwn(Object(value), '!') ? Object(value).value : value;
  if (typeof plain !== 'object') return Buffer.from(String(plain));
  try {
    return Buffer.from(JSON.stringify(plain, (_, inner) => (typeof inner === 'bigint' ? String(inner) : inner)));
  } catch {
    return Buffer.from('(nested too deeply)');
  }
}

/** RabbitMQ gives a message no lasting number. A producer's id is not always unique, so the body counts too. */
function offsetOf({ properties: { messageId }, content }: ConsumeMessage): string {
  if (!messageId) return randomUUID();
  return createHash('sha256').update(JSON.stringify(messageId)).update(content).digest('hex').slice(0, 32);
}

export function messageOf(delivered: ConsumeMessage): Message {
  const { properties, content } = delivered;
  const headers = Object.entries(properties.headers ?? {}).flatMap(([name, values]) =>
    [values].flat().map((value): Header => [name, bytesOf(value)]),
  );
  for (const [name, key] of PROPERTIES) if (properties[key]) headers.push([name, bytesOf(properties[key])]);
  return {
    partition: '0',
    offset: offsetOf(delivered),
    publishedAt: Number(properties.timestamp) * 1000 || undefined,
    payload: content,
    contentType: properties.contentType,
    headers,
  };
}

export function optionsFor({ headers = [], contentType }: OutgoingMessage): Options.Publish {
  const options: Options.Publish = { persistent: true, mandatory: true };
  if (contentType && fitsName(contentType)) options.contentType = contentType;
  const table = new Map<string, (string | Buffer)[]>();
  for (const [given, bytes] of headers) {
    const value = isUtf8(bytes) ? bufferOf(bytes).toString() : bufferOf(bytes);
    const property = (PROPERTIES as ReadonlyMap<string, 'type'>).get(given.toLowerCase());
    const name = OBEYED.has(given) || given === '!' ? `Original-${given}` : given;
    if (property && typeof value === 'string' && fitsName(value)) options[property] = value;
    else if (fitsName(name) && !table.get(name)?.push(value)) table.set(name, [value]);
  }
  const entries = [...table].map(([name, values]) => [name, values.length === 1 ? values[0] : values]);
  return { ...options, headers: Object.fromEntries(entries) };
}
