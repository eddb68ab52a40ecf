import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Kind, Ref } from '../kinds.ts';
import { type Cursor, fromContinueToken, readPage, readPages, toContinueToken } from '../objects/pages.ts';
import { type Selection, select } from '../objects/selection.ts';
import { ApiError, badRequest, notFound } from '../status.ts';
import type { Row } from '../storage/history.ts';
import type { Store } from '../storage/store.ts';
import type { Backend, Call } from './context.ts';
import { parseReadQuery, type ReadQuery } from './options.ts';
import { JsonStream, jsonResponse } from './response.ts';
import { LIST_END, type View, viewFor } from './view.ts';
import { Watch } from './watch.ts';

export function getObject(c: Call, { store, clock }: Backend, kind: Kind, ref: Ref): Response {
  const object = store.get(kind, ref);
  if (!object) throw notFound(kind, ref.name);
  return jsonResponse(viewFor(c, kind, clock).object(JSON.stringify(object)));
}

export function listOrWatch(c: Call, backend: Backend, kind: Kind, namespace: string | undefined): Promise<Response> {
  const query = parseReadQuery(c);
  const selection = select(kind, { ...query, namespace });
  return (query.watch ? watch : list)(c, backend, selection, query, viewFor(c, kind, backend.clock));
}

function startOfList(store: Store, { resourceVersion = 0, resourceVersionMatch, ...query }: ReadQuery): Cursor {
  if (query.continue) {
    if (resourceVersion > 0) throw badRequest('continue cannot be combined with resourceVersion');
    return fromContinueToken(query.continue);
  }
  if (resourceVersion > store.revision) {
    const causes = [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }];
    throw new ApiError('Timeout', `resource version ${resourceVersion} is ahead of ${store.revision}`, { causes });
  }
  return { revision: resourceVersionMatch === 'Exact' ? resourceVersion : store.revision, afterKey: '' };
}

async function list(c: Call, backend: Backend, selection: Selection, query: ReadQuery, view: View): Promise<Response> {
  const { store, clock, limits } = backend;
  const items = (rows: Row[]) => rows.map((row) => view.item(row.json)).join(',');
  const start = startOfList(store, query);
  const pageItems = Math.min(query.limit || limits.pageItems, limits.pageItems);
  const { rows, next } = readPage(store, selection, start, { ...limits, pageItems });
  const metadata = { resourceVersion: String(start.revision) };
  if (!next) return jsonResponse(view.listStart(metadata) + items(rows) + LIST_END);
  if (query.limit) {
    return jsonResponse(view.listStart({ ...metadata, continue: toContinueToken(next) }) + items(rows) + LIST_END);
  }
  // The client wants everything at once, which need not fit in our memory.
  const stream = new JsonStream(c.env.outgoing, clock, limits.stalledMs);
  await stream.write(view.listStart(metadata) + items(rows));
  for (const more of readPages(store, selection, next, limits)) {
    await stream.write(`,${items(more)}`);
    if (stream.closed.aborted) break;
  }
  stream.end(LIST_END);
  return RESPONSE_ALREADY_SENT;
}

async function watch(c: Call, backend: Backend, selection: Selection, query: ReadQuery, view: View): Promise<Response> {
  const { clock, limits, watches } = backend;
  if (watches.size >= limits.watches) {
    throw new ApiError('TooManyRequests', `${limits.watches} watches are open; close some`, { retryAfterSeconds: 1 });
  }
  await new Watch(backend, selection, query, view).run(new JsonStream(c.env.outgoing, clock, limits.stalledMs));
  return RESPONSE_ALREADY_SENT;
}
