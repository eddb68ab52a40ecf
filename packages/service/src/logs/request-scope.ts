import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { REQUEST_ID_HEADER, type RequestIds, requestIdsIn } from './request-ids.ts';

/** A timer or a connection that a request began keeps the scope, so the scope lets go of the request at its end. */
interface Scope {
  response: ServerResponse | undefined;
  ids?: RequestIds;
}

const scopes = new AsyncLocalStorage<Scope>();

/** Every line that `handle` logs gets the request's ids. For APIs: the router's calls carry their own. */
export function inRequestScope(response: ServerResponse, handle: () => Promise<void>): Promise<void> {
  const scope: Scope = { response };
  return scopes.run(scope, handle).finally(() => {
    scope.response = undefined;
  });
}

/** A request without an id gets one with its first line, and its caller is told. */
export function currentRequestIds(): RequestIds {
  const scope = scopes.getStore();
  if (!scope?.response) return {};
  const { response } = scope;
  if (!scope.ids) {
    const { requestId = randomUUID(), ...trace } = requestIdsIn(response.req.headers);
    scope.ids = { requestId, ...trace };
    if (!response.headersSent) response.setHeader(REQUEST_ID_HEADER, requestId);
  }
  return scope.ids;
}
