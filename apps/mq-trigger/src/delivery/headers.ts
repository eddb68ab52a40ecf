import type { Message } from '../brokers/broker.ts';
import type { Binding } from '../triggers/binding.ts';

/** The call is signed, so the router would take a producer's platform headers for ours. */
const RESERVED =
  /^(x[-_](fission|isomer)[-_].*|connection|content-(length|type)|expect|host|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/i;
const NAME = /^[!#$%&'*+.^`|~\w-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** A key is any bytes. Printable ones stay as they are, and `decodeURIComponent` undoes the rest for text. */
const escapeKey = (key: Uint8Array) =>
  Buffer.from(key)
    .toString('latin1')
    .replace(/[^!-$&-~]/g, (byte) => `%${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`);

/** What a function is told of a message. A header of the message that HTTP cannot carry is left out. */
export function callHeaders(binding: Binding, message: Message, attempt: number): Record<string, string> {
  const own = Object.entries(message.headers ?? {})
    .map(([name, value]) => [name, Buffer.from(value).toString('latin1')] as const)
    .filter(([name, value]) => NAME.test(name) && !RESERVED.test(name) && VALUE.test(value));
  const contentType =
    message.contentType && VALUE.test(message.contentType) ? message.contentType : binding.contentType;
  return {
    ...Object.fromEntries(own),
    ...(contentType && { 'Content-Type': contentType }),
    'X-Fission-MQTrigger-Topic': binding.topic,
    'X-Fission-MQTrigger-RespTopic': binding.respTopic ?? '',
    'X-Fission-MQTrigger-ErrorTopic': binding.errorTopic ?? '',
    'X-Fission-MQTrigger-Partition': message.partition,
    'X-Fission-MQTrigger-Offset': message.offset,
    'X-Fission-MQTrigger-Attempt': String(attempt),
    ...(message.key && { 'X-Fission-MQTrigger-Key': escapeKey(message.key) }),
  };
}
