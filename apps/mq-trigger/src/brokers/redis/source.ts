import { unlessAborted } from '@isomer/service/abort';
import type { Redis } from 'ioredis';
import type { QueuesContext } from '../queues/broker.ts';
import type { Session } from '../queues/link.ts';
import type { Claim, Source } from '../queues/source.ts';
import { type Argument, type RedisLink, send } from './connect.ts';

/** How often a replica asks whether the one that has a message in hand has stopped. */
const TURN_MS = 1000;

export interface RedisOptions extends QueuesContext {
  link: RedisLink;
  newLink(): RedisLink;
  ackWaitMs: number;
}

/** There is no message, and this command blocks until there may be one. It takes nothing, so cutting it loses nothing. */
export interface Empty {
  watch(ms: number): [string, ...Argument[]];
}

/** What lists and streams share: a message is claimed by a script that never waits, and waiting is done apart. */
export abstract class RedisSource<C extends Claim> implements Source<C> {
  readonly keepMs: number;
  protected readonly options: RedisOptions;
  readonly #stopping: AbortSignal;
  readonly #watching: RedisLink;

  constructor(options: RedisOptions, stopping: AbortSignal) {
    this.options = options;
    this.keepMs = options.ackWaitMs / 4;
    this.#stopping = stopping;
    this.#watching = options.newLink();
    stopping.addEventListener('abort', () => this.#watching.close(), { once: true });
  }

  /** `busy`: order forbids another message while somebody has one in hand. `again`: it has only tidied up. */
  protected abstract claim(session: Session<Redis>, inHand: ReadonlySet<C>): Promise<C | Empty | 'busy' | 'again'>;
  abstract keep(claims: readonly C[]): Promise<void>;
  abstract lag(): Promise<number | undefined>;
  abstract leave(): Promise<void>;

  async take(longestMs: number, inHand: ReadonlySet<C>): Promise<C | 'nothing'> {
    // Nothing wakes us when somebody else's claim runs out.
    const waitMs = Math.min(longestMs, this.options.ackWaitMs);
    const found = await this.claim(await this.session(), inHand);
    if (found === 'again') return 'nothing';
    if (found === 'busy') await this.options.clock.sleep(Math.min(waitMs, TURN_MS, this.keepMs), this.#stopping);
    else if ('message' in found) return found;
    else {
      const session = await this.#watching.get(this.#stopping);
      await unlessAborted(send(session, found.watch(waitMs), waitMs), this.#stopping);
    }
    return 'nothing';
  }

  /** A reader that is stopping uses the connection that there is, and waits for no other. */
  protected session(): Promise<Session<Redis>> {
    return this.options.link.get(this.#stopping);
  }
}
