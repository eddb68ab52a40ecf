import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import type { Masters } from '@isomer/hmac-auth';
import {
  CALL_DEPTH_HEADER,
  FUNCTION_TOKEN_HEADER,
  INVOKE_PREFIX,
  MAX_CALL_DEPTH,
  PARENT_CALL_HEADER,
  RESULT_PATH,
} from '@isomer/protocol/function-calls';
import { holderOf } from '@isomer/protocol/invoke-token';
import { isUnavailable, type Queues } from '@isomer/statestore';
import { STORE_DOWN } from '../async/acceptor.ts';
import { noSuchInvocation, statusOf } from '../async/views.ts';
import { type RequestTarget, withoutPrefix } from '../proxy/paths.ts';
import type { Lineage } from '../proxy/plan.ts';
import { type Refusal, replyRefusal, routerHeaders, send } from '../proxy/replies.ts';
import type { Target } from '../routes/function-table.ts';
import { readTarget } from './admission.ts';
import { type ConnectorsListenerDeps, createConnectorsHandler, isFromConnector } from './connectors.ts';
import { directPlan, dispatch, NO_STORE } from './dispatch.ts';
import { recordOwnAnswer } from './own-answers.ts';
import type { Handler } from './server.ts';

export interface FunctionsListenerDeps extends ConnectorsListenerDeps {
  masters: Masters | undefined;
  queues: Queues | undefined;
}

const CALL_ID = /^[\w-]{1,64}$/;

function lineageOf(caller: Target, headers: IncomingHttpHeaders): Lineage {
  const parent = String(headers[PARENT_CALL_HEADER] ?? '');
  const depth = Number(headers[CALL_DEPTH_HEADER]);
  return {
    caller: caller.resource.metadata.name,
    parentCallId: CALL_ID.test(parent) ? parent : undefined,
    depth: Number.isInteger(depth) && depth > 0 ? depth + 1 : 1,
  };
}

const refuse = (response: ServerResponse, refusal: Refusal) => replyRefusal(response, refusal, true);

/** The one listener that tenants' pods may reach. A function's token opens the functions of its own namespace. */
export function createFunctionsHandler(deps: FunctionsListenerDeps): Handler {
  const { functions, calls, masters, queues } = deps;
  const serveConnector = createConnectorsHandler(deps);

  async function serveResult(response: ServerResponse, { query }: RequestTarget, namespace: string): Promise<void> {
    if (!queues) return refuse(response, NO_STORE);
    try {
      const status = await statusOf(queues, new URLSearchParams(query).get('id') ?? '', namespace);
      if (!status) return refuse(response, { status: 404, reason: 'invocation_not_found', text: noSuchInvocation });
      send(response, 200, routerHeaders(response.req, ['Content-Type', 'application/json']), JSON.stringify(status));
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      refuse(response, STORE_DOWN);
    }
  }

  return (request, response, isUpgrade) => {
    if (isFromConnector(request)) return serveConnector(request, response, isUpgrade);
    const { headers, method } = request;
    const caller = functions.withUid(holderOf(String(headers[FUNCTION_TOKEN_HEADER] ?? ''), masters) ?? '');
    if (!caller) {
      const text = `${FUNCTION_TOKEN_HEADER} must be the token of a function that still exists`;
      return refuse(response, { status: 401, reason: 'unauthorized', text });
    }
    const { namespace } = caller.resource.metadata;
    const requested = readTarget(response, true);
    if (!requested) return;
    if (method === 'GET' && requested.path === RESULT_PATH) return serveResult(response, requested, namespace);

    const [name = ''] = requested.path.startsWith(INVOKE_PREFIX)
      ? requested.path.slice(INVOKE_PREFIX.length).split('/', 1)
      : [];
    const callee = functions.find(namespace, name);
    if (!callee)
      return refuse(response, {
        status: 404,
        reason: 'function_not_found',
        text: functions.whyMissing(namespace, name),
      });
    const { target, release } = callee;
    const lineage = lineageOf(caller, headers);
    const origin = { trigger: 'function', triggerName: lineage.caller };
    if (lineage.depth > MAX_CALL_DEPTH) {
      const text = `Calls between functions may go ${MAX_CALL_DEPTH} deep. Look for a function that ends up calling itself.`;
      const refusal = { status: 508, reason: 'call_depth_exceeded', text };
      return replyRefusal(response, refusal, true, recordOwnAnswer(response.req, { target, origin }, refusal, calls));
    }
    const path = withoutPrefix(requested, INVOKE_PREFIX + name);
    return dispatch(response, directPlan({ target, release, path }, requested, { origin, isUpgrade, lineage }), calls);
  };
}
