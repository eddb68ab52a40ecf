import { isDnsLabel, isDnsSubdomain } from '@isomer/api';
import {
  type DiscardResult,
  LOGS_SETTLE_MS,
  QUARANTINE_PATH,
  QUARANTINE_REASONS,
  type QuarantineList,
  RECONCILIATION_PATH,
} from '@isomer/protocol/gateway-logs';
import { limitUpTo } from '@isomer/service/input';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { instant, parse, Refusal } from '../api/http.ts';
import { DAY_MS, HOUR_MS } from '../calendar.ts';
import type { PartContext } from '../parts.ts';
import type { Intake } from './intake.ts';
import { countByReason, readWaiting, settle, viewOf } from './quarantine.ts';
import { reconcile } from './reconcile.ts';
import { parseObject } from './salvage.ts';
import { MAX_ENTRY_BYTES } from './splitter.ts';

/** The hour is for a change of the clocks, and for "31 days ago" as a client worked it out a moment before. */
const MAX_WINDOW_MS = 31 * DAY_MS + HOUR_MS;
const MAX_REPORTS = 2;

const reason = z.enum(QUARANTINE_REASONS, `must be one of ${QUARANTINE_REASONS.join(', ')}`).optional();
const namespace = z.string().refine(isDnsLabel, 'must be the name of a namespace');

const listQuery = z.object({
  reason,
  limit: limitUpTo(1000, 100),
  cursor: z
    .string()
    .regex(/^\d{1,15}-\w+$/, 'must be the "next" of an earlier answer')
    .transform((text) => ({ received_at: Number.parseInt(text, 10), id: text.slice(text.indexOf('-') + 1) }))
    .optional(),
});
const replayQuery = z.object({ reason });
const discardQuery = z.object({ reason, all: z.stringbool('must be true or false').default(false) });
const replayRequest = z.strictObject({
  entry: z.record(z.string(), z.unknown(), 'must be one log entry, as an object').optional(),
  billTo: z
    .strictObject({
      namespace,
      function: z.string().refine(isDnsSubdomain, 'must be the name of a function'),
      memoryMb: z
        .int()
        .min(1)
        .max(2 ** 24)
        .optional(),
    })
    .optional(),
});
const sinceEpoch = instant.refine((at) => at >= 0, 'must be after 1970').optional();
const windowQuery = z.object({ since: sinceEpoch, until: sinceEpoch, namespace: namespace.optional() });

const notFound = () =>
  new Refusal('not_found', 'No such entry is in the quarantine. It may have been replayed or discarded.');

function idOf(c: Context): string {
  const id = c.req.param('id') ?? '';
  if (!/^\w{1,64}$/.test(id)) throw notFound();
  return id;
}

export function operatorRoutes({ database, gate, clock }: PartContext, intake: Intake): Hono {
  const app = new Hono();
  let reports = 0;

  app.use('/v1/gateway/*', async (c, next) => {
    await gate.operator(c);
    await next();
  });

  app.get(QUARANTINE_PATH, async (c) => {
    const { reason, limit, cursor } = parse(listQuery, c.req.query());
    const rows = await database.read((db) => readWaiting(db, { reason, limit: limit + 1, after: cursor }));
    const last = rows.length > limit ? rows[limit - 1] : undefined;
    return c.json({
      entries: rows.slice(0, limit).map(viewOf),
      counts: await database.read(countByReason),
      next: last && `${last.received_at}-${last.id}`,
    } satisfies QuarantineList);
  });

  app.get(`${QUARANTINE_PATH}/:id`, async (c) => {
    const ids = [idOf(c)];
    const [row] = await database.read((db) => readWaiting(db, { ids, limit: 1 }));
    if (!row) throw notFound();
    return c.json(viewOf(row));
  });

  app.post(`${QUARANTINE_PATH}/replay`, async (c) =>
    c.json(await intake.replayAll(parse(replayQuery, c.req.query()).reason)),
  );

  const onError = () => {
    throw new Refusal('too_large', `An entry is at most ${MAX_ENTRY_BYTES} bytes. Leave out its bodies and headers.`);
  };
  app.post(`${QUARANTINE_PATH}/:id/replay`, bodyLimit({ maxSize: MAX_ENTRY_BYTES, onError }), async (c) => {
    const body = parseObject((await c.req.text()).trim() || '{}');
    if (!body) throw new Refusal('bad_request', 'The body must be empty, or a JSON object with "entry" or "billTo".');
    const result = await intake.replay(idOf(c), parse(replayRequest, body));
    if (!result) throw notFound();
    return c.json(result);
  });

  app.delete(QUARANTINE_PATH, async (c) => {
    const { reason, all } = parse(discardQuery, c.req.query());
    if (!reason && !all) throw new Refusal('bad_request', 'Say what to discard: an id, a reason, or all=true.');
    const discarded = await database.write((transaction) => settle(transaction, { reason }));
    return c.json({ discarded } satisfies DiscardResult);
  });

  app.delete(`${QUARANTINE_PATH}/:id`, async (c) => {
    const ids = [idOf(c)];
    const discarded = await database.write((transaction) => settle(transaction, { ids }));
    if (discarded === 0) throw notFound();
    return c.json({ discarded } satisfies DiscardResult);
  });

  app.get(RECONCILIATION_PATH, async (c) => {
    const asked = parse(windowQuery, c.req.query());
    const now = Math.floor(clock.now());
    const until = asked.until ?? (asked.since === undefined ? now - LOGS_SETTLE_MS : now);
    const since = asked.since ?? Math.max(0, until - HOUR_MS);
    if (since >= until || until - since > MAX_WINDOW_MS) {
      throw new Refusal('bad_request', 'since: must be before until, by at most 31 days');
    }
    if (reports >= MAX_REPORTS) throw new Refusal('busy', `${reports} reports are being made already. Try again.`);
    reports++;
    try {
      const window = { since, until, namespace: asked.namespace };
      return c.json(await reconcile(database, window, { signal: c.req.raw.signal }));
    } finally {
      reports--;
    }
  });

  return app;
}
