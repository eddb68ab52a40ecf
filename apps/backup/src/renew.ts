// What a saved object becomes in a cluster where everything has a new UID.
import {
  type ConfigMap,
  FIRST_CREATED_ANNOTATION,
  INLINE_REFUSED_LABEL,
  type KubeObject,
  namespaces,
  workflowRuns,
} from '@isomer/api';
import { RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import type { Saved } from './format.ts';
import { recordedName } from './kinds.ts';
import { conditionsOf } from './waves.ts';

/** New UIDs by the old. */
export type Uids = ReadonlyMap<string, string>;

/** Finalizers are left to the services that honour them. An owner that is not here would get the object collected. */
export function renewed(object: Saved, uids: Uids): KubeObject {
  const { metadata, status: _, ...content } = object;
  const { name, namespace, creationTimestamp } = metadata;
  // That label would refuse the very Packages for which it was set.
  const { [INLINE_REFUSED_LABEL]: __, ...labels } = metadata.labels ?? {};
  const born = object.kind === namespaces.kind && { [FIRST_CREATED_ANNOTATION]: creationTimestamp };
  // Without it the run would find no log, and begin again.
  const logged = object.kind === workflowRuns.kind && { [RUN_ANNOTATIONS.firstUid]: metadata.uid };
  const ownerReferences = (metadata.ownerReferences ?? []).flatMap((owner) => {
    const uid = uids.get(owner.uid);
    return uid ? [{ ...owner, uid }] : [];
  });
  // A record that names another tenant than the present one would raise the key generation.
  const { data } = object as ConfigMap;
  const tenantUid = recordedName(object) && uids.get(data?.tenantUid ?? '');
  return {
    ...content,
    ...(tenantUid && { data: { ...data, tenantUid } }),
    metadata: {
      name,
      namespace,
      labels,
      annotations: { ...born, ...logged, ...metadata.annotations },
      ownerReferences,
    },
  };
}

/** Conditions speak of the old cluster, and the services write them anew: but for one, which is a tenant's claim to a path. */
export function lastingStatus(object: Saved): object | undefined {
  const { conditions: _, observedGeneration: __, ...status } = object.status ?? {};
  const held = conditionsOf(object).find(({ type }) => type === 'PathHeld');
  if (held) return { ...status, conditions: [{ ...held, observedGeneration: 1 }] };
  return object.kind !== namespaces.kind && Object.keys(status).length > 0 ? status : undefined;
}
