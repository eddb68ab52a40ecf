/** What goes to a trigger's response and error topics. */
import type { Reply } from '@isomer/router-client';
import type { Header, Message, OutgoingMessage } from '../brokers/broker.ts';
import { latin1 } from '../brokers/bytes.ts';
import type { Binding } from '../triggers/binding.ts';
import { attributeFor } from './cloud-events.ts';
import type { Failure } from './dead-letters.ts';
import { RESERVED } from './headers.ts';

const ERROR_PREFIX = 'X-Fission-MQTrigger-Error-';

/** Fission's records have Go's spelling, and a broker's consumers may mind the case. */
const canonical = (name: string) => name.replace(/(?<=^|-)[a-z]/g, (letter) => letter.toUpperCase());

export function responseRecord({ brokerType }: Binding, reply: Reply): OutgoingMessage {
  const headers: Header[] = [];
  for (const [name, values = []] of Object.entries(reply.headers)) {
    if (name === 'date' || RESERVED.test(name)) continue;
    for (const value of [values].flat()) {
      const isAttribute = name.startsWith('ce-');
      headers.push(
        isAttribute ? attributeFor(brokerType, name, value) : [canonical(name), Buffer.from(value, 'latin1')],
      );
    }
  }
  return { payload: reply.body, contentType: reply.contentType, headers };
}

/** The original, and why it failed in place of what an earlier failure said. */
export function errorRecord(binding: Binding, message: Message, { reason, attempts, reply }: Failure): OutgoingMessage {
  const { payload, isTombstone, contentType, key, headers = [] } = message;
  const counter = headers.findLast(([name]) => name === 'RecycleCounter')?.[1];
  const rounds = Number(/^\d{1,9}$/.exec(counter ? latin1(counter) : '')?.[0] ?? 0);
  const why = Object.entries({
    MessageSource: binding.topic,
    RecycleCounter: rounds + 1,
    [`${ERROR_PREFIX}Reason`]: reason,
    [`${ERROR_PREFIX}Status`]: reply.status,
    [`${ERROR_PREFIX}Attempts`]: attempts,
    [`${ERROR_PREFIX}Trigger`]: binding.name,
    [`${ERROR_PREFIX}Partition`]: message.partition,
    [`${ERROR_PREFIX}Offset`]: message.offset,
    [`${ERROR_PREFIX}Call-Id`]: reply.callId ?? 'none',
  }).map(([name, value]): Header => [name, Buffer.from(String(value))]);
  const own = headers.filter(([name]) => !why.some(([ours]) => ours === name));
  return { payload, isTombstone, contentType, key, headers: [...own, ...why] };
}
