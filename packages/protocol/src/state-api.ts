/** The keyed-state service's API. Runtimes import this file, so it must import nothing. */

/** The variables that tell a function where the service and its token are. */
export const STATE_URL_VARIABLE = 'FISSION_STATE_URL';
export const STATE_TOKEN_PATH_VARIABLE = 'FISSION_STATE_TOKEN_PATH';

/** The name of the file, in the volume that holds the function's code, whose JSON is a `StateCredentials`. */
export const STATE_TOKEN_FILE = '.fission-state-token';

export interface StateCredentials {
  namespace: string;
  keyspace: string;
  token: string;
}

/** `GET` lists keys, with `prefix`, `cursor` and `limit` in the query. */
export const STATE_PATH = '/v1/state';
/** `POST <key's path><CAS_SUFFIX>` takes a `CasRequest`. */
export const CAS_SUFFIX = '/cas';

/** A function sends these two beside `Authorization: Bearer <token>`. */
export const STATE_NAMESPACE_HEADER = 'x-fission-state-namespace';
export const STATE_KEYSPACE_HEADER = 'x-fission-state-keyspace';
/** Administrators and users name the keyspace in the query, which a signature covers. */
export const SCOPE_NAMESPACE_PARAMETER = 'scope-namespace';
export const SCOPE_KEYSPACE_PARAMETER = 'scope-keyspace';
/** What an administrator signs on. */
export const STATE_CHANNEL = 'stateapi';

/** On the answer to a read or a write: the key's version. `If-Match` takes one, or 0 for "only if absent". */
export const STATE_VERSION_HEADER = 'x-fission-state-version';
/** On a write: a Go duration such as `1500ms`. `0s` is for ever; without the header the keyspace's default holds. */
export const STATE_TTL_HEADER = 'x-fission-state-ttl';

/** In UTF-8. */
export const MAX_KEY_BYTES = 1024;
export const DEFAULT_LIST_LIMIT = 100;
export const MAX_LIST_LIMIT = 1000;

export interface CasRequest {
  /** 0 means that the key must be absent. */
  expectVersion: number;
  /** In base64. */
  value: string;
}

export interface KeyList {
  keys: string[];
  /** Present if there is another page. */
  cursor?: string;
}

/** Each error's status, by its code. */
export const STATE_ERRORS = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  tenant_suspended: 403,
  not_found: 404,
  version_conflict: 412,
  quota_value_bytes: 413,
  quota_keys: 429,
  quota_stored_bytes: 429,
  internal: 500,
  capability_unavailable: 503,
} as const;

export type StateErrorCode = keyof typeof STATE_ERRORS;

/** The body of every error. */
export interface StateFailure {
  error: string;
  code: StateErrorCode;
}

/** Why `key` cannot be one, or undefined. Ask before `keyPath`, since a URL loses a segment that is `.` or `..`. */
export function keyProblem(key: string): string | undefined {
  if (key === '') return 'A key cannot be empty.';
  if (key === '.' || key === '..') return 'A key cannot be "." or "..", which URLs drop. Give it a prefix.';
  if (!key.isWellFormed() || key.includes('\0')) return 'A key must be Unicode text without NUL.';
  const bytes = new TextEncoder().encode(key).length;
  return bytes > MAX_KEY_BYTES ? `A key may take ${MAX_KEY_BYTES} bytes in UTF-8, not ${bytes}.` : undefined;
}

/** For `GET`, `PUT` and `DELETE`. */
export function keyPath(key: string): string {
  return `${STATE_PATH}/${encodeURIComponent(key)}`;
}
