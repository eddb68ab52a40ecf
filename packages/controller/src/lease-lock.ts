import { type Lease, leases, type Stored } from '@isomer/api';
import type { Clock } from '@isomer/service/clock';
import { errorCode } from '@isomer/service/errors';
import type { KubeClient } from './client.ts';
import type { ObjectRef } from './paths.ts';

/** Kubernetes insists on six decimals. */
const microTime = (ms: number) => new Date(ms).toISOString().replace('Z', '000Z');

/** One contender's view of a Lease. Every write is guarded by the version that it read. */
export class LeaseLock {
  /** Who held it when it was last read. */
  holder: string | undefined;
  readonly #client: KubeClient;
  readonly #ref: ObjectRef;
  readonly #identity: string;
  readonly #seconds: number;
  readonly #clock: Clock;
  #rival: { resourceVersion: string; expired: boolean; cancel: () => void } | undefined;

  constructor(client: KubeClient, ref: ObjectRef, holder: { identity: string; seconds: number; clock: Clock }) {
    this.#client = client;
    this.#ref = ref;
    this.#identity = holder.identity;
    this.#seconds = holder.seconds;
    this.#clock = holder.clock;
  }

  /** Takes or renews the Lease. False if another holds it, or got there first. */
  async claim(signal: AbortSignal): Promise<boolean> {
    const lease = await this.#client.get(leases, this.#ref, { signal });
    this.holder = lease?.spec?.holderIdentity || undefined;
    if (lease && !this.#isAvailable(lease)) return false;
    const spec = this.#claimed(lease);
    try {
      if (lease) await this.#client.replace(leases, { ...lease, spec }, { signal });
      else await this.#client.create(leases, { metadata: this.#ref, spec }, { signal });
      this.holder = this.#identity;
      return true;
    } catch (error) {
      if (errorCode(error) === 'CONFLICT' || errorCode(error) === 'ALREADY_EXISTS') return false;
      throw error;
    }
  }

  /** Lets the next contender in at once, rather than when the Lease runs out. */
  async release(signal: AbortSignal): Promise<void> {
    this.#rival?.cancel();
    this.#rival = undefined;
    for (;;) {
      const lease = await this.#client.get(leases, this.#ref, { signal });
      if (lease?.spec?.holderIdentity !== this.#identity) return;
      try {
        await this.#client.replace(leases, { ...lease, spec: { ...lease.spec, holderIdentity: '' } }, { signal });
        return;
      } catch (error) {
        // A renewal that was on its way got there first.
        if (errorCode(error) !== 'CONFLICT') throw error;
      }
    }
  }

  /** Machines disagree about the time, so a Lease has run out only when we have seen it stand still for that long. */
  #isAvailable({ metadata: { resourceVersion }, spec }: Stored<Lease>): boolean {
    if (!spec?.holderIdentity || spec.holderIdentity === this.#identity) return true;
    if (this.#rival?.resourceVersion === resourceVersion) return this.#rival.expired;
    this.#rival?.cancel();
    const cancel = this.#clock.after((spec.leaseDurationSeconds ?? this.#seconds) * 1000, () => {
      rival.expired = true;
    });
    const rival = { resourceVersion, expired: false, cancel };
    this.#rival = rival;
    return false;
  }

  #claimed(lease: Lease | undefined): Lease['spec'] {
    const now = microTime(this.#clock.now());
    const ours = { holderIdentity: this.#identity, leaseDurationSeconds: this.#seconds, renewTime: now };
    if (lease?.spec?.holderIdentity === this.#identity) return { ...lease.spec, ...ours };
    return { ...ours, acquireTime: now, leaseTransitions: lease ? (lease.spec?.leaseTransitions ?? 0) + 1 : 0 };
  }
}
