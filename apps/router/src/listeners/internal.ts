import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Authorize } from '@isomer/controller';
import { createNodeVerifier, keysFromMasters, type Masters } from '@isomer/hmac-auth';
import { FUNCTION_NAMESPACE_HEADER, USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { HAND_OVER_PATH, MAX_BATCH_BYTES } from '@isomer/protocol/usage';
import { type Clock, declaredLength } from '@isomer/service';
import type { Spool } from '@isomer/spool';
import { declaredOrigin, ORIGINS } from '../metering/origins.ts';
import type { RequestTarget } from '../proxy/paths.ts';
import { CROSS_ORIGIN_REFUSAL, replyBare, replyText } from '../proxy/replies.ts';
import type { ReadBody } from '../proxy/request-body.ts';
import { isPreflight } from '../routes/cors.ts';
import type { FunctionTable } from '../routes/function-table.ts';
import { workflowAt } from '../workflows/workflow-calls.ts';
import { NOT_FOUND, readTarget, replyMiss } from './admission.ts';
import { directPlan, dispatch, type ListenerContext } from './dispatch.ts';
import { FUNCTION_PREFIX, resolveFunctionUrl } from './function-url.ts';
import { adoptBatch } from './hand-over.ts';
import type { Handler } from './server.ts';
import { MAX_SIGNED_BODY_BYTES, readSigned } from './signed-body.ts';

const API_PREFIX = '/v1/';

export interface InternalListenerDeps {
  functions: FunctionTable;
  calls: ListenerContext;
  /** Serves `API_PREFIX`, and checks its callers itself. */
  api: Handler;
  spool: Pick<Spool, 'adopt'> | undefined;
  masters: Masters | undefined;
  authorize: Authorize;
  matchEncoded: boolean;
  clock: Clock;
}

/** Every function by its own URL, for the platform's services (signed) and for users with rights in its namespace. */
export function createInternalHandler(deps: InternalListenerDeps): Handler {
  const { functions, calls, api, spool, masters, authorize, matchEncoded, clock } = deps;
  const keys = masters && keysFromMasters(masters, 'router-internal');
  const verify = keys && createNodeVerifier({ keys, maxBodyBytes: MAX_SIGNED_BODY_BYTES });
  const verifyBatch = keys && createNodeVerifier({ keys, maxBodyBytes: MAX_BATCH_BYTES });

  function resolve(requested: RequestTarget, { headers }: IncomingMessage) {
    if (!requested.path.startsWith(FUNCTION_PREFIX)) return undefined;
    return resolveFunctionUrl(functions, requested, FUNCTION_PREFIX, headers[FUNCTION_NAMESPACE_HEADER]?.toString());
  }

  /** `signed` is there if a service sent the call, with the body if that had to be read to check it. */
  function call(response: ServerResponse, isUpgrade: boolean, signed?: { read?: ReadBody }): Promise<void> | void {
    const requested = response.req.socket.destroyed ? undefined : readTarget(response, matchEncoded);
    if (!requested) return;
    const found = resolve(requested, response.req);
    if (!found) {
      const workflow = signed && workflowAt(response.req);
      if (workflow) {
        return calls.workflows.start(response, {
          ...workflow,
          origin: declaredOrigin(response.req.headers),
          read: signed.read,
        });
      }
      return requested.path.startsWith(FUNCTION_PREFIX) ? replyMiss(response) : replyText(response, 404, NOT_FOUND);
    }
    const origin = signed ? declaredOrigin(response.req.headers) : ORIGINS.internal;
    const plan = directPlan(found, requested, { origin, isUpgrade, isSigned: signed !== undefined });
    return dispatch(response, plan, calls, signed?.read);
  }

  async function serveUser(token: string, response: ServerResponse, isUpgrade: boolean): Promise<void> {
    const requested = readTarget(response, matchEncoded);
    if (!requested) return;
    // For a function that does not exist, the namespace that the URL appears to name decides who may learn that.
    const [first = '', second] = requested.path.slice(FUNCTION_PREFIX.length).split('/', 2);
    const namespaceCalled = () => resolve(requested, response.req)?.target.resource.metadata.namespace;
    const called = namespaceCalled();
    const isDefault = !second || response.req.headers[FUNCTION_NAMESPACE_HEADER] === 'default';
    const namespace = called ?? (isDefault ? 'default' : first);
    // Whoever may change a function's code may also run it.
    const verdict = await authorize(token, { namespace, verb: 'update', resource: 'functions' }).catch(() => undefined);
    if (!verdict) return replyText(response, 503, 'the Kubernetes API cannot be asked about your token: try again');
    if (verdict === 'unauthenticated') return replyBare(response, 401);
    if (verdict === 'forbidden' || namespaceCalled() !== called) {
      return replyText(response, 403, 'calling a function here needs the right to update functions in its namespace');
    }
    return call(response, isUpgrade);
  }

  async function serveService(response: ServerResponse, isUpgrade: boolean): Promise<void> {
    if (!verify) return call(response, isUpgrade, {});
    const read = await readSigned(response, verify, clock);
    if (read) return call(response, isUpgrade, { read });
  }

  async function serveHandOver(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== 'POST') return replyText(response, 405, '405 method not allowed', ['Allow', 'POST']);
    if (verifyBatch) {
      const read = await readSigned(response, verifyBatch, clock);
      return read ? adoptBatch(response, read.body, spool) : undefined;
    }
    const length = declaredLength(request) ?? Number.POSITIVE_INFINITY;
    if (length > MAX_BATCH_BYTES)
      return replyText(response, 413, `a batch needs a length of ${MAX_BATCH_BYTES} or less`);
    return adoptBatch(response, length ? { length, repeatable: false, open: () => request } : undefined, spool);
  }

  return (request, response, isUpgrade) => {
    if (isPreflight(request)) return replyBare(response, 403, CROSS_ORIGIN_REFUSAL);
    if (request.url === HAND_OVER_PATH) return serveHandOver(request, response);
    if (request.url?.startsWith(API_PREFIX)) return api(request, response, isUpgrade);
    const token = request.headers[USER_TOKEN_HEADER];
    return typeof token === 'string' ? serveUser(token, response, isUpgrade) : serveService(response, isUpgrade);
  };
}
