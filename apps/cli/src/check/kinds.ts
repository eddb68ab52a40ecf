// Kinds that only `check` reads.
import { externalKind, type KubeObject, type ObjectMeta, type OpenApiSchema, type Resource } from '@isomer/api';
import type { Deployment } from '@isomer/controller/cluster-kinds';

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
}

export interface Placement {
  nodeSelector?: Record<string, string>;
  tolerations?: Toleration[];
}

export interface ClusterNode extends KubeObject {
  spec?: { unschedulable?: boolean; taints?: { key: string; value?: string; effect: string }[] };
}

function clusterKind<T>(apiVersion: string, kind: string, plural = `${kind.toLowerCase()}s`) {
  type Named = T & { metadata: ObjectMeta };
  const resource: Resource<Named> = { ...externalKind<Named>(apiVersion, kind, plural), namespaced: false };
  return resource;
}

const ADMISSION = 'admissionregistration.k8s.io/v1';

export const networkPolicies = externalKind<KubeObject>('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies');
/** Its replicas, selector and ready count are named as a Deployment's are. */
export const statefulSets = externalKind<Deployment>('apps/v1', 'StatefulSet', 'statefulsets');
export const nodes = clusterKind<ClusterNode>('v1', 'Node');
export const runtimeClasses = clusterKind<{ handler: string; scheduling?: Placement }>(
  'node.k8s.io/v1',
  'RuntimeClass',
  'runtimeclasses',
);
export const definitions = clusterKind<{
  spec: { versions: { name: string; schema?: { openAPIV3Schema?: OpenApiSchema } }[] };
}>('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
export const policies = clusterKind<object>(ADMISSION, 'ValidatingAdmissionPolicy', 'validatingadmissionpolicies');
export const policyBindings = clusterKind<{ spec: { policyName: string; validationActions?: string[] } }>(
  ADMISSION,
  'ValidatingAdmissionPolicyBinding',
);
export const webhookKinds = ['Mutating', 'Validating'].map((type) =>
  clusterKind<{ webhooks?: { name: string }[] }>(ADMISSION, `${type}WebhookConfiguration`),
);
