// Kinds that only a cluster serves. Its API server validates them, so they have types here and no schemas.
import { externalKind, type ObjectMeta } from '@isomer/api';
import type {
  V1Deployment,
  V1LabelSelector,
  V1NetworkPolicyPeer,
  V1NetworkPolicyPort,
  V1Pod,
  V1ResourceQuota,
  V1RoleBinding,
  V1Service,
  V1ServiceAccount,
  V2HorizontalPodAutoscaler,
} from '@kubernetes/client-node';

/** The library types times as dates, but they arrive as text. */
type Named<T> = Omit<T, 'metadata'> & { metadata: ObjectMeta };

export type Pod = Named<V1Pod>;
export type Service = Named<V1Service>;
export type Deployment = Named<V1Deployment>;
export type Autoscaler = Named<V2HorizontalPodAutoscaler>;
export type ServiceAccount = Named<V1ServiceAccount>;
export type RoleBinding = Named<V1RoleBinding>;
export type ResourceQuota = Named<V1ResourceQuota>;

// The library renames `default` and `from`, so the next two kinds are spelled out.
type Amounts = Record<string, string>;
export interface LimitRange {
  metadata: ObjectMeta;
  spec: { limits: { type: string; default?: Amounts; defaultRequest?: Amounts; max?: Amounts }[] };
}

export type NetworkPeer = V1NetworkPolicyPeer;
export interface NetworkPolicy {
  metadata: ObjectMeta;
  spec: {
    podSelector: V1LabelSelector;
    policyTypes: ('Ingress' | 'Egress')[];
    ingress?: { from?: NetworkPeer[]; ports?: V1NetworkPolicyPort[] }[];
    egress?: { to?: NetworkPeer[]; ports?: V1NetworkPolicyPort[] }[];
  };
}

export const pods = externalKind<Pod>('v1', 'Pod', 'pods');
export const services = externalKind<Service>('v1', 'Service', 'services');
export const deployments = externalKind<Deployment>('apps/v1', 'Deployment', 'deployments');
export const autoscalers = externalKind<Autoscaler>(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);
export const serviceAccounts = externalKind<ServiceAccount>('v1', 'ServiceAccount', 'serviceaccounts');
export const roleBindings = externalKind<RoleBinding>('rbac.authorization.k8s.io/v1', 'RoleBinding', 'rolebindings');
export const resourceQuotas = externalKind<ResourceQuota>('v1', 'ResourceQuota', 'resourcequotas');
export const limitRanges = externalKind<LimitRange>('v1', 'LimitRange', 'limitranges');
export const networkPolicies = externalKind<NetworkPolicy>('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies');
