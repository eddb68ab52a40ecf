import { CREDITS_PATH, INVOICES_PATH, USAGE_PATH, type UsageReport, type UsageRow } from '@isomer/protocol/billing-api';
import { limitUpTo } from '@isomer/service/input';
import { Hono } from 'hono';
import { z } from 'zod';
import { operatorsBody } from '../api/gate.ts';
import { parse, Refusal } from '../api/http.ts';
import { limitReads } from '../api/read-limit.ts';
import { daysOf, periodOf, shiftDay } from '../calendar.ts';
import type { PartContext } from '../parts.ts';
import type { PriceBook } from '../prices/price-book.ts';
import type { BillingDatabase } from '../store/database.ts';
import type { Closed, Closing } from './closing.ts';
import { addCredit, creditRequest, listCredits } from './credits.ts';
import { getInvoice, listInvoices } from './invoice-store.ts';
import { readLedgers } from './ledgers.ts';
import { usageRows } from './usage-report.ts';

export interface InvoiceRoutesOptions extends PartContext {
  closing: Closing;
  closeDue(): Promise<Closed>;
  /** With the latest changes to tenants. */
  currentPrices(): Promise<PriceBook>;
}

const MAX_USAGE_DAYS = 366;
const MAX_USAGE_ROWS = 100_000;
const MAX_CREDIT_BYTES = 8192;

const DAY = 'must be a day such as 2026-01-31';
const day = z.iso.date(DAY).startsWith('2', DAY).optional();
const period = z
  .string()
  .regex(/^2\d{3}-(0[1-9]|1[0-2])$/, 'must be a month such as 2026-01')
  .optional();
const invoiceNumber = z.string().regex(/^[\w.-]{1,40}$/, 'must be the number of an invoice, such as INV-000012');

const usageQuery = z.object({ function: z.string().optional(), period, from: day, to: day });
const listQuery = z.object({ period, before: invoiceNumber.optional(), limit: limitUpTo(1000, 100) });

function rangeOf({ period, from, to }: z.output<typeof usageQuery>, today: string): { from: string; to: string } {
  if (!from && !to) return daysOf(period ?? periodOf(today));
  if (period) throw new Refusal('bad_request', 'Give either a period, or from and to.');
  const last = to ?? today;
  const first = from ?? daysOf(periodOf(last)).from;
  if (first > last) throw new Refusal('bad_request', `from: must not be after ${last}`);
  if (last >= shiftDay(first, MAX_USAGE_DAYS)) {
    throw new Refusal('bad_request', `A report covers ${MAX_USAGE_DAYS} days at most. Ask for it in parts.`);
  }
  return { from: first, to: last };
}

/**
 * SQLite answers without a turn of the event loop, so reports would hold up everything else. With this, all of them
 * together read once in a turn.
 */
function readingInTurns(database: BillingDatabase): BillingDatabase['read'] {
  let turn: Promise<unknown> = Promise.resolve();
  return (work) => {
    turn = turn.then(() => new Promise(setImmediate));
    return turn.then(() => database.read(work));
  };
}

export function createInvoiceRoutes(options: InvoiceRoutesOptions): Hono {
  const { database, calendar, clock, gate, log, closing, closeDue, currentPrices } = options;
  const read = readingInTurns(database);
  const bounded = limitReads('usage or drafts');

  async function usageOf(only: string | undefined, days: { from: string; to: string }, name: string | undefined) {
    const book = await currentPrices();
    const rows: UsageRow[] = [];
    for (const { namespace } of await read((db) => readLedgers(db, only))) {
      for (const row of await usageRows(read, book, { namespace, ...days })) {
        if (name === undefined || row.function === name) rows.push(row);
      }
      if (rows.length > MAX_USAGE_ROWS) {
        throw new Refusal('too_large', `That is over ${MAX_USAGE_ROWS} rows. Name a namespace, or fewer days.`);
      }
    }
    return rows;
  }

  async function draftsOf(only: string | undefined, period: string): Promise<Closed> {
    await currentPrices();
    const drafts: Closed = { invoices: [], held: [] };
    for (const ledger of await read((db) => readLedgers(db, only))) {
      try {
        drafts.invoices.push(...(await read((db) => closing.draft(db, ledger, period))));
      } catch (error) {
        if (only !== undefined || !(error instanceof Refusal)) throw error;
        drafts.held.push(error.message);
      }
    }
    return drafts;
  }

  return new Hono()
    .get(USAGE_PATH, async (c) => {
      const only = await gate.reader(c);
      const query = parse(usageQuery, c.req.query());
      const days = rangeOf(query, calendar.dayAt(clock.now()));
      const rows = await bounded(only, () => usageOf(only, days, query.function));
      return c.json({ ...days, timeZone: calendar.timeZone, rows } satisfies UsageReport);
    })
    .get(INVOICES_PATH, async (c) => {
      const namespace = await gate.reader(c);
      const query = parse(listQuery, c.req.query());
      return c.json(await database.read((db) => listInvoices(db, namespace, query)));
    })
    .get(`${INVOICES_PATH}/draft`, async (c) => {
      const only = await gate.reader(c);
      const current = calendar.periodAt(clock.now());
      const wanted = parse(z.object({ period }), c.req.query()).period ?? current;
      if (wanted > current) throw new Refusal('bad_request', `period: must not be after this one, ${current}`);
      return c.json(await bounded(only, () => draftsOf(only, wanted)));
    })
    .post(`${INVOICES_PATH}/close`, async (c) => {
      await gate.operator(c);
      return c.json(await closeDue());
    })
    .get(`${INVOICES_PATH}/:number`, async (c) => {
      const namespace = await gate.reader(c);
      const { number } = parse(z.object({ number: invoiceNumber }), c.req.param());
      return c.json(await database.read((db) => getInvoice(db, namespace, number)));
    })
    .get(CREDITS_PATH, async (c) => {
      const namespace = await gate.reader(c);
      const { limit } = parse(z.object({ limit: limitUpTo(10_000, 1000) }), c.req.query());
      return c.json(await database.read((db) => listCredits(db, namespace, limit)));
    })
    .post(CREDITS_PATH, ...operatorsBody(gate, MAX_CREDIT_BYTES), async (c) => {
      const body: unknown = await c.req.json().catch(() => {
        throw new Refusal('bad_request', 'The body must be JSON, with id, namespace, amount and reason.');
      });
      const request = parse(creditRequest, body);
      await currentPrices();
      const now = Math.floor(clock.now());
      const { credit, isNew } = await database.write((transaction) =>
        addCredit(transaction, request, { now, period: calendar.periodAt(now) }),
      );
      if (isNew) log.info({ credit }, 'gave a credit');
      return c.json(credit, isNew ? 201 : 200);
    });
}
