import type { Invoice, InvoiceList } from '@isomer/protocol/billing-api';
import { Refusal } from '../api/http.ts';
import { daysOf, periodOf } from '../calendar.ts';
import type { Plan } from '../prices/plan.ts';
import { fixPricesThrough } from '../prices/plan-store.ts';
import type { Queries } from '../store/database.ts';
import type { Settlement } from './settlement.ts';

const NUMBER_DIGITS = 6;

export interface Issue {
  namespace: string;
  period: string;
  prefix: string;
  firstNumber: number;
  now: number;
  today: string;
}

/** Closes the period. A number is taken in the transaction that uses it, so there is never a gap. */
export async function storeSettlement(transaction: Queries, settlement: Settlement, issue: Issue): Promise<Invoice[]> {
  const { namespace, period, today } = issue;
  const last = await transaction
    .selectFrom('billing_invoices')
    .select('sequence')
    .orderBy('sequence', 'desc')
    .limit(1)
    .executeTakeFirst();
  const first = Math.max((last?.sequence ?? 0) + 1, issue.firstNumber);
  const issued: Invoice[] = [];
  for (const draft of settlement.invoices) {
    const sequence = first + issued.length;
    const number = issue.prefix + String(sequence).padStart(NUMBER_DIGITS, '0');
    const invoice = { number, issuedAt: new Date(issue.now).toISOString(), ...draft };
    await transaction
      .insertInto('billing_invoices')
      .values({ sequence, number, namespace, period, is_former: 0, document: JSON.stringify(invoice) })
      .execute();
    issued.push(invoice);
  }
  for (const { id, currency } of settlement.credits) {
    await transaction
      .updateTable('billing_credits')
      .set({ invoice: issued.find((invoice) => invoice.currency === currency)?.number ?? null })
      .where('namespace', '=', namespace)
      .where('id', '=', id)
      .execute();
  }
  for (const row of settlement.periods) {
    const { amount, quantities, revision } = row;
    await transaction
      .insertInto('billing_periods')
      .values(row)
      .onConflict((conflict) => conflict.columns(['namespace', 'period']).doUpdateSet({ amount, quantities, revision }))
      .execute();
    if (row.plan === null) continue;
    // A purge invoices a period that has not ended.
    const lastDay = row.period < periodOf(today) ? daysOf(row.period).to : today;
    await fixPricesThrough(transaction, (JSON.parse(row.plan) as Plan).name, lastDay);
  }
  await transaction
    .insertInto('billing_ledgers')
    .values({ namespace, closed_through: period })
    .onConflict((conflict) => conflict.column('namespace').doUpdateSet({ closed_through: period }))
    .execute();
  return issued;
}

/** With a namespace, only those of its present tenant. */
function visibleInvoices(db: Queries, namespace: string | undefined) {
  const all = db.selectFrom('billing_invoices').select(['sequence', 'number', 'document']);
  return namespace === undefined ? all : all.where('namespace', '=', namespace).where('is_former', '=', 0);
}

async function findRow(db: Queries, namespace: string | undefined, number: string) {
  const row = await visibleInvoices(db, namespace).where('number', '=', number).executeTakeFirst();
  if (row) return row;
  const place = namespace === undefined ? 'There is' : `Namespace "${namespace}" has`;
  throw new Refusal('not_found', `${place} no invoice "${number}". "isomer invoice list" shows the numbers.`);
}

export const getInvoice = async (db: Queries, namespace: string | undefined, number: string): Promise<Invoice> =>
  JSON.parse((await findRow(db, namespace, number)).document);

export async function listInvoices(
  db: Queries,
  namespace: string | undefined,
  { period, before, limit }: { period?: string | undefined; before?: string | undefined; limit: number },
): Promise<InvoiceList> {
  let query = visibleInvoices(db, namespace);
  if (period) query = query.where('period', '=', period);
  if (before) query = query.where('sequence', '<', (await findRow(db, namespace, before)).sequence);
  const rows = await query
    .orderBy('sequence', 'desc')
    .limit(limit + 1)
    .execute();
  const next = rows.length > limit ? rows[limit - 1]?.number : undefined;
  return { invoices: rows.slice(0, limit).map(({ document }) => JSON.parse(document)), ...(next && { next }) };
}
