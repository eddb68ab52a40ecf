import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ApiKeys, KeyProblem } from '@isomer/protocol/api-key-table';
import { API_KEY_HEADER, MAX_API_KEYS, mentionsApiKey } from '@isomer/protocol/api-keys';
import { type Refusal, routerHeaders, send } from '../proxy/replies.ts';

export const KEY_CHALLENGE = ['WWW-Authenticate', 'ApiKey header="X-Api-Key"'];

const unauthorized = (reason: string, text: string): Refusal => ({
  status: 401,
  reason,
  text: `unauthorized: ${text}`,
});

const NO_KEY = unauthorized('api_key_required', 'this function needs an API key: send it in the header X-Api-Key');
const REFUSALS: Record<KeyProblem, Refusal> = {
  unknown: unauthorized(
    'api_key_invalid',
    "X-Api-Key is not a key of this function's namespace, or has been revoked: ask the function's owner for one",
  ),
  expired: unauthorized('api_key_expired', "this API key has expired: ask the function's owner for a new one"),
  other_use: unauthorized(
    'api_key_invalid',
    "this API key opens only MCP tools: ask the function's owner for one that is made without --mcp",
  ),
  over_limit: unauthorized(
    'api_key_over_limit',
    `only a namespace's oldest ${MAX_API_KEYS} API keys work: ask the function's owner to revoke some`,
  ),
};
const NOT_LOADED: Refusal = {
  status: 503,
  reason: 'api_keys_unavailable',
  text: 'this function needs an API key, and the router cannot read keys: the operator must let it list and watch ConfigMaps',
};

/** What is forwarded or stored is made from `rawHeaders`. */
function removeKey({ rawHeaders }: IncomingMessage): void {
  for (let at = rawHeaders.length - 2; at >= 0; at -= 2) {
    if (rawHeaders[at]?.toLowerCase() === API_KEY_HEADER) rawHeaders.splice(at, 2);
  }
}

/**
 * Takes a key of ours out of the request, needed or not, and gives its name if it is good. Where none is needed, any
 * other value of the header is the function's business.
 */
export function takeApiKey(
  request: IncomingMessage,
  keys: ApiKeys,
  namespace: string,
  isRequired: boolean,
): string | Refusal | undefined {
  const given = request.headers[API_KEY_HEADER]?.toString();
  if (!given) return isRequired ? NO_KEY : undefined;
  if (!isRequired && !mentionsApiKey(given)) return undefined;
  removeKey(request);
  const found = keys.check(namespace, given, 'http');
  if (typeof found !== 'string') return found.name;
  if (!isRequired) return undefined;
  return keys.isLoaded ? REFUSALS[found] : NOT_LOADED;
}

/**
 * A preflight cannot carry a key, and letting it through would run the function for anyone. So where no `corsConfig`
 * decides, the router lets a page send its call, without cookies. The function's own headers say who may read the answer.
 */
export function replyToOpenPreflight(response: ServerResponse): void {
  const { headers } = response.req;
  const asked = headers['access-control-request-headers'];
  const allowed = [
    ...['Access-Control-Allow-Origin', '*'],
    ...['Access-Control-Allow-Methods', headers['access-control-request-method'] ?? ''],
    ...(asked ? ['Access-Control-Allow-Headers', asked] : []),
  ];
  send(response, 204, routerHeaders(response.req, allowed), '');
}
