import { externalKind, type Resource, type Stored, type WatchTrigger } from '@isomer/api';
import { pods, services } from '@isomer/controller/cluster-kinds';
import { type Binding, bindingOf, invalidSpec } from '../binding.ts';
import { isTrouble, type Trouble } from '../context.ts';

/** By `spec.type`, in lower case. */
export type WatchedKinds = ReadonlyMap<string, Resource>;

const KINDS: WatchedKinds = new Map<string, Resource>([
  ['pod', pods],
  ['service', services],
  ['replicationcontroller', externalKind('v1', 'ReplicationController', 'replicationcontrollers')],
  ['job', externalKind('batch/v1', 'Job', 'jobs')],
]);

export interface Watch extends Binding {
  kind: Resource;
  labelSelector: string;
}

/** Admission checks most of this too, but not for objects that were stored before it was there. */
export function watchOf(trigger: Stored<WatchTrigger>, kinds = KINDS): Watch | Trouble {
  const { metadata, spec } = trigger;
  const binding = bindingOf(trigger);
  if (isTrouble(binding)) return binding;
  if (spec.namespace !== metadata.namespace) {
    return invalidSpec(`A trigger watches only its own namespace. Set spec.namespace to "${metadata.namespace}".`);
  }
  const kind = kinds.get(spec.type.toLowerCase());
  if (!kind) return invalidSpec(`spec.type must be one of ${[...kinds.keys()].join(', ')}.`);
  const labels = Object.entries(spec.labelselector ?? {}).map(([key, value]) => `${key}=${value}`);
  if (!labels.every((label) => /^[\w./-]+=[\w.-]*$/.test(label))) {
    return invalidSpec('spec.labelselector must hold label keys and values, such as app: shop.');
  }
  return { ...binding, kind, labelSelector: labels.sort().join() };
}
