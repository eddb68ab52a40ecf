import type { Platform } from '@isomer/platform-client';
import { askBilling } from '@isomer/platform-client/billing';
import { findCall, findLines, type HistoryReader, whyNoLines } from '@isomer/platform-client/history';
import { ACTIVATIONS_PATH, type CallSeries, SERIES_PATH } from '@isomer/protocol/billing-api';
import { isCallId } from '@isomer/protocol/call-id';
import { limitUpTo } from '@isomer/service/input';
import { Hono } from 'hono';
import { z } from 'zod';
import type { Call, CallDetail, CallLines, CallList, Series, SeriesRange } from '../contract/index.ts';
import { partOf, refuse } from '../http/failures.ts';
import { objectName, queryOf } from '../http/input.ts';
import type { UserEnv } from '../user.ts';
import { withoutColours } from './logs.ts';

const RANGES = {
  '15m': { stepSeconds: 10, steps: 90 },
  '1h': { stepSeconds: 60, steps: 60 },
  '6h': { stepSeconds: 300, steps: 72 },
  '24h': { stepSeconds: 900, steps: 96 },
  '7d': { stepSeconds: 7200, steps: 84 },
} satisfies Record<SeriesRange, object>;

const seriesQuery = z.object({
  range: z.enum(Object.keys(RANGES) as SeriesRange[]).default('1h'),
  function: objectName.optional(),
});

/** Billing judges these, and says what is wrong with one. */
const filter = z.string().trim().max(256).optional();
const searchQuery = z.object({
  function: filter,
  status: filter,
  trigger: filter,
  requestId: filter,
  since: filter,
  until: filter,
  cursor: filter,
  limit: limitUpTo(200, 50),
});

function readerOf(platform: Platform): HistoryReader {
  return { target: platform, ask: (question) => askBilling(platform, platform.namespace, question) };
}

async function linesOf(reader: HistoryReader, call: Call): Promise<CallLines> {
  const logs = await findLines(reader, call);
  if (logs) return { ...logs, lines: logs.lines.map(withoutColours) };
  return { instance: call.instance ?? '', lines: [], omitted: 0, whyNone: whyNoLines(call) };
}

export const historyRoutes = new Hono<UserEnv>()
  .get('/series', async (c) => {
    const { range, function: name } = queryOf(c, seriesQuery);
    const question = { path: SERIES_PATH, query: { ...RANGES[range], function: name }, signal: c.req.raw.signal };
    return c.json((await readerOf(c.var.platform).ask<CallSeries>(question)) satisfies Series);
  })
  .get('/history', async (c) => {
    const question = { path: ACTIVATIONS_PATH, query: queryOf(c, searchQuery), signal: c.req.raw.signal };
    return c.json(await readerOf(c.var.platform).ask<CallList>(question));
  })
  .get('/history/:id', async (c) => {
    const id = c.req.param('id').trim().toLowerCase();
    if (!isCallId(id)) throw refuse('INVALID', "That is not a call's id, as in the header X-Isomer-Call-Id.");
    const reader = readerOf(c.var.platform);
    const call = await findCall(reader, id);
    return c.json({ call, logs: await partOf(linesOf(reader, call)) } satisfies CallDetail);
  });
