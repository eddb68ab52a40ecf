// What a pod's status says, in the executor's terms. The container that runs the function is always the first.
import type { Deployment, Pod } from '@isomer/controller/cluster-kinds';
import { conditionOf, describeExit, hasEnded, schedulingObstacle, startObstacle } from '@isomer/pod-spec';
import { FETCHER_CONTAINER } from '@isomer/protocol/fetcher';
import { Problem } from '../../problem.ts';

type ContainerStatus = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];

function mainStatus({ spec, status }: Pod): ContainerStatus | undefined {
  return status?.containerStatuses?.find(({ name }) => name === spec?.containers[0]?.name);
}

export { hasEnded, isReady } from '@isomer/pod-spec';

export const isLeaving = (pod: Pod) => pod.metadata.deletionTimestamp !== undefined;
/** Made for one start, beside its pool's Deployment. */
export const isExtra = (pod: Pod) => pod.metadata.labels?.['pod-template-hash'] === undefined;
export const restartsOf = (pod: Pod) => mainStatus(pod)?.restartCount ?? 0;

export const startOf = (pod: Pod) => mainStatus(pod)?.state?.running?.startedAt?.toString();
export const isMainRunning = (pod: Pod) => mainStatus(pod)?.state?.running !== undefined;

/** Its fetcher can be reached, or soon will be. The kubelet takes up to a second more to call it ready. */
export function isClaimable(pod: Pod): boolean {
  const { podIP, containerStatuses = [] } = pod.status ?? {};
  const allRun = containerStatuses.length > 0 && containerStatuses.every(({ state }) => state?.running);
  return Boolean(podIP) && allRun && !isLeaving(pod);
}

/** The probes that its Environment or the operator asked for, such as a database proxy's. */
export function passesProbes({ spec, status }: Pod): boolean {
  const probed = spec?.containers.filter((each) => each.readinessProbe || each.startupProbe) ?? [];
  const passes = (name: string) => status?.containerStatuses?.some((each) => each.name === name && each.ready);
  return probed.every(({ name }) => name === FETCHER_CONTAINER || passes(name));
}

/** Its node has stopped reporting: the containers are as they were last seen, but the pod is no longer ready. */
export function isStranded(pod: Pod): boolean {
  const ready = conditionOf(pod, 'Ready');
  const gated = (pod.spec?.readinessGates ?? []).length > 0;
  return !gated && ready?.status === 'False' && conditionOf(pod, 'ContainersReady')?.status === 'True';
}

/** Words that finish "The instance …", if the function's container has ended since it had `restarts`. */
export function causeOfEnd(pod: Pod, restarts: number, memoryLimitBytes?: number): string | undefined {
  const { state, lastState, restartCount = 0 } = mainStatus(pod) ?? {};
  if (pod.status?.reason === 'Evicted') return `was evicted (${pod.status.message?.trim() ?? 'no reason was given'})`;
  const exit = state?.terminated ?? (restartCount > restarts || state?.waiting ? lastState?.terminated : undefined);
  if (exit) return describeExit(exit, memoryLimitBytes);
  if (restartCount > restarts) return 'was restarted';
  return hasEnded(pod) ? `ended with its pod (${pod.status?.reason ?? pod.status?.phase})` : undefined;
}

/** Why the pod will not come up unless someone acts. */
export function obstacleOf(pod: Pod, now: number): Problem | undefined {
  const message = schedulingObstacle(pod, now) ?? startObstacle(pod);
  return message ? new Problem('RuntimeUnavailable', message) : undefined;
}

/** The first pod's obstacle, if every one of them has one. */
export function commonObstacle(pods: readonly Pod[], now: number): Problem | undefined {
  const obstacles = pods.map((pod) => obstacleOf(pod, now));
  return obstacles.every(Boolean) ? obstacles[0] : undefined;
}

/** Why a Deployment may make no pods, such as a quota or a missing RuntimeClass. */
export function refusalOf(deployment: Deployment | undefined): Problem | undefined {
  const failure = deployment?.status?.conditions?.find(({ type }) => type === 'ReplicaFailure');
  return failure?.status === 'True'
    ? new Problem('RuntimeUnavailable', `Kubernetes refused its pod: ${failure.message}`)
    : undefined;
}
