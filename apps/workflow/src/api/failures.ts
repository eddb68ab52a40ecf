import { describeError, errorCode, type Logger, PlatformError } from '@isomer/service';
import { isUnavailable } from '@isomer/statestore';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** The token is right, and its step is over. */
export class CallbackRefused extends PlatformError {}

const STATUSES = new Map<string, ContentfulStatusCode>([
  ['BAD_REQUEST', 400],
  ['UNAUTHENTICATED', 401],
  ['NOT_ALLOWED', 403],
  ['RUN_NOT_FOUND', 404],
  ['WORKFLOW_NOT_FOUND', 404],
  ['UNKNOWN_CALLBACK', 404],
  ['WORKFLOW_INVALID', 409],
  ['NOT_RESUMABLE', 409],
  ['NOT_WAITING', 409],
  ['AMBIGUOUS_STEP', 409],
  ['INPUT_TOO_LARGE', 413],
  ['TOO_MANY_RUNS', 429],
  ['HISTORY_CORRUPT', 500],
  ['THROTTLED', 503],
]);

/** What the caller is told. The words of the store and of the API server name the operator's hosts, so they are logged. */
export function failureOf(error: unknown, log: Logger) {
  const status = error instanceof CallbackRefused ? 410 : STATUSES.get(errorCode(error) ?? '');
  if (status && error instanceof PlatformError) {
    return { status, body: { code: error.code, message: error.message, hint: error.hint } };
  }
  log.warn({ cause: describeError(error) }, 'cannot serve a request');
  const hint = 'Try again. If it lasts, run `isomer check`.';
  return isUnavailable(error)
    ? ({ status: 502, body: { code: 'STORE_UNAVAILABLE', message: 'The state store does not answer.', hint } } as const)
    : ({
        status: 503,
        body: { code: 'UNAVAILABLE', message: 'The workflow service failed; its log says why.', hint },
      } as const);
}
