import type { Parameters } from '@isomer/protocol/openwhisk';
import type { TraceContext } from '@isomer/service/tracing';

/** An invocation, in the form in which it is queued. Fields may only ever be added. */
export interface Job {
  activationId: string;
  transactionId: string;
  /** The Kubernetes namespace, and the OpenWhisk one. */
  namespace: string;
  namespaceName: string;
  /** As the caller named it, which may be through a binding. */
  action: string;
  payload: Parameters;
  acceptedAt: number;
  trace?: TraceContext | undefined;
}

/** One replica's attempt at a job. */
export interface Attempt {
  job: Job;
  signal: AbortSignal;
  /** A caller is waiting, and has been promised nothing: it can still be refused. */
  isAwaited: boolean;
  /** An earlier attempt may have finished some components. */
  mayResume: boolean;
  /** So many attempts were cut short that this one only records the failure. */
  isHopeless?: boolean;
  /** How many actions have been called. */
  calls: number;
}
