/**
 * The tenant controller's API, for what the Kubernetes API does not hold. The caller's Kubernetes token goes in
 * `USER_TOKEN_HEADER`. A client certificate's proof is made for the namespace `''`, which stands for the whole cluster.
 */

export const TENANTS_SERVICE = 'tenant-controller';
export const TENANTS_PORT = 8894;

/** In each tenant's namespace on a cluster: the ServiceAccount that `tenant kubeconfig` gives out. */
export const DEVELOPER_ACCOUNT = 'isomer-developer';
export const TENANT_FINALIZER = 'fission.io/tenant-cleanup';

/**
 * `GET`: lines of JSON, each an `ExportLine`. The namespace need not be served. For those who may get FissionTenants, or
 * update Functions in that namespace.
 */
export const exportPath = (namespace: string) => `/v1/namespaces/${encodeURIComponent(namespace)}/export`;
export const EXPORT_CONTENT_TYPE = 'application/x-ndjson';
export const EXPORT_FORMAT = 1;

/**
 * `POST`: a `PurgeResult`. For those who may delete FissionTenants, once the namespace's tenant is gone. Repeat it until
 * `isComplete`.
 */
export const purgePath = (namespace: string) => `/v1/namespaces/${encodeURIComponent(namespace)}/purge`;

/** Bytes are in base64, and times are RFC 3339. */
export type ExportRecord =
  | {
      type: 'state';
      owner: string;
      keyspace: string;
      key: string;
      version: number;
      value: string;
      expiresAt?: string | undefined;
    }
  | { type: 'event'; stream: string; seq: number; at: string; contentType: string; payload: string }
  | {
      type: 'message';
      queue: string;
      lane: string;
      id: string;
      /** `dead` is a dead letter, and `done` a call that is kept for its result. */
      state: 'queued' | 'leased' | 'done' | 'dead';
      attempts: number;
      enqueuedAt: string;
      reason?: string | undefined;
      body: string;
      result?: string | undefined;
    };

export interface ExportEnd {
  type: 'end';
  records: Record<ExportRecord['type'], number>;
  /** In hex, of every byte before this line. */
  sha256: string;
}

/** A `start`, the records, and an `end`. An export whose last line is not an `end` is incomplete. */
export type ExportLine =
  | { type: 'start'; format: typeof EXPORT_FORMAT; namespace: string; at: string }
  | ExportRecord
  | ExportEnd
  | ({ type: 'error' } & TenantFailure);

export interface PurgeResult {
  namespace: string;
  /** False while Kubernetes is still deleting the Namespace. */
  isComplete: boolean;
  /** What this request removed. `streams` counts topics: most runs' histories go with the Namespace. */
  erased: { keys: number; streams: number; messages: number; archives: number };
}

/** Each error's status, by its code. */
export const TENANT_ERRORS = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  /** A system namespace, or one that the operator has listed. */
  protected_namespace: 403,
  /** A tenant names it, and is not being deleted. */
  still_claimed: 409,
  /** Its tenant is being deleted. Try again in a moment. */
  still_leaving: 409,
  /** It is not labelled `fission.io/enabled=false`, or it never had a tenant. */
  not_left: 409,
  busy: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type TenantErrorCode = keyof typeof TENANT_ERRORS;

/** The body of every error. */
export interface TenantFailure {
  error: string;
  code: TenantErrorCode;
}
