import type { TenantSettings } from '@isomer/api';
import type { Clock, QuotaReading } from '@isomer/service';
import { failures } from '../failures.ts';
import type { Call } from '../proxy/call.ts';
import type { Refusal } from '../proxy/replies.ts';
import { Allowance, type Decision } from './allowance.ts';
import type { Ledger } from './ledger.ts';
import { refusalFor, STORAGE_FULL, SUSPENDED } from './refusals.ts';

export type Entry = Refusal | undefined | Promise<Refusal | undefined>;

/** What every call of one tenant passes, on whichever listener it came. */
export class TenantGate {
  tenant: TenantSettings;
  /** By the quota's name, or `suspended`. */
  readonly refusals = new Map<string, number>();
  readonly #calls: Allowance;
  /** An asynchronous call counts as a call when it is delivered. Taking them in has a count of its own. */
  readonly #intake: Allowance;
  readonly #held = new Set<Call>();
  readonly #share = { waiting: 0 };

  constructor(tenant: TenantSettings, ledger: Ledger | undefined, clock: Clock) {
    this.tenant = tenant;
    // By UID, so that the next tenant of this name starts afresh.
    this.#calls = new Allowance(`${tenant.uid}:calls`, ledger, clock);
    this.#intake = new Allowance(`${tenant.uid}:intake`, ledger, clock);
    this.update(tenant);
  }

  update(tenant: TenantSettings): void {
    this.tenant = tenant;
    // With no limits, calls that wait for the ledger are decided at once.
    const limits = tenant.isSuspended ? {} : tenant.quotas;
    this.#calls.setLimits(limits);
    this.#intake.setLimits({ callsPerMinute: limits.callsPerMinute });
    if (tenant.isSuspended) this.#cutAll();
  }

  /** Unless it gives a refusal, `hold` or `leave` must follow. */
  enter(): Entry {
    return this.tenant.isSuspended ? SUSPENDED : this.#pass(this.#calls);
  }

  /** The call has its slot until it ends, in whatever way. */
  hold(call: Call): void {
    this.#held.add(call);
    call.gate = this;
    if (!this.tenant.isTrusted) call.share = this.#share;
    if (this.tenant.isSuspended) this.#cutAll();
  }

  /** Without a call, if none was made after all. */
  leave(call?: Call): void {
    if (!call || this.#held.delete(call)) this.#calls.leave();
  }

  room(): number {
    return this.#calls.room();
  }

  /** This router's part of what the tenant uses. Calls are counted by the minute only while that is limited. */
  readings(): QuotaReading[] {
    const { namespace, quotas } = this.tenant;
    const started = quotas.callsPerMinute === undefined ? undefined : this.#calls.startedLately();
    return [
      { namespace, quota: 'callsPerMinute', used: started, limit: quotas.callsPerMinute },
      { namespace, quota: 'concurrentCalls', used: this.#calls.running, limit: quotas.concurrentCalls },
    ];
  }

  /** Why an asynchronous call may not be stored. */
  async intakeRefusal(): Promise<Refusal | undefined> {
    if (this.tenant.isSuspended) return SUSPENDED;
    if (this.tenant.isStorageFull) return STORAGE_FULL;
    const refusal = await this.#pass(this.#intake);
    if (!refusal) this.#intake.leave();
    return refusal;
  }

  /** Notes that a caller is given this refusal. */
  counted(refusal: Refusal): Refusal {
    const name = refusal.limit ?? 'suspended';
    this.refusals.set(name, (this.refusals.get(name) ?? 0) + 1);
    return refusal;
  }

  async close(): Promise<void> {
    await Promise.all([this.#calls.close(), this.#intake.close()]);
  }

  #pass(allowance: Allowance): Entry {
    const decision = allowance.enter();
    if (!(decision instanceof Promise)) return decision && refusalFor(decision);
    return decision.then((late: Decision) => {
      if (late) return refusalFor(late);
      if (!this.tenant.isSuspended) return undefined;
      allowance.leave();
      return SUSPENDED;
    });
  }

  #cutAll(): void {
    // First, or the slot of a call that is cut would start one that waits.
    for (const call of this.#held) call.target.queue.withdraw(call);
    for (const call of this.#held) call.cut(failures.tenantSuspended(SUSPENDED.text));
  }
}
