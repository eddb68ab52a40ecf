// What a builder pod's spec and status mean for a build.
import type { Pod } from '@isomer/controller/cluster-kinds';
import { hasEnded } from '@isomer/pod-spec';
import { BUILDER_KEYS_SECRET } from '@isomer/protocol/builder-pod';
import { PlatformError } from '@isomer/service';

/** The build is then tried again. */
export const unavailable = (message: string) => new PlatformError('BUILDER_UNAVAILABLE', message);

/** How the kubelet says that a pod has gone over its own limit, as against its node running short. */
const OVER_DISK_LIMIT = /exceed(s|ed) (the|its) .*limit/;

/** Whether it has copied variables from a Secret or ConfigMap of the user's, which it does only as it starts. */
export function readsSecrets({ spec }: Pod): boolean {
  return [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].some(
    ({ env = [], envFrom = [] }) =>
      envFrom.length > 0 ||
      env.some(({ valueFrom }) => {
        const source = valueFrom?.secretKeyRef ?? valueFrom?.configMapKeyRef;
        return source && source.name !== BUILDER_KEYS_SECRET;
      }),
  );
}

/** An evicted pod whose containers exit with 0 loses its reason. Every other eviction leaves a condition. */
function isOverDiskLimit({ metadata, status }: Pod): boolean {
  if (status?.reason === 'Evicted') return OVER_DISK_LIMIT.test(status.message ?? '');
  const isDisrupted = status?.conditions?.some(({ type }) => type === 'DisruptionTarget');
  return status?.phase === 'Succeeded' && !isDisrupted && !metadata.deletionTimestamp;
}

/** Why the pod can no longer finish a build, if it cannot. A container that has started again may be ready again. */
export function endOf(pod: Pod | undefined): PlatformError | undefined {
  const { reason, message = '', phase, containerStatuses = [] } = pod?.status ?? {};
  if (pod && isOverDiskLimit(pod)) {
    const detail = message.trim() || 'Kubernetes evicted its pod.';
    return new PlatformError('BUILD_TOO_LARGE', `The build wrote more than it may: ${detail}`, {
      hint: 'Leave out what the function does not need, or ask the operator to raise BUILD_DISK_MIB.',
    });
  }
  const starved = containerStatuses.find(
    ({ state, lastState }) => (state?.terminated ?? lastState?.terminated)?.reason === 'OOMKilled',
  );
  if (starved) {
    return new PlatformError('BUILD_FAILED', `Container "${starved.name}" of the builder ran out of memory.`, {
      hint: "Raise its limit in the Environment's builder.container.resources.",
    });
  }
  if (!pod || pod.metadata.deletionTimestamp) return unavailable("The builder's pod was removed.");
  return hasEnded(pod) ? unavailable(`The builder's pod ended (${reason ?? phase}): ${message}`) : undefined;
}
