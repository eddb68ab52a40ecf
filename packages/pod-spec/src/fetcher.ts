import {
  AWAIT_RELEASE_PATH,
  FETCHER_CONTAINER,
  FETCHER_PORT,
  FETCHER_STATE_FOLDER,
  FETCHER_VARIABLES,
  type FetcherMode,
  KEY_DIGEST_LABEL,
  KEY_VARIABLES,
  LIVENESS_PATH,
  NAMESPACE_KEYS_SECRET,
  POD_FOLDERS,
  READINESS_PATH,
} from '@isomer/protocol/fetcher';
import type { V1Container, V1EnvVar, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import type { PodPolicy } from './policy.ts';

/** What the fetcher fills and the runtime reads, under Fission's names. */
export const SHARED_VOLUMES: V1Volume[] = [
  { name: 'userfunc', emptyDir: {} },
  // In memory, so that no Secret reaches the node's disk.
  { name: 'secrets', emptyDir: { medium: 'Memory' } },
  { name: 'configmaps', emptyDir: {} },
  {
    name: 'podinfo',
    downwardAPI: {
      items: ['name', 'namespace'].map((path) => ({ path, fieldRef: { fieldPath: `metadata.${path}` } })),
    },
  },
];

export const SHARED_MOUNTS: V1VolumeMount[] = [
  { name: 'userfunc', mountPath: POD_FOLDERS.code },
  { name: 'secrets', mountPath: POD_FOLDERS.secrets },
  { name: 'configmaps', mountPath: POD_FOLDERS.configs },
  { name: 'podinfo', mountPath: '/etc/podinfo' },
];

export const STATE_VOLUME = 'fetcher-state';

const get = (path: string) => ({ httpGet: { path, port: FETCHER_PORT } });

/** Holds back SIGTERM until no router will send the pod another call. */
export const AWAIT_RELEASE = { preStop: get(AWAIT_RELEASE_PATH) };

/** Every pod pays for its fetcher's memory. Left alone, V8 and glibc keep what a start or a download has freed. */
const SMALL_FOOTPRINT: V1EnvVar[] = [
  { name: 'NODE_OPTIONS', value: '--max-semi-space-size=1' },
  { name: 'MALLOC_ARENA_MAX', value: '1' },
  // glibc's default, which it raises by itself unless it has been set.
  { name: 'MALLOC_MMAP_THRESHOLD_', value: '131072' },
];

function variables({ storageUrl }: PodPolicy, mode: FetcherMode): V1EnvVar[] {
  const field = (name: string, fieldPath: string) => ({ name, valueFrom: { fieldRef: { fieldPath } } });
  return [
    field(FETCHER_VARIABLES.podUid, 'metadata.uid'),
    field(FETCHER_VARIABLES.podNamespace, 'metadata.namespace'),
    field(FETCHER_VARIABLES.keyDigest, `metadata.labels['${KEY_DIGEST_LABEL}']`),
    { name: FETCHER_VARIABLES.storageUrl, value: storageUrl },
    { name: FETCHER_VARIABLES.mode, value: mode },
    ...Object.entries(KEY_VARIABLES).map(([name, key]) => ({
      name,
      valueFrom: { secretKeyRef: { name: NAMESPACE_KEYS_SECRET, key, optional: key.endsWith('Old') } },
    })),
  ];
}

/** What the fetcher is in a function's pod and in a builder's. */
export function plainFetcher({ fetcher }: PodPolicy): V1Container {
  return {
    name: FETCHER_CONTAINER,
    image: fetcher.image,
    imagePullPolicy: fetcher.pullPolicy,
    resources: fetcher.resources,
    ports: [{ name: 'http-fetcher', containerPort: FETCHER_PORT, protocol: 'TCP' }],
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: {
      runAsNonRoot: true,
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
    },
  };
}

export function fetcherSidecar(
  policy: PodPolicy,
  mode: FetcherMode,
): { containers: V1Container[]; volumes: V1Volume[] } {
  const container: V1Container = {
    ...plainFetcher(policy),
    env: [...variables(policy, mode), ...SMALL_FOOTPRINT],
    volumeMounts: [...SHARED_MOUNTS, { name: STATE_VOLUME, mountPath: FETCHER_STATE_FOLDER }],
    // No delay and the shortest period. The long timeout lets the fetcher hold a probe, and answer the moment it is ready.
    readinessProbe: { ...get(READINESS_PATH), periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 3 },
    // A restart retires the pod, so a busy node must not cause one.
    livenessProbe: { ...get(LIVENESS_PATH), periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6 },
    lifecycle: AWAIT_RELEASE,
  };
  return { containers: [container], volumes: [{ name: STATE_VOLUME, emptyDir: {} }] };
}
