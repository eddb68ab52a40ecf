import type { Message } from '../broker.ts';

/** A message that the broker has set aside for this replica. */
export interface Claim {
  message: Message;
  /** In place of the subscription's, if the claim can end sooner. */
  stopping?: AbortSignal;
  /** May be repeated after it has rejected. */
  settle(): Promise<void>;
  /** Gives it back, to be delivered next. If that fails, the broker takes it back in time. */
  release(): Promise<void>;
}

/** One trigger's messages on one replica. Any method may reject, and is then called again. */
export interface Source<C extends Claim = Claim> {
  /** How often `keep` must be called. */
  readonly keepMs: number;
  /** How many messages the broker has discarded before they were delivered, as far as this replica has seen. */
  readonly dropped?: number;
  /**
   * Waits for a message for about `waitMs` at most, and no longer once the subscription is stopping. `standby` says at
   * once that another replica is the reader. One call runs at a time.
   */
  take(waitMs: number, inHand: ReadonlySet<C>): Promise<C | 'nothing' | 'standby'>;
  /** Only where the broker sends unasked: it is to stop, until a later `take`. What has come cannot be given back alone. */
  pause?(): void;
  /** Tells the broker that these are still in hand. */
  keep(claims: readonly C[]): Promise<void>;
  /** The messages that are not settled, if the broker knows. */
  lag(): Promise<number | undefined>;
  /** Called last, with nothing in hand. */
  leave(): Promise<void>;
}
