/** CloudEvents 1.0 in binary mode, between the bindings of the brokers and that of HTTP. */
import type { Header, Message } from '../brokers/broker.ts';
import type { Binding } from '../triggers/binding.ts';

/** Kafka has `ce_`, NATS `ce-`, and AMQP the two long forms. */
const ATTRIBUTE = /^(ce[-_]|cloudevents[_:])([a-z0-9]+)$/i;
const STRUCTURED = /^application\/cloudevents/i;
/** As HTTP's binding escapes a value. NATS's does the same, so there a `%` is an escape already. */
const UNSAFE = /[^!#$&-~]/g;
const UNSAFE_BUT_PERCENT = /[^!#-~]/g;
/** The last moment that RFC 3339 can write. */
const MAX_TIME = Date.UTC(10_000, 0) - 1;

/** `text` has a character for each byte. */
export const percentEncoded = (text: string, unsafe = UNSAFE) =>
  text.replace(unsafe, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

export const isStructured = (contentType: string | undefined) =>
  contentType !== undefined && STRUCTURED.test(contentType);

/** A producer's header as an HTTP header, if it is an attribute. */
export function attributeIn(name: string, value: string): [name: string, value: string] | undefined {
  const [, prefix, attribute] = ATTRIBUTE.exec(name) ?? [];
  if (!prefix || !attribute) return undefined;
  return [`ce-${attribute.toLowerCase()}`, percentEncoded(value, prefix[2] === '-' ? UNSAFE_BUT_PERCENT : UNSAFE)];
}

export function sourceOf({ namespace, name, topic }: Binding): string {
  const uri = `/apis/fission.io/v1/namespaces/${namespace}/messagequeuetriggers/${name}#${encodeURIComponent(topic)}`;
  return percentEncoded(uri);
}

/** Adds the producer's attributes, and ours for those that it lacks. An event of its own gets only the required ones. */
export function addAttributes(
  headers: string[],
  { partition, offset, publishedAt }: Message,
  ours: { source: string; type: string },
  given: ReadonlyMap<string, string> | undefined,
): void {
  const add = (name: string, value: string) => given?.has(name) || headers.push(name, value);
  add('ce-specversion', '1.0');
  add('ce-id', percentEncoded(`${partition}/${offset}`));
  add('ce-source', ours.source);
  add('ce-type', ours.type);
  const hasTime = publishedAt !== undefined && publishedAt > 0 && publishedAt <= MAX_TIME;
  if (hasTime && !given?.has('ce-specversion')) add('ce-time', new Date(publishedAt).toISOString());
  // The binding has Content-Type in its place.
  for (const [name, value] of given ?? []) if (name !== 'ce-datacontenttype') headers.push(name, value);
}

/** A reply's `ce-` header in the binding of a broker. */
export function attributeFor(brokerType: string, name: string, value: string): Header {
  const prefix = { kafka: 'ce_', rabbitmq: 'cloudEvents_' }[brokerType];
  if (!prefix) return [name, Buffer.from(value, 'latin1')];
  const decoded = value.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return [prefix + name.slice('ce-'.length), Buffer.from(decoded, 'latin1')];
}
