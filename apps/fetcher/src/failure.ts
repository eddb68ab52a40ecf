import type { FetcherFailure } from '@isomer/protocol/fetcher';
import { describeError } from '@isomer/service/errors';

const STATUS_OF = {
  BadRequest: 400,
  NotFound: 404,
  Conflict: 409,
  Gone: 410,
  LoadFailed: 422,
  ChecksumMismatch: 422,
  PackageUnavailable: 422,
  RuntimeUnavailable: 422,
  InternalError: 500,
  Busy: 503,
} as const;

export interface Answer {
  status: number;
  body?: object;
}

export class Failure extends Error implements FetcherFailure {
  readonly code: keyof typeof STATUS_OF;

  constructor(code: keyof typeof STATUS_OF, message: string) {
    super(message);
    this.code = code;
  }

  get answer(): Answer {
    return { status: STATUS_OF[this.code], body: { code: this.code, message: this.message } };
  }
}

/** Leaves a Failure as it is, and makes one of anything else. */
export function asFailure(error: unknown, code: Failure['code'], context: string): Failure {
  return error instanceof Failure ? error : new Failure(code, `${context}: ${describeError(error)}`);
}
