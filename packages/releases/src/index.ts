export { aliasTarget, rollbackTarget, withTarget } from './aliases.ts';
export { CANARY_DEFAULTS, type CanaryPlan, canaryPlan, isFinished } from './canary-plan.ts';
export { tidyCopies } from './copies.ts';
export { type Publication, type PublishOptions, publish } from './publish.ts';
export { readUses, type Uses } from './references.ts';
export { DEFAULT_RETAIN, type Pruned, prune, retainOf, surplusOf } from './retention.ts';
export { describeSubject, readSplit, type Split, type Subject } from './split.ts';
export { isAutomatic, listVersions, versionsAmong } from './versions.ts';
