import { type EndpointSlice, type FissionFunction, functionSettings, LABELS, type OwnerReference } from '@isomer/api';
import type { InstanceAddress } from './link.ts';
import { type Runnable, VERSION_LABEL } from './versions.ts';

const WRITER_LABEL = 'endpointslice.kubernetes.io/managed-by';
const WRITER = 'executor.isomer.dev';
/**
 * The record of a function's instances that outlasts the executor: a router that cannot reach it reads these. They are
 * the slices that `sliceFor` makes, and not those that Kubernetes makes for a Service, which know nothing of draining.
 */
export const OWN_SLICES_SELECTOR = `${WRITER_LABEL}=${WRITER}`;

const REFUSES_ANNOTATION = 'isomer.dev/refuses-extra-calls';
const MEMORY_ANNOTATION = 'isomer.dev/memory-mb';
const REVISION_ANNOTATION = 'isomer.dev/revision';

/** A newdeploy instance has no `requestsPerPod`; this only bounds the connections to it. */
const NEWDEPLOY_SLOTS = 1000;

/** How many calls one instance of the function takes, at once and in all. */
export function callLimits(fn: FissionFunction): Pick<InstanceAddress, 'slots' | 'onceOnly'> {
  const { executorType, onceOnly, requestsPerPod } = functionSettings(fn);
  if (executorType !== 'poolmgr') return { slots: NEWDEPLOY_SLOTS, onceOnly: false };
  return { slots: onceOnly ? 1 : requestsPerPod, onceOnly };
}

/** A name can be longer than a label's value. */
export function labelValue(name: string): string {
  return name.slice(0, 63).replace(/[-.]+$/, '');
}

/** Each instance gets a slice: a process has a port of its own, and a pod's slice goes with it, its `owner`. */
export function sliceFor(fn: Runnable, instance: InstanceAddress, owner?: OwnerReference): EndpointSlice {
  const { name, namespace, uid } = fn.metadata;
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: {
      name: instance.id,
      namespace,
      labels: {
        [WRITER_LABEL]: WRITER,
        [LABELS.managedBy]: 'fission',
        [LABELS.functionName]: labelValue(name),
        [LABELS.functionNamespace]: namespace,
        [LABELS.functionUid]: uid,
        ...(fn.version && { [VERSION_LABEL]: labelValue(fn.version.name) }),
      },
      annotations: {
        [REFUSES_ANNOTATION]: String(instance.refuses),
        ...(instance.memoryMb !== undefined && { [MEMORY_ANNOTATION]: String(instance.memoryMb) }),
        ...(instance.revision !== undefined && { [REVISION_ANNOTATION]: instance.revision }),
      },
      ...(owner && { ownerReferences: [owner] }),
    },
    addressType: instance.host.includes(':') ? 'IPv6' : 'IPv4',
    ports: [{ name: 'http', port: instance.port, protocol: 'TCP' }],
    endpoints: [{ addresses: [instance.host], conditions: { ready: true }, targetRef: { name: instance.id } }],
  };
}

export function instancesIn(slice: EndpointSlice, fn: FissionFunction): InstanceAddress[] {
  const port = slice.ports?.[0]?.port;
  // A slice from another namespace must not be able to take the function's calls.
  if (!port || slice.metadata.namespace !== fn.metadata.namespace) return [];
  const { annotations = {} } = slice.metadata;
  const { [MEMORY_ANNOTATION]: memory = '', [REVISION_ANNOTATION]: revision } = annotations;
  const traits = {
    refuses: annotations[REFUSES_ANNOTATION] === 'true',
    ...(/^\d{1,9}$/.test(memory) && { memoryMb: Number(memory) }),
    ...(revision !== undefined && { revision }),
    ...callLimits(fn),
  };
  return (slice.endpoints ?? []).flatMap(({ addresses: [host], conditions, targetRef }) =>
    host && conditions?.ready !== false ? [{ id: targetRef?.name ?? `${host}:${port}`, host, port, ...traits }] : [],
  );
}
