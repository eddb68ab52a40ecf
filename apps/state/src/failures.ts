import type { StateErrorCode } from '@isomer/protocol/state-api';
import { describeError, errorCode, PlatformError } from '@isomer/service';
import { isUnavailable } from '@isomer/statestore';

/** What a caller is told. The message holds the remedy too, since the API's errors have no other place for it. */
export class Refusal extends PlatformError {
  declare readonly code: StateErrorCode;

  constructor(code: StateErrorCode, message: string, options?: ErrorOptions) {
    super(code, message, options);
  }
}

export const badRequest = (message: string) => new Refusal('bad_request', message);

export const unavailable = (reason: string, cause?: unknown) =>
  new Refusal('capability_unavailable', `${reason} Try again in a moment.`, { cause });

export function valueTooLarge(maxValueBytes: number): Refusal {
  const remedy = "Store less, or raise spec.state.maxValueBytes, within the operator's STATE_MAX_VALUE_BYTES.";
  return new Refusal('quota_value_bytes', `The value is over the limit of ${maxValueBytes} bytes. ${remedy}`);
}

export function keyspaceFull(maxKeys: number): Refusal {
  const remedy = "Delete some, give them a TTL, or raise spec.state.maxKeys, within the operator's STATE_MAX_KEYS.";
  return new Refusal('quota_keys', `The keyspace has reached its limit of ${maxKeys} keys. ${remedy}`);
}

export function versionConflict(expected: number | undefined): Refusal {
  const problem = expected === 0 ? 'The key already exists.' : `The key is not at version ${expected}.`;
  return new Refusal('version_conflict', `${problem} Read it again, and use the version that it has now.`);
}

export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  // The store's own message may name the database, which is none of a function's business.
  if (isUnavailable(error)) return unavailable('The state store is unavailable.', error);
  if (errorCode(error) === 'STORE_INVALID_ARGUMENT') return badRequest(describeError(error));
  return new Refusal('internal', 'The state service failed. Its log says why.', { cause: error });
}
