import { PlatformError } from '@isomer/service';
import { unlessAborted } from '@isomer/service/abort';
import { createInbox, type Msg, type NatsConnection, nanos, TimeoutError } from '@nats-io/transport-node';
import { BROKER_REASONS } from '../driver.ts';
import type { QueuesContext } from '../queues/broker.ts';
import type { Session } from '../queues/link.ts';
import { tooLargeToRead } from '../queues/settings.ts';
import type { Claim, Source } from '../queues/source.ts';
import { ANSWER_MS } from '../queues/wire.ts';
import { apiOf, isUnheard, type NatsLink, refusal } from './connect.ts';
import { Durable, type Wanted } from './consumer.ts';
import { messageOf } from './messages.ts';

const EXPIRED = 408;
/** The server tells its conflicts apart only by their text. */
const TOO_LARGE = /Message Size Exceeds MaxBytes/i;
/** A request that the server leaves unanswered for this long went to a consumer that is gone, or to a leader that is. */
const OVERDUE_MS = 2000;

interface NatsClaim extends Claim {
  /** Where to acknowledge it, from any connection. */
  ackSubject: string;
}

interface Joined {
  session: Session<NatsConnection>;
  stream: string;
}

export class NatsSource implements Source<NatsClaim> {
  keepMs = Number.POSITIVE_INFINITY;
  readonly #link: NatsLink;
  readonly #want: () => Wanted;
  readonly #stopping: AbortSignal;
  readonly #context: QueuesContext;
  #joined: Joined | undefined;

  /** `want` throws if the trigger cannot be served as it is. */
  constructor(link: NatsLink, want: () => Wanted, stopping: AbortSignal, context: QueuesContext) {
    this.#link = link;
    this.#want = want;
    this.#stopping = stopping;
    this.#context = context;
  }

  async take(waitMs: number, inHand: ReadonlySet<NatsClaim>): Promise<NatsClaim | 'nothing'> {
    const { subject, name } = this.#want();
    try {
      const delivered = await this.#pull(await unlessAborted(this.#join(), this.#stopping), name, waitMs);
      const message = delivered && messageOf(delivered);
      if (!message) return this.#readStatus(delivered);
      // After an outage the server may offer again what is still in hand.
      if ([...inHand].some((claim) => claim.message.offset === message.offset)) return 'nothing';
      const ackSubject = delivered.reply ?? '';
      const settle = () => this.#tell(ackSubject, '+ACK');
      return { message, ackSubject, settle, release: () => this.#tell(ackSubject, '-NAK') };
    } catch (error) {
      this.#joined = undefined;
      throw refusal(error, `read "${subject}" as consumer "${name}"`);
    }
  }

  async keep(claims: readonly NatsClaim[]): Promise<void> {
    const { client } = await this.#link.get();
    // This is all that `working()` does, but that is tied to the connection on which the message came.
    for (const { ackSubject } of claims) client.publish(ackSubject, '+WPI');
  }

  async lag(): Promise<number | undefined> {
    if (!this.#joined) return undefined;
    const [{ stream }, { name }] = [this.#joined, this.#want()];
    const api = await apiOf((await this.#link.get()).client);
    const info = await api.consumers.info(stream, name).catch((error) => {
      throw refusal(error, `look at consumer "${name}"`);
    });
    return Number(info.num_pending) + Number(info.num_ack_pending) || 0;
  }

  async leave(): Promise<void> {}

  async #join(): Promise<Joined> {
    const session = await this.#link.get();
    if (this.#joined?.session === session) return this.#joined;
    const api = await apiOf(session.client);
    const ensuring = new Durable(api, this.#want(), this.#context.log).ensure();
    const { stream, ackWaitMs } = await unlessAborted(ensuring, session.wire.lost);
    this.keepMs = Math.max(ackWaitMs / 4 || 0, 100);
    this.#joined = { session, stream };
    return this.#joined;
  }

  /** Asks for one message. Resolves to it, to a status, or to nothing if there was no answer. */
  async #pull({ session: { client, wire }, stream }: Joined, name: string, waitMs: number): Promise<Msg | undefined> {
    const { clock, limits } = this.#context;
    const { promise, resolve, reject } = Promise.withResolvers<Msg | undefined>();
    const [subject, inbox] = [`$JS.API.CONSUMER.MSG.NEXT.${stream}.${name}`, createInbox()];
    const subscription = client.subscribe(inbox, {
      callback: (error, delivered) => (error ? reject(error) : resolve(delivered)),
    });
    // By this the client hands us a refusal of the request, which it would otherwise keep to itself.
    Object.assign(subscription, { requestSubject: subject });
    const request = { batch: 1, expires: nanos(waitMs), max_bytes: limits.maxBytes };
    client.publish(subject, JSON.stringify(request), { reply: inbox });
    // A message that is already on its way must be received, or it would wait out its deadline.
    const withdraw = () => void subscription.drain().then(() => resolve(undefined), reject);
    const cancel = clock.after(waitMs + OVERDUE_MS, withdraw);
    this.#stopping.addEventListener('abort', withdraw);
    try {
      return await wire.answer(promise, waitMs + ANSWER_MS);
    } finally {
      cancel();
      this.#stopping.removeEventListener('abort', withdraw);
      subscription.unsubscribe();
    }
  }

  #readStatus(status: Msg | undefined): 'nothing' {
    const { code, description = '' } = status?.headers ?? {};
    if (code === EXPIRED) return 'nothing';
    if (TOO_LARGE.test(description)) throw tooLargeToRead(this.#context.limits);
    if (/^Exceeded/.test(description)) {
      throw new PlatformError(
        BROKER_REASONS.refused,
        `The consumer refuses our requests: ${description}. Raise that limit.`,
      );
    }
    // It was deleted, or has another leader, or the server is going. Joining again finds out which.
    this.#joined = undefined;
    if (code === undefined || code === 409) return 'nothing';
    throw new Error(`JetStream answered a request for a message with status ${code} ${description}`);
  }

  /** Resolves once the server has it, or has no use for it. */
  async #tell(ackSubject: string, word: string): Promise<void> {
    const { client, wire } = await this.#link.get(this.#stopping);
    try {
      await unlessAborted(client.request(ackSubject, word, { timeout: OVERDUE_MS }), wire.lost);
    } catch (error) {
      // Its consumer is gone, or has lost the delivery in a crash and never answers. The message then comes again.
      if (isUnheard(error) || error instanceof TimeoutError) return;
      throw refusal(error, 'acknowledge a message');
    }
  }
}
