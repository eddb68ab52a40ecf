/**
 * When to repeat a request that may have an effect each time, such as a POST.
 * `when-refused`: only if the server turned it away, with 429, 503 or no connection.
 */
export type NonIdempotentPolicy = 'never' | 'when-refused' | 'always';

/** `refused`: the server did not act on the request. `uncertain`: it may have. `final`: repeating will not help. */
export type Verdict = 'refused' | 'uncertain' | 'final';

const IDEMPOTENT_METHODS = new Set(['GET', 'HEAD', 'OPTIONS', 'PUT', 'DELETE', 'QUERY']);
const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);
const CONNECTION_BROKE = new Set([
  'ECONNRESET',
  'ECONNABORTED',
  'EPIPE',
  'ETIMEDOUT',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'ENETDOWN',
  'UND_ERR_SOCKET',
  'UND_ERR_HEADERS_TIMEOUT',
]);
const MAX_CAUSE_DEPTH = 4;

export function isIdempotent(method: string, headers: Headers): boolean {
  return IDEMPOTENT_METHODS.has(method.toUpperCase()) || headers.has('idempotency-key');
}

export function allowsRetry(policy: NonIdempotentPolicy, verdict: Verdict): boolean {
  if (verdict === 'final' || policy === 'never') return false;
  return policy === 'always' || verdict === 'refused';
}

export function judgeStatus(status: number): Verdict {
  if (status === 429 || status === 503) return 'refused';
  return status >= 500 && status !== 501 ? 'uncertain' : 'final';
}

/** `fetch` wraps the socket's error as the `cause` of a TypeError. */
export function judgeError(error: unknown, depth = 0): Verdict {
  if (typeof error !== 'object' || error === null || depth > MAX_CAUSE_DEPTH) return 'final';
  const code = 'code' in error ? String(error.code) : '';
  if (NEVER_CONNECTED.has(code) || ('syscall' in error && error.syscall === 'connect')) return 'refused';
  if (CONNECTION_BROKE.has(code)) return 'uncertain';
  return 'cause' in error ? judgeError(error.cause, depth + 1) : 'final';
}
