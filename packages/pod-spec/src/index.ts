export { type Confinement, confine, type PodTemplate, tenantMemoryOf } from './confine.ts';
export { type ConnectorPodOptions, connectorPod } from './connector-pod.ts';
export { type ContainerPodOptions, containerPod } from './container-pod.ts';
export { isOwnRuntime } from './images.ts';
export { type OperatorPodSpec, type PodPolicy, parsePodPolicy } from './policy.ts';
export { type RuntimePodOptions, runtimePod } from './runtime-pod.ts';
export { UnsafePod } from './unsafe-pod.ts';
