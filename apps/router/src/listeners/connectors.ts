import type { IncomingMessage, ServerResponse } from 'node:http';
import { createNodeVerifier, NAMESPACE_HEADER } from '@isomer/hmac-auth';
import { CONNECTOR_URL_PREFIX } from '@isomer/protocol/connector';
import { functionPath } from '@isomer/protocol/discovery';
import { FUNCTION_TOKEN_HEADER } from '@isomer/protocol/function-calls';
import { IDEMPOTENCY_KEY_HEADER, workflowIn } from '@isomer/protocol/workflow-triggers';
import { type Clock, declaredLength, Totals } from '@isomer/service';
import { replyBare, replyText } from '../proxy/replies.ts';
import type { ConnectorTable } from '../routes/connector-table.ts';
import type { FunctionTable } from '../routes/function-table.ts';
import { workflowAt } from '../workflows/workflow-calls.ts';
import { readTarget, replyMiss } from './admission.ts';
import { directPlan, dispatch, type ListenerContext } from './dispatch.ts';
import { FUNCTION_PREFIX, resolveFunctionUrl } from './function-url.ts';
import type { Handler } from './server.ts';
import { readSigned } from './signed-body.ts';

const MIB = 2 ** 20;
/** A little over the largest message that any driver reads. */
const MAX_BODY_BYTES = 17 * MIB;
/** Any tenant's pod may send here, and a body is kept before its signature is known to be good. */
const MAX_SPOOL_BYTES = 1024 * MIB;
const MAX_NAMESPACE_BYTES = 128 * MIB;
/** What a request takes besides its body. */
const REQUEST_BYTES = 16 * 1024;
const NO_ROOM = "this namespace's connectors have too many bytes in hand; try again";

export interface ConnectorsListenerDeps {
  functions: FunctionTable;
  connectors: ConnectorTable;
  calls: ListenerContext;
  clock: Clock;
}

export function isFromConnector({ url, headers }: IncomingMessage): boolean {
  if (FUNCTION_TOKEN_HEADER in headers) return false;
  return NAMESPACE_HEADER in headers || url?.startsWith(CONNECTOR_URL_PREFIX) === true;
}

/** Calls by triggers' connectors. The credential alone decides the namespace, and what the call is metered as. */
export function createConnectorsHandler({ functions, connectors, calls, clock }: ConnectorsListenerDeps): Handler {
  const limits = { maxBodyBytes: MAX_BODY_BYTES, maxSpoolBytes: MAX_SPOOL_BYTES };
  const verify = createNodeVerifier({ keys: connectors.keysOf, ...limits });

  const held = new Totals();

  /** Sets room aside for a body until its call ends. No namespace gets more than is left for the others. */
  function takeRoom(response: ServerResponse, namespace: string): boolean {
    const bytes = Math.min(declaredLength(response.req) ?? MAX_BODY_BYTES, MAX_BODY_BYTES) + REQUEST_BYTES;
    if (held.of(namespace) + bytes > Math.min(MAX_NAMESPACE_BYTES, MAX_SPOOL_BYTES - held.sum)) return false;
    held.add(namespace, bytes);
    response.once('close', () => held.add(namespace, -bytes));
    return true;
  }

  async function serveSigned(response: ServerResponse, isUpgrade: boolean): Promise<void> {
    const triggerUid = String(response.req.headers[NAMESPACE_HEADER]);
    const claimed = connectors.get(triggerUid);
    if (claimed && !takeRoom(response, claimed.namespace))
      return replyText(response, 503, NO_ROOM, ['Retry-After', '1']);
    const read = await readSigned(response, verify, clock);
    if (!read) return;
    const connector = connectors.get(triggerUid);
    if (!connector) return replyBare(response, 401);
    const workflow = workflowAt(response.req);
    if (workflow?.namespace === connector.namespace) {
      return calls.workflows.start(response, { ...workflow, origin: connector.origin, read });
    }
    const requested = readTarget(response, true);
    if (!requested) return;
    const found =
      requested.path.startsWith(FUNCTION_PREFIX) &&
      resolveFunctionUrl(functions, requested, FUNCTION_PREFIX, connector.namespace);
    if (!found) return replyMiss(response);
    const plan = directPlan(found, requested, { origin: connector.origin, isUpgrade, isSigned: true });
    return dispatch(response, plan, calls, read);
  }

  function serveToken(response: ServerResponse, url: string, isUpgrade: boolean): Promise<void> | void {
    const [, token = '', name = ''] = /^([^/]+)\/([\w.:-]+)$/.exec(url.slice(CONNECTOR_URL_PREFIX.length)) ?? [];
    const connector = connectors.holderOf(token, name);
    if (!connector) return replyBare(response, 401);
    const workflow = workflowIn(name);
    if (workflow) {
      // Another maker's image passes on a producer's headers, which say nothing of whether a message is a repeat.
      delete response.req.headers[IDEMPOTENCY_KEY_HEADER];
      return calls.workflows.start(response, {
        namespace: connector.namespace,
        name: workflow,
        origin: connector.origin,
      });
    }
    const callee = functions.find(connector.namespace, name);
    if (!callee) return replyMiss(response);
    // The URL that was asked for goes to the function and into its history, and the token must not.
    const path = functionPath(connector.namespace, name);
    const requested = { rawPath: path, path, query: '' };
    const plan = directPlan({ ...callee, path: '/' }, requested, { origin: connector.origin, isUpgrade });
    return dispatch(response, plan, calls);
  }

  return ({ url = '' }, response, isUpgrade) => {
    if (!connectors.isLoaded) return replyText(response, 503, 'the router has not listed the MessageQueueTriggers yet');
    return url.startsWith(CONNECTOR_URL_PREFIX)
      ? serveToken(response, url, isUpgrade)
      : serveSigned(response, isUpgrade);
  };
}
