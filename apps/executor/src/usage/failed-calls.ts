import { type FissionFunction, objectKey, type Stored } from '@isomer/api';
import type { FailedCall } from '@isomer/protocol/link';
import type { UsageRecorder } from '@isomer/protocol/usage';
import { type Clock, collect, type Registry, Totals } from '@isomer/service';
import { LRUCache } from 'lru-cache';
import type { Instance } from '../drivers/driver.ts';
import type { LogStore } from '../logs/log-store.ts';
import { Allowances } from './allowances.ts';
import { type CallSpan, linesOfCall, type Printer } from './call-lines.ts';

export const CALLS_PER_FUNCTION = { perSecond: 10, burst: 100 };
export const BYTES_PER_NAMESPACE = { perSecond: 32 * 1024, burst: 8 * 2 ** 20 };
const LINE_OVERHEAD_BYTES = 64;
const MAX_WAITING = { perNamespace: 500, inAll: 10_000 };

/** Also the time that a call's last lines get to arrive. */
export const TICK_MS = 250;
/** A pod's log is read through the API server: one reading serves all its calls, and there are at most 20 a second. */
export const READINGS_PER_TICK = 5;
const MAX_READINGS_UNDER_WAY = 20;
export const READ_AGAIN_MS = 1000;
/** How long after an unanswered call the end of its instance is taken to explain it. Kubernetes may be slow to tell. */
export const LAST_WORDS_MS = 20_000;
/** A router's message can arrive after the instance has ended. */
const REMEMBERED_ENDS = 5000;

interface Source extends Printer {
  catchUp(): Promise<void> | undefined;
}

interface Call extends CallSpan {
  isUnanswered: boolean;
  /** Of its record, once it has one. */
  lines?: number;
}

/** One instance's failed calls. */
interface Watch {
  functionKey: string;
  namespace: string;
  source: Source;
  calls: Set<Call>;
  readAt: number;
}

export interface FailedCallsDeps {
  logs: Pick<LogStore, 'read'>;
  usage: Pick<UsageRecorder, 'logs'>;
  registry: Registry;
  clock: Clock;
}

const traitsOf = ({ refuses, isShared = false }: Instance) => ({ tagsLines: refuses, isShared });

/** Sends billing what failed calls printed. An unanswered call gets a second record if its instance then ends. */
export class FailedCalls {
  readonly #deps: FailedCallsDeps;
  readonly #callRate: Allowances;
  readonly #byteRate: Allowances;
  /** By instance id. The one that has waited longest for a reading comes first. */
  readonly #watches = new Map<string, Watch>();
  readonly #reading = new Set<Watch>();
  readonly #ended = new LRUCache<string, Source>({ max: REMEMBERED_ENDS });
  readonly #waiting = new Totals();
  readonly #outcomes = { kept: 0, skipped: 0 };
  #cancelTick: (() => void) | undefined;
  #isStopped = false;

