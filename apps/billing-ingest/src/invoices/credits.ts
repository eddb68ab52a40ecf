import { isDnsLabel } from '@isomer/api';
import type { Credit, CreditRequest } from '@isomer/protocol/billing-api';
import Big from 'big.js';
import { z } from 'zod';
import { Refusal } from '../api/http.ts';
import { digitsOf, money } from '../prices/money.ts';
import { missingPlan, PriceBook } from '../prices/price-book.ts';
import type { Queries } from '../store/database.ts';
import { readLedger } from './ledgers.ts';
import type { InvoiceTables } from './tables.ts';

const ID = 'must be 1 to 100 letters, digits, dots, colons, hyphens or underscores';
const NAMESPACE = 'must be the name of a namespace';
const AMOUNT = 'must be a sum of money above 0, as text, such as "25" or "49.90"';
const REASON = 'must be one line of up to 200 characters, which is printed on the invoice';

export const creditRequest = z.object({
  id: z.string(ID).regex(/^[\w.:-]{1,100}$/, ID),
  namespace: z.string(NAMESPACE).refine(isDnsLabel, NAMESPACE),
  amount: z.string(AMOUNT).regex(/^(?=.*[1-9])\d{1,12}(\.\d{1,6})?$/, AMOUNT),
  reason: z
    .string(REASON)
    .trim()
    .regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, REASON),
});

function creditOf(row: InvoiceTables['billing_credits']): Credit {
  const { id, namespace, amount, currency, reason, invoice } = row;
  const createdAt = new Date(row.created_at).toISOString();
  return { id, namespace, amount, currency, reason, createdAt, ...(invoice !== null && { invoice }) };
}

async function currencyOf(db: Queries, namespace: string, period: string): Promise<string> {
  const account = db.selectFrom('billing_accounts').select('tenant').where('namespace', '=', namespace);
  // A mistyped name would have the default plan, and so get an invoice.
  if (!(await account.executeTakeFirst()) && !(await readLedger(db, namespace))) {
    throw new Refusal('not_found', `Namespace "${namespace}" has no tenant and no usage. Check the name.`);
  }
  const { plan, missing } = (await PriceBook.read(db, namespace)).termsOf(namespace, period);
  if (missing) throw new Refusal('conflict', missingPlan(namespace, period, missing));
  if (!plan)
    throw new Refusal('conflict', `Namespace "${namespace}" has no plan, so no currency. Give it a plan first.`);
  return plan.currency;
}

/** A repeat gets the credit that it made the first time. */
export async function addCredit(
  transaction: Queries,
  request: CreditRequest,
  { now, period }: { now: number; period: string },
): Promise<{ credit: Credit; isNew: boolean }> {
  const { id, namespace, reason } = request;
  const amount = new Big(request.amount);
  const known = await transaction
    .selectFrom('billing_credits')
    .selectAll()
    .where('namespace', '=', namespace)
    .where('id', '=', id)
    .executeTakeFirst();
  if (known) {
    if (amount.eq(known.amount) && reason === known.reason) return { credit: creditOf(known), isNew: false };
    const problem = `Namespace "${namespace}" has a credit "${id}" already, with another amount or reason.`;
    throw new Refusal('conflict', `${problem} A credit never changes: give this one another id.`);
  }
  const currency = await currencyOf(transaction, namespace, period);
  const exact = money(amount, currency);
  if (!amount.eq(exact))
    throw new Refusal('bad_request', `amount: ${currency} has ${digitsOf(currency)} decimal places`);
  const row = { namespace, id, amount: exact, currency, reason, created_at: now, period, invoice: null };
  await transaction.insertInto('billing_credits').values(row).execute();
  return { credit: creditOf(row), isNew: true };
}

/** Newest first. */
export async function listCredits(db: Queries, namespace: string | undefined, limit: number) {
  const rows = await db
    .selectFrom('billing_credits')
    .selectAll()
    .$if(namespace !== undefined, (query) => query.where('namespace', '=', namespace ?? ''))
    .orderBy('created_at', 'desc')
    .orderBy('namespace')
    .orderBy('id')
    .limit(limit + 1)
    .execute();
  return { credits: rows.slice(0, limit).map(creditOf), isTruncated: rows.length > limit };
}
