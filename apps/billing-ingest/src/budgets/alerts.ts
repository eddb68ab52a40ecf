import { createHash } from 'node:crypto';
import type { BudgetAlert } from '@isomer/protocol/billing-api';
import { BoundedCounter, describeError } from '@isomer/service';
import Big from 'big.js';
import { shiftPeriod } from '../calendar.ts';
import type { PartContext } from '../parts.ts';
import type { Queries } from '../store/database.ts';

/** It may be called again with an alert that it has taken. */
export type Channel = (alert: BudgetAlert, signal: AbortSignal) => Promise<void>;

/** The pauses double, so the last attempt comes some four hours after the first. */
export const MAX_ATTEMPTS = 10;
/** Longer than an attempt, so that two replicas are never at the same one. */
const FIRST_PAUSE_MS = 30_000;
const DELIVERIES_AT_ONCE = 16;

/** Each threshold of each budget is raised once in a period, by whichever replica gets there first. */
export class Alerts {
  readonly #context: PartContext;
  readonly #channels: Readonly<Record<string, Channel>>;
  readonly #raised: BoundedCounter<'namespace' | 'function_namespace' | 'percent'>;

  constructor(context: PartContext, channels: Readonly<Record<string, Channel>>) {
    this.#context = context;
    this.#channels = channels;
    this.#raised = new BoundedCounter({
      name: 'isomer_billing_budget_alerts_total',
      help: 'Thresholds of budgets that were reached',
      registry: context.registry,
      clock: context.clock,
      chosen: ['namespace', 'function_namespace', 'percent'],
    });
  }

  async raise(facts: Omit<BudgetAlert, 'id'>): Promise<void> {
    const { database, log } = this.#context;
    const { namespace, period, percent } = facts;
    const threshold = [namespace, period, new Big(facts.budget).toFixed(), percent].join(' ');
    // With the time, the id is another for the next tenant of a purged namespace.
    const [key, id] = [threshold, `${threshold} ${facts.at}`].map(digest) as [string, string];
    const alert = { id, ...facts };
    const isNew = await database.write(async (transaction) => {
      const inserted = await transaction
        .insertInto('billing_alerts')
        .values({ id: key, namespace, period, document: JSON.stringify(alert) })
        .onConflict((conflict) => conflict.doNothing())
        .returning('id')
        .execute();
      if (inserted.length === 0) return false;
      const deliveries = Object.keys(this.#channels).map((channel) => ({
        alert_id: key,
        channel,
        attempts: 0,
        due_at: 0,
      }));
      await transaction.insertInto('billing_alert_deliveries').values(deliveries).execute();
      await deleteAlerts(transaction, 'period', '<', shiftPeriod(period, -1));
      return true;
    });
    if (!isNew) return;
    this.#raised.inc({ namespace, function_namespace: namespace, percent: String(percent) });
    log.warn({ alert }, 'a tenant has reached a threshold of its budget');
  }

  async deliver(signal: AbortSignal): Promise<void> {
    const { database, clock } = this.#context;
    const findDue = (db: Queries) =>
      db
        .selectFrom('billing_alert_deliveries')
        .innerJoin('billing_alerts', 'id', 'alert_id')
        .select(['alert_id', 'channel', 'attempts', 'document'])
        .where('due_at', '<=', Math.floor(clock.now()))
        .where('channel', 'in', Object.keys(this.#channels))
        .orderBy('due_at')
        .limit(DELIVERIES_AT_ONCE)
        .execute();
    while (!signal.aborted && (await database.read(findDue)).length > 0) {
      // The next attempt is booked before this one is made, which covers a crash in between.
      const claimed = await database.write(async (transaction) => {
        const due = await findDue(transaction);
        for (const { alert_id, channel, attempts } of due) {
          const due_at = attempts + 1 < MAX_ATTEMPTS ? Math.floor(clock.now()) + FIRST_PAUSE_MS * 2 ** attempts : null;
          await transaction
            .updateTable('billing_alert_deliveries')
            .set({ attempts: attempts + 1, due_at })
            .where('alert_id', '=', alert_id)
            .where('channel', '=', channel)
            .execute();
        }
        return due;
      });
      await Promise.all(claimed.map((delivery) => this.#attempt(delivery, signal)));
    }
  }

  async problems(): Promise<string[]> {
    const givenUp = await this.#context.database.read((db) =>
      db.selectFrom('billing_alert_deliveries').select('channel').where('due_at', 'is', null).execute(),
    );
    return [...Map.groupBy(givenUp, ({ channel }) => channel)].map(
      ([channel, { length }]) =>
        `${length} budget alerts were not sent by ${channel} in ${MAX_ATTEMPTS} attempts. The log of billing-ingest has them, and says why.`,
    );
  }

  async #attempt(delivery: { alert_id: string; channel: string; document: string }, signal: AbortSignal) {
    const { database, log } = this.#context;
    const { alert_id, channel } = delivery;
    const alert: BudgetAlert = JSON.parse(delivery.document);
    try {
      await this.#channels[channel]?.(alert, signal);
    } catch (error) {
      const cause = describeError(Object(error).cause ?? error);
      return log.warn({ id: alert.id, channel, cause }, 'could not send a budget alert');
    }
    await database.write((transaction) =>
      transaction
        .deleteFrom('billing_alert_deliveries')
        .where('alert_id', '=', alert_id)
        .where('channel', '=', channel)
        .execute(),
    );
  }
}

const digest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 32);

export async function deleteAlerts(db: Queries, column: 'namespace' | 'period', is: '=' | '<', value: string) {
  const doomed = db.selectFrom('billing_alerts').select('id').where(column, is, value);
  await db.deleteFrom('billing_alert_deliveries').where('alert_id', 'in', doomed).execute();
  await db.deleteFrom('billing_alerts').where(column, is, value).execute();
}
