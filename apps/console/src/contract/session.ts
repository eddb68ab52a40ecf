/**
 * `GET /api/session`: a `Session` or, also with 200, `SignedOut`.
 * `POST /api/session` with a `SignIn`, and no CSRF token: a `NewSession`, or 401 `BAD_CREDENTIALS`.
 * `DELETE /api/session`: `SignedOut`.
 */
export interface Session {
  isSignedIn: true;
  user: string;
  expiresAt: string;
  platform: 'standalone' | 'cluster';
  /** Those in which the user may list functions, sorted. For a user who may not list namespaces, their own if it is known. */
  namespaces: string[];
  /** False if there may be others, which the user has to name.  */
  isNamespaceListComplete: boolean;
  /** The one to show first, if there is any. */
  defaultNamespace?: string | undefined;
  /** May list FissionTenants. */
  isOperator: boolean;
}

export interface NewSession extends Session {
  /** Given only this once. The cookie opens nothing without it, since every port of a host is sent that host's cookies. */
  csrfToken: string;
}

export interface SignedOut {
  isSignedIn: false;
  /** With `code`, only the link from `isomer console` signs in. */
  method: 'token' | 'code';
}

/** `namespace` is the one that the user's kubeconfig names. */
export type SignIn = { token: string; namespace?: string | undefined } | { code: string };

/** `GET NS/access`, which is 403 for a user who may not list the namespace's functions. */
export interface NamespaceAccess {
  /** It does not exist. Only a user who may read Namespaces can be told so. */
  isMissing?: true;
}
