import { PlatformError } from '@isomer/service/errors';
import type { ErrorHandler } from 'hono';
import type { Failure, Part } from '../contract/index.ts';
import type { ConsoleDependencies } from '../dependencies.ts';

const STATUSES = {
  INVALID: 400,
  SIGNED_OUT: 401,
  BAD_CREDENTIALS: 401,
  FORBIDDEN: 403,
  FOREIGN_ORIGIN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  OWNED_BY_SPEC: 409,
  TOO_LARGE: 413,
  NO_CODE: 422,
  BUSY: 429,
  INTERNAL: 500,
  TURNED_OFF: 501,
  UNAVAILABLE: 503,
} as const;

type Code = keyof typeof STATUSES;

/** What the clients of the API server and of the services throw, in the console's terms. */
const MEANINGS: Record<string, Code> = {
  UNAUTHORIZED: 'SIGNED_OUT',
  USAGE: 'INVALID',
  ALREADY_EXISTS: 'CONFLICT',
  THROTTLED: 'BUSY',
  ARCHIVE_NOT_FOUND: 'NO_CODE',
  ARCHIVE_CORRUPT: 'NO_CODE',
  ARCHIVE_UNSAFE: 'NO_CODE',
  ARCHIVE_UNSUPPORTED: 'NO_CODE',
  ARCHIVE_TOO_LARGE: 'NO_CODE',
  CHECKSUM_MISMATCH: 'NO_CODE',
  CRDS_MISSING: 'TURNED_OFF',
  NOT_INSTALLED: 'TURNED_OFF',
  NO_BILLING: 'TURNED_OFF',
  NO_STORE: 'TURNED_OFF',
  NO_TENANTS: 'TURNED_OFF',
  NO_WORKFLOWS: 'TURNED_OFF',
};

const BY_STATUS: Record<number, Code> = {
  400: 'INVALID',
  401: 'SIGNED_OUT',
  409: 'CONFLICT',
  413: 'TOO_LARGE',
  429: 'BUSY',
};

export const refuse = (code: Code, message: string, hint?: string) => new PlatformError(code, message, { hint });

function failureOf(error: unknown): Failure & { code: Code } {
  if (!(error instanceof PlatformError)) {
    return {
      code: 'INTERNAL',
      message: 'The console failed.',
      hint: "Try again. The console's log says what happened.",
    };
  }
  const { code, message, hint, httpStatus = 0 }: PlatformError & { httpStatus?: number } = error;
  const meaning = Object.hasOwn(STATUSES, code) ? (code as Code) : (MEANINGS[code] ?? BY_STATUS[httpStatus]);
  return { code: meaning ?? 'UNAVAILABLE', message, hint };
}

/** A failure that we did not foresee is not a part's: it fails the request, and is logged. */
export function foreseen(error: unknown): Failure {
  if (error instanceof PlatformError) return failureOf(error);
  throw error;
}

export function partOf<T>(work: Promise<T>): Promise<Part<T>> {
  return work.then(
    (value) => ({ value }),
    (error: unknown) => ({ failure: foreseen(error) }),
  );
}

export function answerFailures({ log, signIn }: Pick<ConsoleDependencies, 'log' | 'signIn'>): ErrorHandler {
  return (error, c) => {
    const failure = failureOf(error);
    if (!(error instanceof PlatformError) && !c.req.raw.signal.aborted) {
      log.error({ method: c.req.method, path: c.req.path, error: error.stack }, 'request failed');
    }
    const isRefusedUpstream = failure.code === 'SIGNED_OUT' && (error as PlatformError).code !== 'SIGNED_OUT';
    if (!isRefusedUpstream) return c.json(failure, STATUSES[failure.code]);
    // A new code would not mend the kubeconfig's credentials.
    if (signIn === 'code') return c.json({ ...failure, code: 'UNAVAILABLE' }, 503);
    return c.json({ code: 'SIGNED_OUT', message: 'Kubernetes no longer accepts your token.' } satisfies Failure, 401);
  };
}
