import { objectKey, workflowRuns } from '@isomer/api';
import { type ConditionUpdate, objectPath, unlessNotFound, WorkQueue, writeConditions } from '@isomer/controller';
import { setCondition } from '@isomer/k8s-conditions';
import { aborted } from '@isomer/service';
import { lastSeqOf } from '../core/projection.ts';
import { hasEnded } from '../core/state.ts';
import type { Report } from '../engine/context.ts';
import { type RunId, streamOf } from '../identity.ts';
import type { ResourceContext } from './context.ts';
import type { Run } from './run-cache.ts';

/** A run of quick steps writes its status this often, not at each step. */
const COALESCE_MS = 250;
const WRITES_AT_ONCE = 8;
/** For what is not yet written when the service stops. */
const LAST_WRITES_MS = 2000;

function conditionsOf({ status: { phase }, trouble }: Report): ConditionUpdate[] {
  const progressing: ConditionUpdate = trouble
    ? { type: 'Progressing', status: 'False', ...trouble }
    : { type: 'Progressing', status: 'True', reason: hasEnded(phase) ? 'Ended' : 'Running' };
  if (trouble?.reason === 'EngineError') return [{ ...progressing, type: 'Accepted' }, progressing];
  return [{ type: 'Accepted', status: 'True', reason: 'AcceptedByController' }, progressing];
}

/** Writes each run's latest report into its status, off the path of its steps. */
export class RunStatuses {
  readonly #context: ResourceContext;
  readonly #queue: WorkQueue;
  readonly #reports = new Map<string, { run: RunId; report: Report }>();

  constructor(context: ResourceContext) {
    const { log, clock, registry, cache, tenancy } = context;
    this.#context = context;
    const options = { name: 'workflow-run-statuses', workers: WRITES_AT_ONCE, log, clock, registry };
    this.#queue = new WorkQueue((key) => this.#write(key), options);
    cache.onChange((key, current) => current || this.#reports.delete(key));
    tenancy.onChange((namespace) => {
      for (const [key, { run }] of this.#reports) if (run.namespace === namespace) this.#queue.add(key);
    });
  }

  report(run: RunId, report: Report): void {
    const key = objectKey(run);
    // A request and the run's driver may both report, in either order.
    const seq = lastSeqOf(report.status);
    if (seq > 0 && seq < lastSeqOf(this.#reports.get(key)?.report.status)) return;
    this.#reports.set(key, { run, report });
    if (hasEnded(report.status.phase)) this.#queue.add(key);
    else this.#queue.addAfter(key, COALESCE_MS);
  }

  /** Tries once to write the run's report at once. */
  flush(run: RunId): Promise<void> {
    return this.#write(objectKey(run)).catch(() => {});
  }

  async stop(): Promise<void> {
    const late = AbortSignal.timeout(LAST_WRITES_MS);
    const lastWrites = async () => {
      await this.#queue.stop();
      for (const { run } of this.#reports.values()) if (!late.aborted) await this.flush(run);
    };
    await Promise.race([lastWrites(), aborted(late)]);
  }

  async #write(key: string): Promise<void> {
    const { cache, tenancy } = this.#context;
    const entry = this.#reports.get(key);
    if (!entry || !tenancy.serves(entry.run.namespace)) return;
    const object = cache.find(entry.run);
    if (object) await this.#show(object, entry.run, entry.report);
    if (this.#reports.get(key) === entry) this.#reports.delete(key);
  }

  async #show(object: Run, run: RunId, report: Report): Promise<void> {
    const { client, events } = this.#context;
    const [seq, shownSeq] = [lastSeqOf(report.status), lastSeqOf(object.status)];
    const updates = conditionsOf(report);
    if (seq === 0) {
      const { phase = object.status?.phase } = report.status;
      const isOvertaken = phase !== (object.status?.phase ?? phase);
      return isOvertaken ? undefined : writeConditions(client, workflowRuns, object, updates, { phase });
    }
    // Another replica has written later news, unless the log itself has gone back.
    if (seq < shownSeq && (await events.info(streamOf(run))).head !== seq) return;
    const { generation: observedGeneration, resourceVersion } = object.metadata;
    const shown = object.status?.conditions ?? [];
    const conditions = updates.reduce((list, update) => setCondition(list, { ...update, observedGeneration }), shown);
    if (seq === shownSeq && conditions === shown && object.status?.phase === report.status.phase) return;
    // A merge patch would drop the nulls inside the output.
    const body = [
      { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
      { op: 'add', path: '/status', value: { ...report.status, observedGeneration, conditions } },
    ];
    const path = `${objectPath(workflowRuns, run.namespace, run.name)}/status`;
    const contentType = 'application/json-patch+json';
    await client.request({ method: 'PATCH', kind: workflowRuns, path, body, contentType }).catch(unlessNotFound);
  }
}
