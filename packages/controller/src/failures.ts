import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import type { Kind } from './paths.ts';

/** The body of a refusal, and of a watch's ERROR event. */
export interface Status {
  kind?: string;
  code?: number;
  reason?: string;
  message?: string;
  details?: { name?: string; causes?: { reason?: string; field?: string; message?: string }[] };
}

const CODES: Record<number, string> = {
  400: 'INVALID',
  401: 'UNAUTHORIZED',
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  409: 'CONFLICT',
  410: 'EXPIRED',
  413: 'TOO_LARGE',
  422: 'INVALID',
  429: 'THROTTLED',
};

const HINTS: Record<string, string> = {
  UNAUTHORIZED: 'Log in again, or check the credentials in your kubeconfig.',
  FORBIDDEN: "Check the namespace, or ask the cluster's administrator for access.",
  THROTTLED: 'Try again in a moment.',
  CRDS_MISSING: "Install the platform's CRDs in that cluster, or choose another context.",
};

const MAX_QUOTED_CHARACTERS = 200;

/** The API server's refusal of a request. */
export class ApiFailure extends PlatformError {
  readonly httpStatus: number;
  /** The fields at fault, when an object was invalid. */
  readonly problems: readonly { field: string; message: string }[];
  /** Nothing can be created in a namespace that is being deleted. */
  readonly isNamespaceTerminating: boolean;

  constructor(code: string, message: string, httpStatus: number, status: Status) {
    const hint = HINTS[code];
    super(code, hint && !message.endsWith('.') ? `${message}.` : message, { hint });
    this.httpStatus = httpStatus;
    this.isNamespaceTerminating =
      status.details?.causes?.some(({ reason }) => reason === 'NamespaceTerminating') ?? false;
    this.problems = (status.details?.causes ?? []).flatMap(({ field, message = '' }) =>
      field ? [{ field, message }] : [],
    );
  }
}

/** Proxies in front of an API server answer with text or HTML instead. */
export function parseStatus(body: string): Status {
  try {
    const parsed: Status | null = JSON.parse(body);
    if (parsed?.kind === 'Status') return parsed;
  } catch {
    // Quoted as text below.
  }
  return {
    message: body
      .slice(0, MAX_QUOTED_CHARACTERS)
      .replace(/[\p{Cc}\s]+/gu, ' ')
      .trim(),
  };
}

function codeOf(httpStatus: number, { reason, details }: Status): string {
  if (reason === 'AlreadyExists') return 'ALREADY_EXISTS';
  // A server restored from a backup is behind its clients, which must list again just as if they were behind it.
  if (details?.causes?.some((cause) => cause.reason === 'ResourceVersionTooLarge')) return 'EXPIRED';
  return CODES[httpStatus] ?? 'SERVER_ERROR';
}

export function refusal(server: string, kind: Kind, httpStatus: number, status: Status): ApiFailure {
  // A missing object is named in the details; a missing kind is not.
  if (httpStatus === 404 && !status.details?.name) {
    const name = kind.group ? `${kind.plural}.${kind.group}` : kind.plural;
    const code = kind.group === 'fission.io' ? 'CRDS_MISSING' : 'NOT_SERVED';
    return new ApiFailure(code, `The API server at ${server} does not serve ${name}.`, httpStatus, status);
  }
  const code = codeOf(httpStatus, status);
  const explainsItself = status.kind === 'Status' && status.message && code !== 'UNAUTHORIZED';
  const message = explainsItself
    ? String(status.message)
    : `The API server at ${server} answered ${httpStatus}${status.message ? `: ${status.message}` : ''}`;
  return new ApiFailure(code, message, httpStatus, status);
}

export function unreachable(server: string, error: unknown): PlatformError {
  // `fetch` says only that it failed, and keeps the socket's error as the cause.
  const cause = (error as { cause?: unknown } | undefined)?.cause ?? error;
  const hint = /CERT|SIGNATURE|^ERR_(SSL|OSSL)_/.test(errorCode(cause) ?? '')
    ? 'Check the server address and the certificates in your kubeconfig.'
    : 'Check that it is running, and that you chose the right kubeconfig and context.';
  const message = `Cannot reach the API server at ${server}: ${describeError(cause).trim()}.`;
  return new PlatformError('UNREACHABLE', message, { hint, cause });
}

export function badResponse(server: string, problem: string): PlatformError {
  return new PlatformError('BAD_RESPONSE', `The server at ${server} sent ${problem}.`, {
    hint: 'Check that this is the address of a Kubernetes API server.',
  });
}

/** For `catch`, where an object that has gone is no failure. */
export function unlessNotFound(error: unknown): undefined {
  if (errorCode(error) !== 'NOT_FOUND') throw error;
}
