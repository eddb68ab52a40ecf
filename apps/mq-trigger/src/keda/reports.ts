import type { KeyValues } from '@isomer/statestore';
import { REPORT_MS, type Report } from '../connector/wire.ts';

/** A key for each trigger's UID. It is the platform's own note, so no namespace holds it. */
const SCOPE = { namespace: '', owner: 'mq-trigger', keyspace: 'connector-reports' };
const LIFETIME_MS = 3.5 * REPORT_MS;

const hasTrouble = ({ conditions }: Report) =>
  conditions.some(({ type, status }) => type === 'Ready' && status === 'False');

/**
 * One report for each trigger, in the store so that every replica sees it. Of several pods, one with trouble speaks
 * until it has none. A race between two is put right by their next reports.
 */
export class Reports {
  readonly #kv: KeyValues;

  constructor(kv: KeyValues) {
    this.#kv = kv;
  }

  async read(triggerUid: string): Promise<Report | undefined> {
    const entry = await this.#kv.get(SCOPE, triggerUid);
    return entry && JSON.parse(Buffer.from(entry.value).toString());
  }

  /** Resolves to the report that stands afterwards. `revision` is the one that the Deployment now runs. */
  async take(triggerUid: string, report: Report, revision: string | undefined): Promise<Report | undefined> {
    const known = await this.read(triggerUid);
    const isAnothers = known && known.pod !== report.pod && known.revision === revision;
    const isWithdrawn = report.conditions.length === 0;
    if (isAnothers && (hasTrouble(known) || isWithdrawn || report.revision !== revision)) return known;
    if (isWithdrawn) return void (await this.#kv.delete(SCOPE, triggerUid));
    await this.#kv.set(SCOPE, triggerUid, Buffer.from(JSON.stringify(report)), { ttlMs: LIFETIME_MS });
    return report;
  }
}
