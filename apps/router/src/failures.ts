/** Why the platform, and not the function, answered a call. Components and reasons are Fission's. */
export interface Failure {
  status: number;
  component: 'executor' | 'function' | 'timeout' | 'router';
  reason: string;
  /** Shown to the caller only in debug mode: it may name files and objects. */
  message: string;
  /** The tenant's quota that is the cause. */
  limit?: string;
}

const failure =
  (status: number, component: Failure['component'], reason: string) =>
  (message: string): Failure => ({ status, component, reason, message });

export const failures = {
  capacityExceeded: failure(429, 'executor', 'capacity_exceeded'),
  quotaExceeded: failure(429, 'executor', 'quota_exceeded'),
  specializationFailed: failure(500, 'executor', 'specialization_failed'),
  executorUnavailable: failure(500, 'executor', 'executor_unavailable'),
  connectionRefused: failure(500, 'function', 'connection_refused'),
  dialError: failure(500, 'function', 'dial_error'),
  functionError: failure(500, 'function', 'function_error'),
  functionTimeout: failure(504, 'timeout', 'function_timeout'),
  streamIdle: failure(504, 'timeout', 'stream_idle'),
  streamMaxDuration: failure(504, 'timeout', 'stream_max_duration'),
  requestTimeout: failure(408, 'router', 'request_timeout'),
  tenantSuspended: failure(403, 'router', 'tenant_suspended'),
  interrupted: failure(503, 'router', 'interrupted'),
};

export const SPOOL_FULL = failure(
  503,
  'router',
  'spool_full',
)("The router has no room to record usage. Try again later, or ask the platform's operator to check billing.");

/** Recorded, never sent: the caller has left. */
export const CLIENT_DISCONNECT = 499;
