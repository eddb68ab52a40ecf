import { addAbortSignal, finished, Readable } from 'node:stream';
import { isEntityName } from '../entities/names.ts';
import { badRequest, notFound } from '../http/errors.ts';
import { Gate } from '../http/gate.ts';
import { type Api, type ApiContext, NAMESPACE_PATH, pageOf, queryFlag } from '../http/request.ts';
import type { Activations, Found } from './activations.ts';
import { type ActivationRecord, documentOf, isActivationId, listItem, responseOf } from './record.ts';
import { END_OF_TIME, type Filter } from './record-store.ts';

const PATH = `${NAMESPACE_PATH}/activations`;
/** Says of a list whether the invocation history is in it: `on`, `off` or `unavailable`. */
const HISTORY_HEADER = 'x-isomer-history';
const READ_AT_ONCE = 8;
const MAX_SENDING_MS = 120_000;
const LISTS = { perNamespace: 8, total: 64 };

function timeIn(c: ApiContext, name: string): number | undefined {
  const text = c.req.query(name) || '0';
  if (!/^\d{1,19}$/.test(text)) throw badRequest(`The query parameter '${name}' must be milliseconds since 1970.`);
  // Clients send 0 for a time that was not given.
  return Math.min(Number(text), END_OF_TIME) || undefined;
}

function filterIn(c: ApiContext): Filter {
  const path = c.req.query('name') || undefined;
  const parts = path?.split('/') ?? [];
  if (parts.length > 2 || !parts.every(isEntityName)) {
    throw badRequest("The query parameter 'name' must be an entity's name, with or without its package.");
  }
  return { path, since: timeIn(c, 'since') ?? 0, upto: timeIn(c, 'upto') ?? END_OF_TIME };
}

async function* jsonArray(batches: AsyncIterable<unknown[]>): AsyncGenerator<string> {
  let count = 0;
  yield '[';
  for await (const batch of batches) for (const item of batch) yield `${count++ ? ',' : ''}${JSON.stringify(item)}`;
  yield ']';
}

export function serveActivations(api: Api, activations: Activations): void {
  const lists = new Gate(LISTS, 'lists of activations');

  /** A record is worth showing without its logs. */
  const documentFor = async (c: ApiContext, record: ActivationRecord) =>
    documentOf(await activations.withLogs(c.get('identity'), record).catch(() => record));

  async function itemFor(c: ApiContext, found: Found, withDocs: boolean) {
    if (withDocs) {
      const record = await activations.record(c.get('identity'), found);
      return record && documentFor(c, record);
    }
    const summary = await activations.summary(c.get('identity'), found);
    return summary && listItem(summary);
  }

  async function list(c: ApiContext, holdFor: (rest: Promise<unknown>) => void): Promise<Response> {
    const [{ skip, limit }, withDocs, isCount] = [pageOf(c), queryFlag(c, 'docs'), queryFlag(c, 'count')];
    if (isCount && withDocs) throw badRequest("The parameter 'docs' is not permitted with 'count'.");
    const most = isCount ? Number.POSITIVE_INFINITY : skip + limit;
    const { found, history } = await activations.search(c.get('identity'), filterIn(c), most);
    c.header(HISTORY_HEADER, history);
    const page = found.slice(skip);
    if (isCount) return c.json({ activations: page.length });
    const batches = batchesOf(c, page, withDocs);
    if (c.req.method === 'HEAD') return c.json([]);
    if (!withDocs) return c.json((await Array.fromAsync(batches)).flat());
    // Whole records can add up to all that the namespace keeps, so they go out as they are read.
    const body = Readable.from(jsonArray(batches), { objectMode: false });
    // A client that stops reading must not keep its place.
    addAbortSignal(AbortSignal.timeout(MAX_SENDING_MS), body);
    holdFor(new Promise((resolve) => finished(body, resolve)));
    return c.body(Readable.toWeb(body, { strategy: { highWaterMark: 1 } }) as ReadableStream, 200, {
      'content-type': 'application/json',
    });
  }

  async function* batchesOf(c: ApiContext, page: Found[], withDocs: boolean): AsyncGenerator<unknown[]> {
    while (page.length > 0) {
      const items = await Promise.all(page.splice(0, READ_AT_ONCE).map((one) => itemFor(c, one, withDocs)));
      yield items.filter(Boolean);
    }
  }

  async function recordIn(c: ApiContext): Promise<ActivationRecord> {
    const id = c.req.param('id') ?? '';
    if (!isActivationId(id)) throw badRequest('The activation id is not valid: it must be 32 lower-case hex digits.');
    const record = await activations.get(c.get('identity'), id);
    if (!record) throw notFound();
    return record;
  }

  api.on('GET', [PATH, `${PATH}/`], (c) => lists.pass(c.get('identity').namespace, (holdFor) => list(c, holdFor)));
  api.get(`${PATH}/:id`, async (c) => c.json(await documentFor(c, await recordIn(c))));
  api.get(`${PATH}/:id/result`, async (c) => c.json(responseOf(await recordIn(c))));
  api.get(`${PATH}/:id/logs`, async (c) => {
    const { logs } = await activations.withLogs(c.get('identity'), await recordIn(c));
    return c.json({ logs });
  });
}
