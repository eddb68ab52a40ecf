import { isDnsSubdomain } from '@isomer/api';
import { ASYNC_QUEUE, type DeadLetterPage, DLQ_PATHS, PENDING_PATH } from '@isomer/protocol/async-calls';
import { EVENT_QUEUES } from '@isomer/protocol/event-triggers';
import { RESULT_PATH } from '@isomer/protocol/function-calls';
import { LIMITS, type Queues, type Selection } from '@isomer/statestore';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { deadLetterOf, detailOf, findMessage, MESSAGE_ID, noSuchInvocation, statusOf } from '../async/views.ts';
import { limitUpTo, parse } from './input.ts';

const QUEUES = [ASYNC_QUEUE, ...EVENT_QUEUES];
const QUEUE_NAME = new RegExp(`^(${QUEUES.join('|')}|mq-egress-[a-z][a-z0-9-]{0,31})$`);

const selectionQuery = z
  .object({
    queue: z
      .string()
      .regex(QUEUE_NAME, `must be ${QUEUES.join(', ')} or mq-egress-TYPE`)
      .default(ASYNC_QUEUE),
    namespace: z.string().optional(),
    function: z.string().refine(isDnsSubdomain, 'is not the name of a function').optional(),
  })
  .refine((query) => query.namespace || !query.function, { path: ['function'], error: 'needs a namespace' });
const pageQuery = z.object({
  limit: limitUpTo(LIMITS.pageSize, 100),
  token: z.string().regex(MESSAGE_ID, 'must be the nextToken of a page').optional(),
});
const ageQuery = z.object({
  minAgeMs: z
    .string()
    .regex(/^\d{1,15}$/, 'must be a whole number')
    .default('0'),
});
const IDS_ADVICE = 'the body must be JSON such as {"ids": ["asyncinv/…"]}';
const redriveBody = z.object({ ids: z.array(z.string(), IDS_ADVICE).min(1, IDS_ADVICE) });

/** An id of any other form than ours is simply not found. */
function idOf(c: Context): string {
  const id = c.req.query('id');
  if (!id) throw new HTTPException(400, { message: 'id: is required\n' });
  return id;
}

function selectionOf(c: Context): Selection {
  const { id: _id, ...query } = c.req.query();
  const { queue, namespace, function: lane } = parse(selectionQuery, query);
  return { queue, namespace, lane };
}

/** Results, pending calls and dead letters. */
export function invocationRoutes(queues: Queues): Hono {
  return new Hono()
    .get(RESULT_PATH, async (c) => {
      const status = await statusOf(queues, idOf(c), selectionOf(c).namespace);
      return status ? c.json(status) : c.text(`${noSuchInvocation}\n`, 404);
    })
    .get(PENDING_PATH, async (c) => {
      const { minAgeMs } = parse(ageQuery, c.req.query());
      return c.json({ pending: await queues.hasLive(selectionOf(c), Number(minAgeMs)) });
    })
    .get(DLQ_PATHS.list, async (c) => {
      const { limit, token } = parse(pageQuery, c.req.query());
      const page = await queues.deadLetters(selectionOf(c), { after: token, limit });
      const nextToken = page.length === limit ? page.at(-1)?.id : undefined;
      return c.json({ messages: page.map(deadLetterOf), nextToken } satisfies DeadLetterPage);
    })
    .get(DLQ_PATHS.show, async (c) => {
      const { queue, namespace } = selectionOf(c);
      const message = await findMessage(queues, idOf(c), queue, namespace);
      if (message?.state === 'dead') return c.json(detailOf(message));
      return c.text('There is no such dead letter here. It may have been redriven or purged.\n', 404);
    })
    .post(DLQ_PATHS.redrive, async (c) => {
      const selection = selectionOf(c);
      const ids = parse(redriveBody, await c.req.json().catch(() => ({}))).ids.filter((id) => MESSAGE_ID.test(id));
      let count = 0;
      while (ids.length > 0) count += await queues.redrive(selection, ids.splice(0, LIMITS.pageSize));
      return c.json({ count });
    })
    .post(DLQ_PATHS.purge, async (c) => c.json({ count: await queues.purge(selectionOf(c)) }));
}
