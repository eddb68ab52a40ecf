import { posix } from 'node:path';
import { type FissionFunction, type FunctionSpec, inputSafety, podSafety, quote } from '@isomer/api';
import { POD_FOLDERS } from '@isomer/protocol/fetcher';
import type { V1Container, V1EnvFromSource, V1PodSpec } from '@kubernetes/client-node';
import { confine, type PodTemplate } from './confine.ts';
import { mergeContainer, mergePod } from './merge.ts';
import { containerName } from './names.ts';
import type { PodPolicy } from './policy.ts';
import { readContainer, readPod } from './shapes.ts';
import { refuse, UnsafePod } from './unsafe-pod.ts';

export interface ContainerPodOptions {
  policy: PodPolicy;
  fn: FissionFunction;
  labels: Record<string, string>;
  /** The least time that the pod gets to stop. */
  graceSeconds: number;
  /** The memory limit of each of the tenant's containers that has none. */
  defaultMemoryBytes?: number | undefined;
}

/** Between SIGTERM and the kill, unless the Function asks for more. */
const SHUTDOWN_SECONDS = 5;
/** Fission's. Nothing can cut the sleep short, so a function with no real timeout must not keep its pods for ever. */
const LONGEST_SLEEP_SECONDS = 360;

/** Every key of every Secret and ConfigMap is a variable, unless the Function says what it wants with `envFrom`. */
function wholeObjects({ secrets, configmaps, envFrom }: FunctionSpec): V1EnvFromSource[] {
  if (envFrom?.length) return [];
  return [
    ...(configmaps ?? []).map(({ name }) => ({ configMapRef: { name } })),
    ...(secrets ?? []).map(({ name }) => ({ secretRef: { name } })),
  ];
}

/** Those with a `mountPath` are files too. */
function mountedObjects({ secrets, configmaps }: FunctionSpec) {
  const objects = [
    ...(secrets ?? []).map(({ name, mountPath }) => ({
      root: POD_FOLDERS.secrets,
      mountPath,
      source: { secret: { secretName: name } },
    })),
    ...(configmaps ?? []).map(({ name, mountPath }) => ({
      root: POD_FOLDERS.configs,
      mountPath,
      source: { configMap: { name } },
    })),
  ];
  const mounted = objects.flatMap(({ root, mountPath, source }, index) => {
    if (!mountPath) return [];
    const name = `function-files-${index}`;
    return { volume: { name, ...source }, mount: { name, mountPath: posix.join(root, mountPath), readOnly: true } };
  });
  return { volumes: mounted.map(({ volume }) => volume), volumeMounts: mounted.map(({ mount }) => mount) };
}

/** The container that takes the calls is the one named after the Function, or else the first. Calls go to its first TCP port. */
function splitMain(subject: string, name: string, containers: V1Container[]) {
  const index = Math.max(
    0,
    containers.findIndex((container) => container.name === name),
  );
  const main = containers[index];
  const field = `spec.podspec.containers[${index}]`;
  if (!main?.image)
    throw new UnsafePod(subject, [
      { field: `${field}.image`, message: 'is required; give the image that serves the function' },
    ]);
  const port = main.ports?.find(({ protocol }) => !protocol || protocol === 'TCP')?.containerPort;
  if (!port)
    throw new UnsafePod(subject, [
      { field: `${field}.ports`, message: 'needs a TCP port; give the containerPort on which the image serves HTTP' },
    ]);
  return { main, port, others: containers.toSpliced(index, 1) };
}

/** The pod of a container function, and the port that takes its calls. The container that has that port is first. */
export function containerPod({
  policy,
  fn,
  labels,
  graceSeconds,
  defaultMemoryBytes,
}: ContainerPodOptions): PodTemplate & { port: number } {
  const { metadata, spec } = fn;
  const subject = `Function ${quote(metadata.name)}`;
  const own = readPod(subject, 'spec.podspec', spec.podspec);
  const inputs = readContainer(subject, 'spec', { env: spec.env, envFrom: spec.envFrom, resources: spec.resources });
  refuse(subject, [...podSafety('spec.podspec', spec.podspec), ...inputSafety('spec', spec)]);
  const { main, port, others } = splitMain(subject, containerName(metadata.name), own.containers ?? []);

  // With no fetcher to say when its calls have ended, the container gets SIGTERM only once they must have.
  const asked = own.terminationGracePeriodSeconds ?? 0;
  const sleep = Math.min(graceSeconds, Math.max(LONGEST_SLEEP_SECONDS, asked));
  const grace = policy.runtimePodSpec?.terminationGracePeriodSeconds ?? Math.max(sleep + SHUTDOWN_SECONDS, asked);
  const seconds = Math.min(sleep, grace);
  const { volumes, volumeMounts } = mountedObjects(spec);
  const generated: V1Container = {
    name: main.name || containerName(metadata.name),
    imagePullPolicy: policy.runtimePullPolicy,
    envFrom: wholeObjects(spec),
    volumeMounts,
    readinessProbe: { tcpSocket: { port }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 30 },
    // Kubernetes refuses a sleep that is longer than the grace period.
    lifecycle: seconds > 0 ? { preStop: { sleep: { seconds } } } : {},
    terminationMessagePolicy: 'FallbackToLogsOnError',
  };
  const base: V1PodSpec = {
    containers: [mergeContainer(mergeContainer(generated, main), inputs)],
    volumes,
    imagePullSecrets: policy.imagePullSecrets,
  };
  const pod = mergePod(base, { ...own, containers: others, terminationGracePeriodSeconds: grace });
  return {
    ...confine({ subject, spec: pod, metadata, labels, operator: policy.runtimePodSpec, defaultMemoryBytes }),
    port,
  };
}
