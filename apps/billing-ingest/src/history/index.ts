import { ACTIVATIONS_PATH, SERIES_PATH } from '@isomer/protocol/billing-api';
import { isCallId, startOfCall } from '@isomer/protocol/call-id';
import { limitUpTo } from '@isomer/service/input';
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { instant, parse, Refusal } from '../api/http.ts';
import { limitReads } from '../api/read-limit.ts';
import type { Part, PartContext } from '../parts.ts';
import { SLOT_MS } from '../usage/blocks.ts';
import { findActivation, findLogs } from './find.ts';
import { type StatusFilter, searchActivations } from './search.ts';
import { SeriesReader } from './series.ts';

/** The latest time that an id can hold. */
const END_OF_TIME = 2 ** 48 - 1;
/** A younger call may not have been shipped yet. */
const RECENT_MS = 60_000;

function statusFilter(text: string): StatusFilter {
  if (text === 'failed' || text === 'succeeded' || text === 'running') return text;
  return { from: Number(text.replace('xx', '00')), to: Number(text.replace('xx', '99')) };
}

const callId = z.string().trim().toLowerCase().refine(isCallId, "must be a call's id, as in X-Isomer-Call-Id");
const time = instant.transform((at) => Math.max(0, at));

const searchQuery = z.object({
  function: z.string().optional(),
  trigger: z.string().optional(),
  requestId: z.string().optional(),
  status: z
    .string()
    .toLowerCase()
    .regex(/^(failed|succeeded|running|[1-9](\d\d|xx))$/, 'must be failed, succeeded, running, or such as 504 or 5xx')
    .transform(statusFilter)
    .optional(),
  since: time.default(0),
  until: time.default(END_OF_TIME),
  cursor: callId.optional(),
  limit: limitUpTo(1000, 50),
});

const seriesQuery = z.object({
  function: z.string().max(256).optional(),
  stepSeconds: z.coerce
    .number()
    .positive()
    .max(86_400)
    .multipleOf(SLOT_MS / 1000)
    .default(60),
  steps: limitUpTo(120, 60),
  byFunction: z.stringbool().default(false),
});

/** Finds calls, by id or by what they were, and sums them over time. */
export function createHistory({ database, gate, clock }: PartContext, retentionDays: number): Part {
  const idIn = (c: Context) => parse(z.object({ id: callId }), c.req.param()).id;

  function notFound(id: string, namespace: string | undefined): Refusal {
    const where = namespace === undefined ? '' : ` in the namespace "${namespace}"`;
    const advice =
      clock.now() - startOfCall(id) < RECENT_MS
        ? 'It has only just begun: try again in a few seconds.'
        : `Check the id and the namespace. Calls are kept for ${retentionDays} days.`;
    return new Refusal('not_found', `There is no record of call ${id}${where}. ${advice}`);
  }

  const bounded = limitReads('this history');
  const series = new SeriesReader(database);
  const routes = new Hono()
    .get(SERIES_PATH, async (c) => {
      const namespace = await gate.reader(c);
      if (namespace === undefined) throw new Refusal('bad_request', 'namespace: must be given');
      const { stepSeconds, ...given } = parse(seriesQuery, c.req.query());
      const query = { ...given, namespace, stepMs: stepSeconds * 1000 };
      return c.json(await bounded(namespace, () => series.read(query, clock.now())));
    })
    .get(ACTIVATIONS_PATH, async (c) => {
      const namespace = await gate.reader(c);
      const search = { ...parse(searchQuery, c.req.query()), namespace };
      return c.json(await bounded(namespace, () => searchActivations(database, search)));
    })
    .get(`${ACTIVATIONS_PATH}/:id`, async (c) => {
      const [namespace, id] = [await gate.reader(c), idIn(c)];
      const activation = await bounded(namespace, () => database.read((db) => findActivation(db, id, namespace)));
      if (!activation) throw notFound(id, namespace);
      return c.json(activation);
    })
    .get(`${ACTIVATIONS_PATH}/:id/logs`, async (c) => {
      const [namespace, id] = [await gate.reader(c), idIn(c)];
      const logs = await bounded(namespace, () => database.read((db) => findLogs(db, id, namespace)));
      if (!logs) throw new Refusal('not_found', `No lines are kept for call ${id}. Only those of failed calls are.`);
      return c.json(logs);
    });
  return { routes };
}
