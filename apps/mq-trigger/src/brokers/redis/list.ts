import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import type { Binding } from '../../triggers/binding.ts';
import type { Session } from '../queues/link.ts';
import { refuseLoop, tooLargeToRead } from '../queues/settings.ts';
import type { Claim } from '../queues/source.ts';
import { send } from './connect.ts';
import { claimHead, countUnsettled, keysOf, OUTCOMES, release, renew, settle } from './list-scripts.ts';
import { type Empty, type RedisOptions, RedisSource } from './source.ts';

interface ListClaim extends Claim {
  token: string;
}

export class ListSource extends RedisSource<ListClaim> {
  readonly #binding: Binding;
  readonly #list: string;
  readonly #keys: string[];
  /** It changes only once a message has arrived under it, so a reply that is lost strands nothing. */
  #token: string;

  constructor(options: RedisOptions, binding: Binding, stopping: AbortSignal) {
    super(options, stopping);
    this.#binding = binding;
    this.#list = binding.topic;
    this.#keys = keysOf(this.#list);
    this.#token = this.#newToken();
  }

  protected async claim(session: Session<Redis>): Promise<ListClaim | Empty | 'busy'> {
    const { ackWaitMs, limits } = this.options;
    const [list, keys, token] = [this.#list, this.#keys, this.#token];
    refuseLoop(this.#binding, (output) => output === list);
    const found = await claimHead(session, keys, token, ackWaitMs, Number(limits.concurrent === 1), limits.maxBytes);
    if (found === OUTCOMES.tooLarge) throw tooLargeToRead(limits);
    if (found === OUTCOMES.busy) return 'busy';
    // Moving the head to where it is changes nothing, and is the only way to wait for a list without taking from it.
    if (typeof found === 'number') return { watch: (ms) => ['BLMOVE', list, list, 'LEFT', 'LEFT', ms / 1000] };
    const [id, payload] = found;
    if (!Buffer.isBuffer(payload)) throw new Error('it answered with something other than a message');
    this.#token = this.#newToken();
    return {
      token,
      message: { partition: '0', offset: String(BigInt(String(id))), payload },
      settle: async () => void (await settle(await this.session(), keys, token)),
      release: async () => void (await release(await this.session(), keys, token)),
    };
  }

  async keep(claims: readonly ListClaim[]): Promise<void> {
    const { link, ackWaitMs } = this.options;
    await renew(await link.get(), this.#keys, ackWaitMs, ...claims.map(({ token }) => token));
  }

  async lag(): Promise<number> {
    return Number(await countUnsettled(await this.session(), this.#keys));
  }

  async leave(): Promise<void> {
    await release(await this.session(), this.#keys, this.#token);
  }

  #newToken(): string {
    return `${this.#binding.uid}:${randomUUID()}`;
  }
}

/** What the trigger's replicas still hold goes back to the list. */
export async function forgetList({ link }: RedisOptions, binding: Binding): Promise<void> {
  const [session, list] = [await link.get(), binding.topic];
  const keys = keysOf(list);
  await release(session, keys, `${binding.uid}:`);
  await send(session, ['DEL', ...keys.slice(-1)]);
}
