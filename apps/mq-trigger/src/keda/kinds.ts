// KEDA's kinds, as far as we write and read them. Its CRDs validate them.
import { externalKind, type ObjectMeta } from '@isomer/api';

export const KEDA_API = 'keda.sh/v1alpha1';
/** KEDA holds the Deployment at this many replicas, and stops asking the broker. */
export const PAUSED_REPLICAS = 'autoscaling.keda.sh/paused-replicas';

export interface ScaledObject {
  metadata: ObjectMeta;
  spec: {
    scaleTargetRef: { name: string };
    pollingInterval?: number | undefined;
    cooldownPeriod?: number | undefined;
    minReplicaCount?: number | undefined;
    maxReplicaCount?: number | undefined;
    triggers: { type: string; metadata: Record<string, string>; authenticationRef?: { name: string } | undefined }[];
  };
  status?: { conditions?: { type: string; status: string; reason?: string; message?: string }[] };
}

export interface TriggerAuthentication {
  metadata: ObjectMeta;
  spec: { secretTargetRef: { parameter: string; name: string; key: string }[] };
}

export const scaledObjects = externalKind<ScaledObject>(KEDA_API, 'ScaledObject', 'scaledobjects');
export const triggerAuthentications = externalKind<TriggerAuthentication>(
  KEDA_API,
  'TriggerAuthentication',
  'triggerauthentications',
);
