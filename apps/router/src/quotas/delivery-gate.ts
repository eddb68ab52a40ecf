import { type Clock, Totals } from '@isomer/service';
import type { Lane, Settlement } from '@isomer/statestore';
import type { Delivered } from '../async/delivery.ts';
import type { Pauses } from '../async/pauses.ts';
import { isSuccess } from '../async/verdict.ts';
import type { Quotas } from './quotas.ts';
import type { TenantGate } from './tenant-gate.ts';

/** Back to the store, with no attempt used. It is `capacityOf` that keeps it there for as long as need be. */
export const HELD: Settlement = { action: 'release', delayMs: 250 };

/** The executor may hear of a suspension, and end the instances, this much sooner than a router. */
const LAG_MS = 1000;

const keyOf = ({ namespace, lane }: Pick<Lane, 'namespace' | 'lane'>) => `${namespace}/${lane}`;

/** Keeps asynchronous calls in the store while their namespace is paused or at a quota. */
export class DeliveryGate {
  readonly #quotas: Quotas;
  readonly #pauses: Pauses;
  readonly #clock: Clock;
  /** Tenants' deliveries that are under way, by lane. */
  readonly #inHand = new Totals();

  constructor(quotas: Quotas, pauses: Pauses, clock: Clock) {
    this.#pauses = pauses;
    this.#clock = clock;
    this.#quotas = quotas;
  }

  /** It is asked only about calls that are due, so a yes is noted as having kept one waiting. */
  isPaused(namespace: string): boolean {
    const isPaused = this.#quotas.isPaused(namespace);
    if (isPaused) this.#pauses.note(namespace);
    return isPaused;
  }

  capacityOf(lane: Lane): number {
    if (this.isPaused(lane.namespace)) return 0;
    const gate = this.#quotas.gateOf(lane.namespace);
    return gate ? this.#inHand.of(keyOf(lane)) + gate.room() : Number.POSITIVE_INFINITY;
  }

  /** `deliver` must have the gate hold its call, if it is given one. */
  async pass(
    lane: Pick<Lane, 'namespace' | 'lane'>,
    signal: AbortSignal,
    deliver: (gate: TenantGate | undefined) => Promise<Delivered | undefined>,
  ): Promise<Delivered | undefined | 'held'> {
    const gate = this.#quotas.gateOf(lane.namespace);
    if (gate) this.#inHand.add(keyOf(lane), 1);
    try {
      if (gate && (await gate.enter())) return 'held';
      if (signal.aborted) return void gate?.leave();
      const delivered = await deliver(gate);
      if (!delivered || isSuccess(delivered.head.statusCode)) return delivered;
      // A 429 uses no attempt in any case.
      const isLost = delivered.head.statusCode === 0 && delivered.turnedAway?.status !== 429;
      const isInDoubt = gate && isLost && !this.isPaused(lane.namespace);
      if (isInDoubt) await this.#clock.sleep(LAG_MS, signal).catch(() => {});
      // If so, it was cut, or lost its function, its instance or its state, through no fault of its own.
      return this.isPaused(lane.namespace) ? 'held' : delivered;
    } finally {
      if (gate) this.#inHand.add(keyOf(lane), -1);
    }
  }
}
