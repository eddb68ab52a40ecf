export { type Access, type Authorize, createAuthorizer, type Verdict } from './authorizer.ts';
export {
  type CallOptions,
  type ClientOptions,
  createClient,
  KubeClient,
  type ListOptions,
  type Snapshot,
  type WatchOptions,
} from './client.ts';
export { CLUSTER_STATUS_DELAY_MS, type ConditionUpdate, withdrawCondition, writeConditions } from './conditions.ts';
export { type ConnectOptions, connect } from './connect.ts';
export { ApiFailure, unlessNotFound } from './failures.ts';
export { type Election, type ElectionOptions, electLeader, leadAlone } from './leader.ts';
export { servedNamespaces } from './namespaces.ts';
export { type ObjectRef, objectPath, withQuery } from './paths.ts';
export { Tenancy } from './tenancy.ts';
export { type ChangeListener, WatchCache, type WatchCacheOptions } from './watch-cache.ts';
export type { WatchEvent } from './watch-stream.ts';
export { type Reconcile, TerminalError, WorkQueue, type WorkQueueOptions } from './work-queue.ts';
