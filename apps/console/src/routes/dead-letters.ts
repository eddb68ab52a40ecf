import { readLetters, redriveEach } from '@isomer/platform-client/dead-letters';
import { askRouter } from '@isomer/platform-client/durable';
import { type DeadLetterDetail, type DeadLetterPage, DLQ_PATHS } from '@isomer/protocol/async-calls';
import { Hono } from 'hono';
import { z } from 'zod';
import type { Content, Count, DeadLetterList, DeadLetterQueue, DeadLetterView } from '../contract/index.ts';
import { contentOf } from '../http/content.ts';
import { refuse } from '../http/failures.ts';
import { bodyOf, objectName, queryOf } from '../http/input.ts';
import type { UserEnv } from '../user.ts';

const PAGE_SIZE = 100;
const MAX_REDRIVEN = 10_000;
const MAX_BODY_BYTES = 256 * 1024;

const QUEUES = ['asyncinv', 'timer', 'watch', 'mq-egress-statestore'] as const satisfies DeadLetterQueue[];
const queue = z.enum(QUEUES).optional();
const id = z.string().max(128);
const selection = z.object({ queue, function: objectName.optional() });
const redrive = selection.extend({ ids: z.array(id).min(1).max(1000).optional(), all: z.literal(true).optional() });

/** Strict, so that a request that names `ids` does not remove the others too. */
const purge = z.strictObject(selection.shape);

/** Fission's form of a call. */
const envelope = z
  .object({
    method: z.string(),
    path: z.string(),
    query: z.string(),
    headers: z.record(z.string(), z.string()),
    body: z.string(),
  })
  .partial();

function shown(bytes: Buffer, wasCut = false): Content {
  const isTruncated = wasCut || bytes.length > MAX_BODY_BYTES;
  return contentOf({ bytes: bytes.subarray(0, MAX_BODY_BYTES), isTruncated }, bytes.length);
}

const decoded = (base64 = '') => Buffer.from(base64, 'base64');

function requestOf({ envelope: call, egressJob, event }: DeadLetterDetail): DeadLetterView['request'] {
  if (event) return { headers: [], body: shown(Buffer.from(JSON.stringify(event, null, 2))) };
  if (egressJob) {
    const { contentType, payload } = egressJob;
    return { headers: contentType ? [['content-type', contentType]] : [], body: shown(decoded(payload)) };
  }
  const { method, path, query, headers = {}, body } = envelope.parse(call ?? {});
  return {
    method,
    path: query ? `${path}?${query}` : path,
    headers: Object.entries(headers),
    body: shown(decoded(body)),
  };
}

function viewOf(letter: DeadLetterDetail): DeadLetterView {
  const { envelope, egressJob, event, response, ...row } = letter;
  return {
    ...row,
    request: requestOf(letter),
    response: response && {
      status: response.statusCode,
      callId: response.callId,
      error: response.error,
      body: shown(decoded(response.body), response.truncated),
    },
  };
}

export const deadLetterRoutes = new Hono<UserEnv>()
  .get('/dead-letters', async (c) => {
    const query = { ...queryOf(c, selection.extend({ token: z.string().max(512).optional() })), limit: PAGE_SIZE };
    const page = await askRouter<DeadLetterPage>(c.var.platform, { path: DLQ_PATHS.list, query });
    return c.json({ letters: page.messages ?? [], next: page.nextToken } satisfies DeadLetterList);
  })
  .get('/dead-letters/one', async (c) => {
    const given = queryOf(c, z.object({ id, queue }));
    // An id starts with its queue.
    const query = { id: given.id, queue: given.queue ?? given.id.split('/')[0] };
    return c.json(viewOf(await askRouter<DeadLetterDetail>(c.var.platform, { path: DLQ_PATHS.show, query })));
  })
  .post('/dead-letters/redrive', async (c) => {
    const { platform } = c.var;
    const { ids, all, ...chosen } = await bodyOf(c, redrive);
    if (!ids === !all) throw refuse('INVALID', 'Give either ids or all.');
    // All are read before any is queued, or one that dies again at once could be met a second time.
    const named = ids ?? (await readLetters(platform, chosen, MAX_REDRIVEN + 1)).map((letter) => letter.id);
    const count = await redriveEach(platform, chosen, [...new Set(named.slice(0, MAX_REDRIVEN))]);
    return c.json({ count, hasMore: named.length > MAX_REDRIVEN } satisfies Count);
  })
  .post('/dead-letters/purge', async (c) => {
    const query = await bodyOf(c, purge);
    return c.json(await askRouter<Count>(c.var.platform, { method: 'POST', path: DLQ_PATHS.purge, query }));
  });