  constructor(deps: FailedCallsDeps) {
    this.#deps = deps;
    this.#callRate = new Allowances(CALLS_PER_FUNCTION, deps.clock);
    this.#byteRate = new Allowances(BYTES_PER_NAMESPACE, deps.clock);
    const help = 'Failed calls whose log lines were kept for history, or skipped because too many failed.';
    collect(deps.registry, { name: 'isomer_failed_call_logs_total', help, type: 'counter' }, () =>
      Object.entries(this.#outcomes).map(([outcome, value]) => ({ labels: { outcome }, value })),
    );
  }

  /** `instance` is absent if it has ended. */
  onFailed(fn: Stored<FissionFunction>, instance: Instance | undefined, failed: FailedCall): void {
    const { instanceId, callId, elapsedMs, isUnanswered } = failed;
    const { namespace, uid } = fn.metadata;
    const source = instance
      ? { ...traitsOf(instance), hasEnded: false, catchUp: () => instance.collectOutput?.() }
      : this.#ended.get(instanceId);
    const hasRoom = this.#waiting.of(namespace) < MAX_WAITING.perNamespace && this.#waiting.sum < MAX_WAITING.inAll;
    if (!source || !hasRoom || this.#isStopped || !this.#callRate.take(uid, 1)) return void this.#outcomes.skipped++;
    const now = this.#deps.clock.now();
    const fresh = { functionKey: objectKey(fn), namespace, source, calls: new Set<Call>(), readAt: 0 };
    const watch = this.#watches.get(instanceId) ?? fresh;
    this.#watches.set(instanceId, watch);
    watch.calls.add({ callId, from: Math.max(0, now - elapsedMs), to: now, isUnanswered });
    this.#waiting.add(namespace, 1);
    this.#schedule();
  }

  onEnded(instance: Instance): void {
    const lastReading = instance.collectOutput?.();
    const source = { ...traitsOf(instance), hasEnded: true, catchUp: () => lastReading };
    this.#ended.set(instance.id, source);
    const watch = this.#watches.get(instance.id);
    if (watch) watch.source = source;
  }

  /** Records what is at hand. A standby is waiting, so no more pods are read. */
  stop(): void {
    this.#isStopped = true;
    this.#cancelTick?.();
    for (const [instanceId, watch] of this.#watches) this.#record(instanceId, watch, [...watch.calls], watch.source);
  }

  #schedule(): void {
    if (this.#watches.size > 0) this.#cancelTick ??= this.#deps.clock.after(TICK_MS, () => this.#tick());
  }

  #tick(): void {
    const now = this.#deps.clock.now();
    let readings = Math.min(READINGS_PER_TICK, MAX_READINGS_UNDER_WAY - this.#reading.size);
    for (const [instanceId, watch] of [...this.#watches]) {
      if (this.#reading.has(watch)) continue;
      const { hasEnded } = watch.source;
      const due: Call[] = [];
      for (const call of watch.calls) {
        // A clock that was set back must not leave a call waiting.
        const ageMs = Math.abs(now - call.to);
        if (call.lines === undefined ? ageMs >= TICK_MS : hasEnded) due.push(call);
        else if (ageMs >= LAST_WORDS_MS) this.#release(watch, call);
      }
      if (!hasEnded && Math.abs(now - watch.readAt) < READ_AGAIN_MS) continue;
      if (watch.calls.size === 0) this.#watches.delete(instanceId);
      else if (due.length > 0 && readings-- > 0) void this.#read(instanceId, watch, due);
    }
    this.#cancelTick = undefined;
    this.#schedule();
  }

  async #read(instanceId: string, watch: Watch, calls: Call[]): Promise<void> {
    const { source } = watch;
    this.#watches.delete(instanceId);
    this.#watches.set(instanceId, watch);
    this.#reading.add(watch);
    watch.readAt = this.#deps.clock.now();
    await source.catchUp();
    this.#reading.delete(watch);
    if (!this.#isStopped) this.#record(instanceId, watch, calls, source);
  }

  #record(instance: string, watch: Watch, calls: Call[], source: Source): void {
    const { logs, usage } = this.#deps;
    const { functionKey, namespace } = watch;
    const entries = logs.read(functionKey).filter((entry) => entry.instance === instance);
    for (const call of calls) {
      const { lines, omitted } = linesOfCall(entries, call, source);
      const bytes = lines.reduce((sum, { text }) => sum + LINE_OVERHEAD_BYTES + Buffer.byteLength(text), 0);
      // After a stop, having no lines may only mean that they were not read.
      const isNews = lines.length > (call.lines ?? (this.#isStopped ? 0 : -1));
      const isKept = isNews && this.#byteRate.take(namespace, bytes);
      if (isKept) usage.logs({ namespace, callId: call.callId, instance, lines, omitted });
      if (call.lines === undefined) this.#outcomes[isKept ? 'kept' : 'skipped']++;
      call.lines = lines.length;
      if (source.hasEnded || !call.isUnanswered) this.#release(watch, call);
    }
  }

  #release(watch: Watch, call: Call): void {
    if (watch.calls.delete(call)) this.#waiting.add(watch.namespace, -1);
  }
}
