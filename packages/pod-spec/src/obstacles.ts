// Why a pod has not come up, in words for its owner.
import type { V1ContainerStateTerminated, V1ContainerStatus, V1PodStatus } from '@kubernetes/client-node';

interface SeenPod {
  metadata: { creationTimestamp?: string | undefined };
  status?: V1PodStatus | undefined;
}

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];
const START_FAILURES = ['CreateContainerConfigError', 'CreateContainerError', 'RunContainerError'];
/** A pod may have to wait for others to end. A new node takes longer than any call would wait. */
const SCHEDULING_PATIENCE_MS = 30_000;
const MAX_QUOTED_CHARACTERS = 1000;

export function describeExit(
  { reason, exitCode, message = '' }: V1ContainerStateTerminated,
  limitBytes: number | undefined,
): string {
  if (reason !== 'OOMKilled' && !/FATAL ERROR:.*out of memory/.test(message)) return `exited with code ${exitCode}`;
  if (!limitBytes) return 'ran out of memory';
  return `exceeded its memory limit of ${Math.round(limitBytes / 2 ** 20)} MiB (raise it with --maxmemory)`;
}

function containerObstacle({ name, image, state, lastState }: V1ContainerStatus): string | undefined {
  const { reason = '', message = '' } = state?.waiting ?? {};
  const detail = message.slice(0, MAX_QUOTED_CHARACTERS);
  if (PULL_FAILURES.includes(reason))
    return `The image "${image}" cannot be pulled (${reason}: ${detail}). Check its name, and the pull secret.`;
  if (START_FAILURES.includes(reason)) return `Container "${name}" cannot be started (${reason}: ${detail}).`;
  const exit = lastState?.terminated && (state?.terminated ?? (state?.waiting && lastState.terminated));
  if (!exit) return undefined;
  const lastWords = exit.message?.trim().slice(-MAX_QUOTED_CHARACTERS) ?? '';
  return `Container "${name}" keeps ending: it ${describeExit(exit, undefined)}. ${lastWords}`.trim();
}

export function startObstacle({ status }: SeenPod): string | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = status ?? {};
  return [...initContainerStatuses, ...containerStatuses].map(containerObstacle).find(Boolean);
}

export function schedulingObstacle({ metadata, status }: SeenPod, now: number): string | undefined {
  const scheduled = status?.conditions?.find(({ type }) => type === 'PodScheduled');
  const age = now - Date.parse(metadata.creationTimestamp ?? '');
  return scheduled?.reason === 'Unschedulable' && age >= SCHEDULING_PATIENCE_MS
    ? `No node can take its pod: ${scheduled.message} Add a node, or ask for fewer resources.`
    : undefined;
}
