// Kinds that only a cluster serves. Its API server validates them, so they have types here and no schemas.
import { externalKind, type ObjectMeta } from '@isomer/api';
import type { V1Deployment, V1Pod, V1Service, V2HorizontalPodAutoscaler } from '@kubernetes/client-node';

/** The library types times as dates, but they arrive as text. */
type Named<T> = Omit<T, 'metadata'> & { metadata: ObjectMeta };

export type Pod = Named<V1Pod>;
export type Service = Named<V1Service>;
export type Deployment = Named<V1Deployment>;
export type Autoscaler = Named<V2HorizontalPodAutoscaler>;

export const pods = externalKind<Pod>('v1', 'Pod', 'pods');
export const services = externalKind<Service>('v1', 'Service', 'services');
export const deployments = externalKind<Deployment>('apps/v1', 'Deployment', 'deployments');
export const autoscalers = externalKind<Autoscaler>(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);
