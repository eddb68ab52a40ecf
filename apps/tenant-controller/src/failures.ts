import type { TenantErrorCode, TenantFailure } from '@isomer/protocol/tenant-api';
import { describeError, errorCode, type Logger } from '@isomer/service';

export class Refusal extends Error {
  readonly code: TenantErrorCode;

  constructor(code: TenantErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Anything with a code comes from the API server, the store or storage. The rest is a bug. */
export function failureOf(error: unknown, log: Logger): TenantFailure {
  if (error instanceof Refusal) return { code: error.code, error: error.message };
  if (errorCode(error) === undefined) {
    log.error({ err: error }, 'a request failed');
    return { code: 'internal', error: 'The tenant controller failed. Its log has the cause.' };
  }
  log.warn({ cause: describeError(error) }, 'a request failed');
  return { code: 'unavailable', error: `${describeError(error)} The request is safe to repeat.` };
}
