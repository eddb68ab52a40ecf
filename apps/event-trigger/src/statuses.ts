import type { Stored, TimeTrigger } from '@isomer/api';
import { type ConditionUpdate, WorkQueue, writeConditions } from '@isomer/controller';
import { aborted } from '@isomer/service';
import type { Binding, Trigger } from './binding.ts';
import type { Catalog } from './catalog.ts';
import type { Context, Trouble } from './context.ts';

/** A trigger that fires every second must not write its status as often. */
const SAME_AGAIN_MS = 30_000;
const CHANGED_MS = 2000;
/** Nor may many triggers together: a replica writes such news 20 times a second at most. */
const PACE_MS = 50;
/** For the results that are not yet written when the service stops. */
const LAST_WRITES_MS = 2000;

type TimeStatus = NonNullable<TimeTrigger['status']>;
export type Run = NonNullable<TimeStatus['lastRun']>;

/** What became of a call. Without a run, it is still to be made. */
export interface News extends Trouble {
  run?: Run;
  isManual?: boolean | undefined;
}

export interface Description {
  conditions: ConditionUpdate[];
  fields?: Record<string, unknown>;
}

interface Notes {
  uid: string;
  delivered?: ConditionUpdate & { at: number };
  runs: Pick<TimeStatus, 'lastRun' | 'lastManualRun'>;
  written?: { at: number; reason: string | undefined };
}

export const SUCCEEDED = 'Succeeded';

/** The kind's own condition, and `Ready`. That one says the same, unless the function is missing. */
export function conditionsOf(
  type: 'Scheduled' | 'Subscribed',
  status: 'True' | 'False',
  { reason, message }: Trouble,
  missingTarget?: Trouble,
): ConditionUpdate[] {
  const own = { type, status, reason, message };
  return [own, missingTarget ? { type: 'Ready', status: 'False', ...missingTarget } : { ...own, type: 'Ready' }];
}

const endOf = (run: Run | undefined) => (run ? Date.parse(run.finishedTime) : 0);
const ifLater = (ours: Run | undefined, theirs: Run | undefined) => (endOf(ours) >= endOf(theirs) ? ours : undefined);

/** Writes the statuses of one kind. Any replica may have made a call, so the later result wins. */
export class Statuses<T extends Trigger> {
  readonly #context: Context;
  readonly #catalog: Catalog<T>;
  readonly #describe: (trigger: Stored<T>) => Description | undefined;
  readonly #notes = new Map<string, Notes>();
  readonly #prompt: WorkQueue;
  readonly #routine: WorkQueue;

  /** `describe` gives nothing while it is not for this replica to say. */
  constructor(context: Context, catalog: Catalog<T>, describe: (trigger: Stored<T>) => Description | undefined) {
    const { log, clock, registry } = context;
    this.#context = context;
    this.#catalog = catalog;
    this.#describe = describe;
    const options = { log, clock, registry };
    this.#prompt = new WorkQueue((key) => this.#write(key), { ...options, name: `${catalog.queue}-statuses` });
    const paced = (key: string, signal: AbortSignal) => this.#write(key).finally(() => clock.sleep(PACE_MS, signal));
    this.#routine = new WorkQueue(paced, { ...options, name: `${catalog.queue}-results`, workers: 1 });
    catalog.follow((key) => this.refresh(key));
  }

  refresh(key: string): void {
    this.#prompt.add(key);
  }

  /** For what a running trigger may change often. */
  refreshLater(key: string, ms = SAME_AGAIN_MS): void {
    this.#routine.addAfter(key, ms);
  }

  tell({ namespace, name, uid }: Binding, { reason, message, run, isManual }: News): void {
    const key = `${namespace}/${name}`;
    if (this.#catalog.get(key)?.metadata.uid !== uid) return;
    const now = this.#context.clock.now();
    const known = this.#notes.get(key);
    const notes = known?.uid === uid ? known : { uid, runs: {} };
    this.#notes.set(key, notes);
    notes.delivered = { type: 'Delivered', status: reason === SUCCEEDED ? 'True' : 'False', reason, message, at: now };
    if (run) notes.runs = { ...notes.runs, lastRun: run, ...(isManual && { lastManualRun: run }) };
    const { written } = notes;
    // Someone is waiting for the result of a manual run.
    if (run && isManual) this.refresh(key);
    else
      this.refreshLater(key, written ? written.at + (written.reason === reason ? SAME_AGAIN_MS : CHANGED_MS) - now : 0);
  }

  async stop(): Promise<void> {
    await Promise.all([this.#prompt.stop(), this.#routine.stop()]);
    const late = AbortSignal.timeout(LAST_WRITES_MS);
    const timeUp = aborted(late);
    for (const [key, { delivered, written }] of this.#notes) {
      if (late.aborted || !delivered || delivered.at < (written?.at ?? 0)) continue;
      await Promise.race([this.#write(key).catch(() => {}), timeUp]);
    }
  }

  async #write(key: string): Promise<void> {
    const { client, clock } = this.#context;
    const trigger = this.#catalog.get(key);
    if (this.#notes.get(key)?.uid !== trigger?.metadata.uid) this.#notes.delete(key);
    const description = trigger && this.#describe(trigger);
    if (!description) return;
    const notes = this.#notes.get(key);
    const status: TimeStatus = trigger.status ?? {};
    const { delivered, runs } = notes ?? {};
    const conditions = [...description.conditions];
    if (delivered && delivered.at >= endOf(status.lastRun)) {
      const { at: _at, ...condition } = delivered;
      conditions.push(condition);
    }
    if (notes) notes.written = { at: clock.now(), reason: delivered?.reason };
    await writeConditions(client, this.#catalog.resource, trigger, conditions, {
      ...description.fields,
      observedGeneration: trigger.metadata.generation,
      lastRun: ifLater(runs?.lastRun, status.lastRun),
      lastManualRun: ifLater(runs?.lastManualRun, status.lastManualRun),
    });
  }
}
