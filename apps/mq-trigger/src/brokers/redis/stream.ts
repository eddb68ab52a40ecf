import { randomUUID } from 'node:crypto';
import { PlatformError } from '@isomer/service';
import type { Redis } from 'ioredis';
import type { Binding } from '../../triggers/binding.ts';
import type { Header, Message, OutgoingMessage } from '../broker.ts';
import { bufferOf } from '../bytes.ts';
import { BROKER_REASONS, type Connection } from '../driver.ts';
import { headersWithType } from '../queues/broker.ts';
import type { Session } from '../queues/link.ts';
import { defaultName, MAX_CONCURRENT, refuseLoop } from '../queues/settings.ts';
import type { Claim } from '../queues/source.ts';
import { type Argument, replyCodeOf, send } from './connect.ts';
import { type Empty, type RedisOptions, RedisSource } from './source.ts';
import { CONSUMER_PREFIX, claimNext, countUnsettled, type Entry, release, renew, sweep } from './stream-scripts.ts';

const payloadFieldOf = (connection: Connection) => connection.get('payloadField') ?? 'payload';
const streamOf = (connection: Connection, binding: Binding) => connection.get('stream') ?? binding.topic;
const groupOf = (connection: Connection, binding: Binding) => connection.get('consumerGroup') ?? defaultName(binding);

/** An entry without the payload field is sent as a JSON object. Its fields are headers too, which keep their bytes. */
function messageOf([id, values]: Entry, payloadField: string): Message {
  const offset = String(id);
  if (!/^\d{1,20}-\d{1,20}$/.test(offset) || !values.every(Buffer.isBuffer)) {
    throw new Error('it answered with something other than an entry');
  }
  const headers = values.flatMap((value, at): Header[] => (at % 2 ? [[String(values[at - 1]), value]] : []));
  const place = { partition: '0', offset, publishedAt: Number.parseInt(offset, 10) };
  const body = headers.find(([name]) => name === payloadField);
  if (body) return { ...place, payload: body[1], headers: headers.filter((header) => header !== body) };
  const object = Object.fromEntries(headers.map(([name, value]) => [name, String(value)]));
  return { ...place, payload: Buffer.from(JSON.stringify(object)), contentType: 'application/json', headers };
}

export function fieldsOf(connection: Connection, message: OutgoingMessage): Argument[] {
  const payloadField = payloadFieldOf(connection);
  // Most clients read an entry into a map, where a header of that name would replace the payload.
  const rename = (name: string) => (name === payloadField ? `Original-${name}` : name);
  const headers = headersWithType(message).flatMap(([name, value]) => [rename(name), bufferOf(value)]);
  return [payloadField, bufferOf(message.payload), ...headers];
}

export class StreamSource extends RedisSource<Claim> {
  dropped = 0;
  readonly #binding: Binding;
  readonly #stream: string;
  /** The group, and this replica in it. */
  readonly #names: [string, string];
  #joined: Session<Redis> | undefined;

  constructor(options: RedisOptions, binding: Binding, stopping: AbortSignal) {
    super(options, stopping);
    this.#binding = binding;
    this.#stream = streamOf(options.connection, binding);
    this.#names = [groupOf(options.connection, binding), CONSUMER_PREFIX + randomUUID()];
  }

  protected async claim(
    session: Session<Redis>,
    inHand: ReadonlySet<Claim>,
  ): Promise<Claim | Empty | 'busy' | 'again'> {
    const { ackWaitMs, limits, connection } = this.options;
    const [stream, names] = [this.#stream, this.#names];
    const held = new Set([...inHand].map(({ message }) => message.offset));
    if (this.#joined !== session) await this.#join(session, held);
    // If this fails, the group may be gone, or an entry ours without our knowing.
    this.#joined = undefined;
    const found = await claimNext(session, [stream], ...names, ackWaitMs, Number(limits.concurrent === 1));
    this.#joined = session;
    if (typeof found === 'number') {
      this.dropped += found;
      return found === 0 ? 'busy' : 'again';
    }
    if (!Array.isArray(found)) return { watch: (ms) => ['XREAD', 'COUNT', 1, 'BLOCK', ms, 'STREAMS', stream, found] };
    const message = messageOf(found, payloadFieldOf(connection));
    const id = message.offset;
    // After an outage, what we still have in hand looks abandoned.
    if (held.has(id)) return 'busy';
    return {
      message,
      settle: async () => send(await this.session(), ['XACK', stream, names[0], id]),
      release: async () => void (await release(await this.session(), [stream], ...names, id)),
    };
  }

  async keep(claims: readonly Claim[]): Promise<void> {
    const ids = claims.map(({ message }) => message.offset);
    await renew(await this.options.link.get(), [this.#stream], ...this.#names, ...ids);
  }

  async lag(): Promise<number | undefined> {
    const count = await countUnsettled(await this.session(), [this.#stream], ...this.#names);
    return typeof count === 'number' ? count : undefined;
  }

  async leave(): Promise<void> {
    await this.#tidy(await this.session(), new Set());
  }

  async #join(session: Session<Redis>, held: ReadonlySet<string>): Promise<void> {
    const [stream, [group]] = [this.#stream, this.#names];
    refuseLoop(this.#binding, (output) => output === stream);
    if (!(await send(session, ['EXISTS', stream]))) {
      const message = `Redis has no stream "${stream}". The trigger starts with its first entry.`;
      throw new PlatformError(BROKER_REASONS.noTopic, message);
    }
    await send(session, ['XGROUP', 'CREATE', stream, group, '0']).catch((error) => {
      // A full Redis refuses before it looks. If there is no group, the next command says so.
      if (replyCodeOf(error) !== 'BUSYGROUP' && replyCodeOf(error) !== 'OOM') throw error;
    });
    await this.#tidy(session, held);
  }

  /** Gives back what is ours in Redis but not in hand, as after a reply that was lost. */
  async #tidy(session: Session<Redis>, held: ReadonlySet<string>): Promise<void> {
    const [stream, [group, me]] = [this.#stream, this.#names];
    const ours = await send<[Buffer][]>(session, ['XPENDING', stream, group, '-', '+', 2 * MAX_CONCURRENT, me]);
    const strays = ours.map(([id]) => String(id)).filter((id) => !held.has(id));
    if (strays.length > 0) await release(session, [stream], group, me, ...strays);
    await sweep(session, [stream], group, me);
  }
}

/** The entries stay. So does a group that the user named, which keeps the place for a trigger that is made again. */
export async function forgetGroup({ link, connection }: RedisOptions, binding: Binding): Promise<void> {
  const [stream, group] = [streamOf(connection, binding), groupOf(connection, binding)];
  if (group !== defaultName(binding)) return;
  const session = await link.get();
  if (String(await send(session, ['TYPE', stream])) !== 'stream') return;
  await send(session, ['XGROUP', 'DESTROY', stream, group]);
}
