import { askBilling, pathBelow } from '@isomer/platform-client/billing';
import {
  INVOICES_PATH,
  type Invoice,
  type InvoiceList,
  USAGE_PATH,
  type UsageReport,
  type UsageRow,
} from '@isomer/protocol/billing-api';
import { totalsOf } from '@isomer/protocol/money';
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import type { Drafts, InvoicePage, Usage } from '../contract/usage.ts';
import { queryOf } from '../http/input.ts';
import type { UserEnv } from '../user.ts';

const MAX_ROWS = 5000;
const INVOICES_A_PAGE = 24;

const month = z.object({
  period: z
    .string()
    .regex(/^\d{4}-(0[1-9]|1[0-2])$/, 'must be a month such as 2026-01')
    .optional(),
});

function ask<T>({ var: { platform } }: Context<UserEnv>, path: string, query = {}): Promise<T> {
  return askBilling(platform, platform.namespace, { path, query });
}

function usageOf({ from, timeZone, rows }: UsageReport): Usage {
  const sum = (measure: (row: UsageRow) => number) => rows.reduce((total, row) => total + measure(row), 0);
  const largestFirst = rows.toSorted((a, b) => b.gbSeconds - a.gbSeconds || b.warmGbSeconds - a.warmGbSeconds);
  return {
    period: from.slice(0, 7),
    timeZone,
    totals: totalsOf(rows),
    calls: sum(({ calls }) => calls),
    gbSeconds: sum(({ gbSeconds }) => gbSeconds),
    warmGbSeconds: sum(({ warmGbSeconds }) => warmGbSeconds),
    rows: largestFirst.slice(0, MAX_ROWS),
    omittedRows: Math.max(0, rows.length - MAX_ROWS),
  };
}

export const usageRoutes = new Hono<UserEnv>()
  .get('/usage', async (c) => c.json(usageOf(await ask(c, USAGE_PATH, queryOf(c, month)))))
  .get('/invoices', async (c) => {
    const { before } = queryOf(c, z.object({ before: z.string().max(100).optional() }));
    const { invoices, next } = await ask<InvoiceList>(c, INVOICES_PATH, { before, limit: INVOICES_A_PAGE });
    return c.json({ invoices: invoices.map(({ lines: _, ...head }) => head), next } satisfies InvoicePage);
  })
  .get('/invoices/draft', async (c) => {
    const { invoices = [], held = [] } = await ask<Partial<Drafts>>(c, `${INVOICES_PATH}/draft`, queryOf(c, month));
    return c.json({ invoices, held } satisfies Drafts);
  })
  .get('/invoices/:number', async (c) =>
    c.json(await ask<Invoice>(c, pathBelow(INVOICES_PATH, c.req.param('number')))),
  );
