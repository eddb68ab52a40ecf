import { headers, type Msg, type MsgHdrs } from '@nats-io/transport-node';
import type { Header, Message, OutgoingMessage } from '../broker.ts';
import { bufferOf } from '../bytes.ts';
import { headersWithType } from '../queues/broker.ts';

const NAME = /^[!-9;-~]+$/;
const SUBJECT = /^[^\s.]+(\.[^\s.]+)*$/;
const isWildcard = (token: string) => token === '*' || token === '>';

export const isFilter = (text: string) => SUBJECT.test(text) && !text.split('.').slice(0, -1).includes('>');
export const isSubject = (text: string) => SUBJECT.test(text) && !text.split('.').some(isWildcard);

/** `subject` may have wildcards too, and then all that it stands for must match. */
export function matches(filter: string, subject: string): boolean {
  const [wanted, given] = [filter.split('.'), subject.split('.')];
  const isLongEnough = wanted.at(-1) === '>' ? given.length >= wanted.length : given.length === wanted.length;
  if (given.at(-1) === '>' && wanted.at(-1) !== '>') return false;
  return isLongEnough && wanted.every((token, index) => isWildcard(token) || token === given[index]);
}

function headersOf(delivered: Msg): Header[] {
  try {
    const entries = [...(delivered.headers ?? [])];
    return entries.flatMap(([name, values]) => values.map((value): Header => [name, Buffer.from(value)]));
  } catch {
    // The server stores names that the client cannot read. They must not hold the payload up.
    return [];
  }
}

/** Undefined for what is not a stream's message, such as a status. */
export function messageOf(delivered: Msg): Message | undefined {
  // $JS.ACK.[domain.account.]stream.consumer.deliveries.sequence.consumerSequence.nanoseconds.pending[.token]
  const tokens = delivered.reply?.split('.') ?? [];
  if (tokens[0] !== '$JS' || tokens[1] !== 'ACK') return undefined;
  const [offset = '', , nanoseconds] = tokens.slice(tokens.length === 9 ? 5 : 7);
  if (!/^\d{1,20}$/.test(offset)) return undefined;
  return {
    partition: '0',
    offset,
    publishedAt: Math.floor(Number(nanoseconds) / 1e6) || undefined,
    payload: delivered.data,
    headers: [...headersOf(delivered), ['Nats-Subject', Buffer.from(delivered.subject)]],
  };
}

export function headersFor(message: OutgoingMessage): MsgHdrs {
  const result = headers();
  for (const [name, value] of headersWithType(message)) {
    if (!NAME.test(name)) continue;
    // The server obeys these: by Nats-Msg-Id it would drop the copy as a repeat, and by Nats-Rollup purge the stream.
    const safeName = /^nats-/i.test(name) ? `Original-${name}` : name;
    result.append(
      safeName,
      bufferOf(value)
        .toString()
        .replace(/[\r\n]/g, ' '),
    );
  }
  return result;
}
