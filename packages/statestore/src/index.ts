export { type Consumer, type ConsumerOptions, consume } from './consumer/consume.ts';
export { CUT_SHORT_REASON } from './consumer/holding.ts';
export type * from './key-values.ts';
export type * from './log.ts';
export type * from './namespaces.ts';
export { openStore, type StoreOptions } from './open.ts';
export type * from './queues.ts';
export { type Clock, isUnavailable, LIMITS, type Store, StoreError, type StoreErrorCode } from './store.ts';
