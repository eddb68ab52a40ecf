import { type Environment, overrideSafety, type Problem, quote } from '@isomer/api';
import {
  BUILD_PORT,
  BUILDER_CONTAINER,
  BUILDER_KEYS,
  BUILDER_KEYS_SECRET,
  PACKAGES_FOLDER,
} from '@isomer/protocol/builder-pod';
import { FETCHER_PORT, FETCHER_STATE_FOLDER, LIVENESS_PATH } from '@isomer/protocol/fetcher';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { asQuantity, confine, type PodTemplate, tenantMemoryOf } from './confine.ts';
import { plainFetcher, STATE_VOLUME } from './fetcher.ts';
import { isOwnBuilder, OWN_IMAGE_SECURITY } from './images.ts';
import { type Layer, renamed, sharedVolumeClashes } from './layers.ts';
import { mergeContainer, mergePod } from './merge.ts';
import { environmentMetadata } from './metadata.ts';
import type { PodPolicy } from './policy.ts';
import { readContainer, readPod } from './shapes.ts';
import { refuse } from './unsafe-pod.ts';

export interface BuilderPodOptions {
  policy: PodPolicy;
  environment: Environment;
  labels: Record<string, string>;
  /** What a build may write, to its volume or anywhere else. */
  diskBytes: number;
  /** The memory limit of each of the tenant's containers that has none. */
  defaultMemoryBytes?: number | undefined;
  /** The most that their limits may add up to. */
  maxMemoryBytes?: number | undefined;
}

const PACKAGES_MOUNT = { name: 'packages', mountPath: PACKAGES_FOLDER };
/** A pod waits for most of its life. Without requests, Kubernetes would set its limits aside for all that time. */
const IDLE_REQUESTS = { memory: '64Mi', 'ephemeral-storage': '64Mi' };
/** Nothing in the pod is worth waiting for. */
const GRACE_SECONDS = 1;

const keyOf = (container: keyof typeof BUILDER_KEYS) => ({
  name: BUILDER_KEYS[container].variable,
  valueFrom: { secretKeyRef: { name: BUILDER_KEYS_SECRET, key: BUILDER_KEYS[container].key } },
});

const probe = (port: number) => ({ httpGet: { path: LIVENESS_PATH, port }, periodSeconds: 1, timeoutSeconds: 5 });

function overrides(subject: string, { spec }: Environment): Layer[] {
  const container = readContainer(subject, 'spec.builder.container', spec.builder?.container);
  const pod = readPod(subject, 'spec.builder.podspec', spec.builder?.podspec);
  refuse(subject, overrideSafety('spec.builder', spec.builder));
  const layers = [
    {
      containers: [{ ...container, name: BUILDER_CONTAINER }],
      imagePullSecrets: [{ name: spec.imagepullsecret ?? '' }],
    },
    renamed(pod, BUILDER_CONTAINER, ({ name }) => ['', container.name].includes(name)),
  ];
  refuse(
    subject,
    layers.flatMap((layer) => [...sharedVolumeClashes(BUILDER_CONTAINER, layer, [PACKAGES_MOUNT])]),
  );
  return layers;
}

function fetcherOf(policy: PodPolicy): Pick<V1PodSpec, 'containers' | 'volumes'> {
  const container = {
    ...plainFetcher(policy),
    command: ['node', '/isomer/builds.mjs'],
    env: [keyOf('fetcher')],
    volumeMounts: [PACKAGES_MOUNT, { name: STATE_VOLUME, mountPath: FETCHER_STATE_FOLDER }],
    readinessProbe: probe(FETCHER_PORT),
  };
  return { containers: [container], volumes: [{ name: STATE_VOLUME, emptyDir: {} }] };
}

function* overQuota(bytes: number, maxBytes = Number.POSITIVE_INFINITY): Iterable<Problem> {
  if (bytes <= maxBytes) return;
  const message = `has memory limits of ${asQuantity(bytes)} in all, but the tenant's quota allows ${asQuantity(maxBytes)}; lower them`;
  yield { field: 'spec.builder', message };
}

/** The pod of one build. The builder is its first container and the fetcher its second. */
export function builderPod(options: BuilderPodOptions): PodTemplate {
  const { policy, environment, labels, defaultMemoryBytes } = options;
  const { metadata, spec } = environment;
  const subject = `The builder of Environment ${quote(metadata.name)}`;
  const operator = policy.builderPodSpec ?? policy.runtimePodSpec;
  const disk = asQuantity(options.diskBytes);
  const generated: V1PodSpec = {
    containers: [
      {
        name: BUILDER_CONTAINER,
        image: spec.builder?.image,
        imagePullPolicy: policy.runtimePullPolicy,
        // A stock image has no home for any user but root, and its tools need one.
        env: operator?.securityContext?.runAsUser ? [{ name: 'HOME', value: '/tmp' }] : [],
        ports: [{ name: 'http-builder', containerPort: BUILD_PORT, protocol: 'TCP' }],
        volumeMounts: [PACKAGES_MOUNT],
        resources: { requests: IDLE_REQUESTS },
        readinessProbe: probe(BUILD_PORT),
        terminationMessagePolicy: 'FallbackToLogsOnError',
      },
    ],
    volumes: [{ name: PACKAGES_MOUNT.name, emptyDir: { sizeLimit: disk } }],
    imagePullSecrets: policy.imagePullSecrets,
  };
  const pod = overrides(subject, environment).reduce<V1PodSpec>(mergePod, generated);
  const finished = (own: V1Container) => {
    if (own.name !== BUILDER_CONTAINER) return own;
    const securityContext = isOwnBuilder(own.image ?? '') ? OWN_IMAGE_SECURITY : undefined;
    return mergeContainer(mergeContainer({ name: own.name, securityContext }, own), {
      command: own.command?.length ? [] : ['/builder', PACKAGES_FOLDER],
      env: [keyOf('builder')],
      resources: { limits: { 'ephemeral-storage': disk } },
    });
  };

  const template = confine({
    subject,
    spec: { ...pod, containers: pod.containers.map(finished), terminationGracePeriodSeconds: GRACE_SECONDS },
    metadata: environmentMetadata(environment),
    labels,
    operator,
    defaultMemoryBytes,
    fetcher: fetcherOf(policy),
  });
  refuse(subject, overQuota(tenantMemoryOf(template.spec, true, operator), options.maxMemoryBytes));
  return template;
}
