import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from '@isomer/service';
import { type Clock, systemClock } from '@isomer/service/clock';
import { describeError, PlatformError } from '@isomer/service/errors';
import type { KubeClient } from './client.ts';
import { LeaseLock } from './lease-lock.ts';

export interface ElectionOptions {
  /** Of the Lease. */
  namespace: string;
  name: string;
  log: Logger;
  clock?: Clock | undefined;
  /** Must differ between contenders. By default, the host's name and a random id. */
  identity?: string | undefined;
  /** How long a leader that dies goes unreplaced. 15 by default. */
  leaseSeconds?: number | undefined;
}

export interface Election {
  readonly isLeader: boolean;
  /** The identity of whoever held the Lease when it was last read. */
  readonly holder: string | undefined;
  /** Ends the term if there is one, waits for `lead` to return, and gives up the Lease. */
  stop(): Promise<void>;
}

type Lead = (signal: AbortSignal) => void | Promise<void>;

/** The last third of a Lease is the time that an unconfirmed leader has to wind down. */
const TRUSTED_SHARE = 2 / 3;
const POLL_SHARE = 2 / 15;
const RELEASE_MS = 2000;

class Contender implements Election {
  readonly #lock: LeaseLock;
  readonly #lead: Lead;
  readonly #log: Logger;
  readonly #clock: Clock;
  readonly #leaseMs: number;
  readonly #campaign = new AbortController();
  readonly #requests = new AbortController();
  readonly #campaignEnded: Promise<void>;
  #term: { controller: AbortController; work: Promise<void> } | undefined;
  #cancelExpiry: (() => void) | undefined;
  #stopped: Promise<void> | undefined;

  constructor(client: KubeClient, options: ElectionOptions, lead: Lead) {
    const { namespace, name, clock = systemClock, leaseSeconds: seconds = 15 } = options;
    const identity = options.identity ?? `${hostname()}_${randomUUID()}`;
    this.#lock = new LeaseLock(client, { namespace, name }, { identity, seconds, clock });
    this.#lead = lead;
    this.#log = options.log.child({ lease: name });
    this.#clock = clock;
    this.#leaseMs = seconds * 1000;
    this.#campaignEnded = this.#run(this.#campaign.signal);
  }

  get isLeader(): boolean {
    return this.#term?.controller.signal.aborted === false;
  }

  get holder(): string | undefined {
    return this.#lock.holder;
  }

  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  async #stop(): Promise<void> {
    // The Lease is still renewed while the leader winds down, so that no rival starts beside it.
    this.#endTerm('this process is stopping');
    await this.#term?.work;
    this.#campaign.abort();
    // A claim that is cut may still be written, after the release has looked. So it gets time to end.
    const deadline = setTimeout(() => this.#requests.abort(), RELEASE_MS);
    await this.#campaignEnded;
    clearTimeout(deadline);
    this.#cancelExpiry?.();
    await this.#release();
  }

  async #run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      // Work that hangs after its term has ended must not keep the Lease from a healthy rival.
      const deposed = this.#term && !this.isLeader && !this.#stopped;
      const startedAt = this.#clock.now();
      if (!deposed) await this.#claim(this.#requests.signal);
      // A slow attempt must leave time for another, and a clock that is set back must not lengthen the pause.
      const tookMs = Math.max(0, this.#clock.now() - startedAt);
      await this.#clock.sleep(Math.max(0, this.#leaseMs * POLL_SHARE - tookMs), signal).catch(() => {});
    }
  }

  async #claim(signal: AbortSignal): Promise<void> {
    // Counted from before the request: a rival's count can only start after it.
    const cancelExpiry = this.#clock.after(this.#leaseMs * TRUSTED_SHARE, () =>
      this.#endTerm('the Lease could not be renewed in time'),
    );
    const slow = new AbortController();
    const cancelSlow = this.#clock.after((this.#leaseMs * TRUSTED_SHARE) / 3, () =>
      slow.abort(new Error('The API server did not answer in time.')),
    );
    try {
      if (await this.#lock.claim(AbortSignal.any([signal, slow.signal]))) return this.#confirm(cancelExpiry);
      this.#endTerm('another process has the Lease');
    } catch (error) {
      if (!signal.aborted) this.#log.warn({ error: describeError(error) }, 'cannot claim the Lease');
    } finally {
      cancelSlow();
    }
    cancelExpiry();
  }

  #confirm(cancelExpiry: () => void): void {
    this.#cancelExpiry?.();
    this.#cancelExpiry = cancelExpiry;
    if (this.#term || this.#stopped) return;
    const controller = new AbortController();
    this.#log.info('leading');
    this.#term = { controller, work: Promise.resolve().then(() => this.#serve(controller.signal)) };
  }

  async #serve(signal: AbortSignal): Promise<void> {
    try {
      await this.#lead(signal);
      if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
    } catch (err) {
      if (!signal.aborted) {
        this.#log.error({ err }, 'the leader failed');
        this.#endTerm('its work failed');
        await this.#release();
      }
    }
    this.#term = undefined;
  }

  #endTerm(reason: string): void {
    if (!this.isLeader) return;
    this.#log.info({ reason }, 'no longer leading');
    this.#term?.controller.abort(new PlatformError('NOT_LEADER', `No longer the leader: ${reason}.`));
  }

  async #release(): Promise<void> {
    try {
      await this.#lock.release(AbortSignal.timeout(RELEASE_MS));
    } catch (error) {
      this.#log.warn({ error: describeError(error) }, 'cannot release the Lease; it will run out instead');
    }
  }
}

/**
 * Contends for a Lease, and calls `lead` each time it is won. A term lasts until the signal aborts, which it does well
 * before a rival could take over. The next term starts only after `lead` has returned.
 */
export function electLeader(client: KubeClient, options: ElectionOptions, lead: Lead): Election {
  return new Contender(client, options, lead);
}

/** For a process that has no rivals: one term, which lasts until `stop`. `failure` is logged if `lead` rejects. */
export function leadAlone(
  log: Logger,
  failure: string,
  lead: (signal: AbortSignal) => Promise<void>,
): Pick<Election, 'stop'> {
  const term = new AbortController();
  const running = lead(term.signal).catch((err: unknown) => {
    if (!term.signal.aborted) log.error({ err }, failure);
  });
  return {
    stop() {
      term.abort();
      return running;
    },
  };
}
