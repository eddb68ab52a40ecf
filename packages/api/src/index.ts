export { type Admission, admit } from './admit.ts';
export * from './kinds.ts';
export {
  ANNOTATIONS,
  isDataKey,
  isDnsLabel,
  isDnsSubdomain,
  isLabelValue,
  isQualifiedName,
  isReservedVariable,
  LABELS,
} from './names.ts';
export { type OpenApiSchema, openApiSchema } from './openapi.ts';
export { describeProblems, fieldName, type Problem, quote } from './problem.ts';
export * from './releases.ts';
export {
  type Column,
  externalKind,
  type KubeObject,
  namespaceOf,
  objectKey,
  ownedBy,
  type Resource,
  type Stored,
} from './resource.ts';
export { MAX_LITERAL_BYTES } from './rules/package.ts';
export { inputSafety, isPlatformSecret, overrideSafety, podSafety } from './rules/pod-safety.ts';
export { MAX_RUN_INPUT_BYTES } from './rules/workflow.ts';
export { type ExecutorType, type FunctionSettings, functionSettings, poolSize, triggerMethods } from './settings.ts';
export type { ConfigMap, Endpoint, EndpointSlice, Lease, Namespace, Secret } from './shapes/core.ts';
export type { Environment } from './shapes/environment.ts';
export type { MessageQueueTrigger, TimeTrigger, WatchTrigger } from './shapes/event-triggers.ts';
export type { Destination, FissionFunction, FunctionSpec, MountedObject } from './shapes/function.ts';
export { type CorsConfig, HTTP_METHODS, type HttpMethod, type HttpTrigger } from './shapes/http-trigger.ts';
export type { ObjectMeta, OwnerReference } from './shapes/metadata.ts';
export type { Archive, Package } from './shapes/package.ts';
export type { Container, EnvFromSource, EnvVar, PodSpec, ResourceRequirements } from './shapes/pod.ts';
export type { FunctionReference, RetryPolicy } from './shapes/references.ts';
export type { CanaryConfig, CanaryProgress, FunctionAlias, FunctionVersion } from './shapes/releases.ts';
export type { Tenant } from './shapes/tenant.ts';
export type { Workflow, WorkflowChoice, WorkflowComparison, WorkflowRun, WorkflowState } from './shapes/workflow.ts';
export { isDeeperThan, isRecord } from './structure.ts';
export * from './tenant-labels.ts';
export * from './tenant-settings.ts';
export * from './tenant-standing.ts';
export { isSize, parseDuration, parseQuantity } from './units.ts';
