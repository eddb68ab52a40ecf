import type { InstanceAddress } from '@isomer/protocol/link';
import type { Clock } from '@isomer/service';
import type { Instance } from '../drivers/driver.ts';
import { enforcedMemoryMb, type Terms } from '../revisions/revision.ts';

/** The least time that a doubted instance gets to answer. */
const PROBE_MS = 1000;

/**
 * - `standby`: loaded, and waiting for the rest of its rollout.
 * - `draining`: takes no new calls; routers may still have some on it.
 * - `stopping`: every router has let go, and it is finishing its background work.
 */
export type MemberState = 'standby' | 'serving' | 'draining' | 'stopping';

export type RetireCause = 'idle' | 'replaced' | 'spent' | 'unresponsive';

/** An instance, as part of its function's fleet. */
export class Member {
  readonly instance: Instance;
  readonly revision: Terms;
  readonly startedAt: number;
  state: MemberState = 'standby';
  lastUsedAt: number;
  /** No router has reported a call on it yet. */
  fresh = true;
  /** The routers that have, and so are known to have heard of it. */
  readonly usedBy = new WeakSet<object>();
  /** Kubernetes is removing it, so it cannot return to service. */
  isLeaving = false;
  /** It was told to stop with no regard for its calls. */
  isCutShort = false;
  retiredFor: RetireCause | undefined;
  cancelDrain: (() => void) | undefined;
  #probing: { until: number; giveUp: AbortController; cancelTimer(): void } | undefined;

  constructor(instance: Instance, revision: Terms, now: number) {
    this.instance = instance;
    this.revision = revision;
    this.startedAt = now;
    this.lastUsedAt = now;
  }

  get address(): InstanceAddress {
    const { id, host, port, refuses } = this.instance;
    const { slots, onceOnly, id: revision } = this.revision;
    const memoryMb = enforcedMemoryMb(this.revision);
    return { id, host, port, refuses, slots, onceOnly, revision, ...(memoryMb && { memoryMb }) };
  }

  /**
   * Finds out whether the runtime still answers. A slow instance is not a dead one: it has `patienceMs`, the rest of
   * the unanswered call's time. Doubts that arrive meanwhile share the probe and its one `verdict`.
   */
  examine(patienceMs: number, clock: Clock, verdict: (responsive: boolean) => void): void {
    const waitMs = patienceMs + (this.instance.probeMs ?? PROBE_MS);
    const earlier = this.#probing;
    if (earlier && earlier.until <= clock.now() + waitMs) return;
    earlier?.cancelTimer();
    const giveUp = earlier?.giveUp ?? new AbortController();
    this.#probing = { until: clock.now() + waitMs, giveUp, cancelTimer: clock.after(waitMs, () => giveUp.abort()) };
    if (earlier) return;
    const conclude = (responsive: boolean) => {
      this.#probing?.cancelTimer();
      this.#probing = undefined;
      verdict(responsive);
    };
    this.instance.probe(giveUp.signal).then(
      () => conclude(true),
      () => conclude(false),
    );
  }
}
