import {
  type EnvFromSource,
  type Environment,
  type EnvVar,
  inputSafety,
  overrideSafety,
  type PodSpec,
  quote,
  type ResourceRequirements,
} from '@isomer/api';
import { type FetcherMode, RUNTIME_PORT } from '@isomer/protocol/fetcher';
import type {
  V1Container,
  V1EnvFromSource,
  V1EnvVar,
  V1PodSpec,
  V1ResourceRequirements,
} from '@kubernetes/client-node';
import { confine, type PodTemplate } from './confine.ts';
import { AWAIT_RELEASE, fetcherSidecar, SHARED_MOUNTS, SHARED_VOLUMES } from './fetcher.ts';
import { isOwnRuntime, OWN_IMAGE_SECURITY } from './images.ts';
import { type Layer, renamed, sharedVolumeClashes } from './layers.ts';
import { mergeContainer, mergePod } from './merge.ts';
import { environmentMetadata } from './metadata.ts';
import { containerName } from './names.ts';
import type { PodPolicy } from './policy.ts';
import { serviceVariables } from './service-variables.ts';
import { readContainer, readPod, readResources } from './shapes.ts';
import { refuse } from './unsafe-pod.ts';

export interface RuntimePodOptions {
  policy: PodPolicy;
  environment: Environment;
  mode: FetcherMode;
  labels: Record<string, string>;
  /** The least time that the pod gets to stop. */
  graceSeconds: number;
  /** The memory limit of each of the tenant's containers that has none. */
  defaultMemoryBytes?: number | undefined;
  /** These four are the Function's. */
  resources?: ResourceRequirements | V1ResourceRequirements | undefined;
  podSpec?: PodSpec | undefined;
  env?: readonly (EnvVar | V1EnvVar)[] | null | undefined;
  envFrom?: readonly (EnvFromSource | V1EnvFromSource)[] | null | undefined;
}

function environmentLayers(subject: string, main: string, { metadata, spec }: Environment): Layer[] {
  const container = readContainer(subject, 'spec.runtime.container', spec.runtime.container);
  const pod = readPod(subject, 'spec.runtime.podspec', spec.runtime.podspec);
  refuse(subject, overrideSafety('spec.runtime', spec.runtime));
  const aliases = ['', metadata.name, container.name];
  const layers = [
    { containers: [{ name: main, resources: readResources(subject, 'spec.resources', spec.resources) }] },
    { containers: [{ ...container, name: main }], imagePullSecrets: [{ name: spec.imagepullsecret ?? '' }] },
    renamed(pod, main, ({ name }) => aliases.includes(name)),
  ];
  refuse(
    subject,
    layers.flatMap((layer) => [...sharedVolumeClashes(main, layer, SHARED_MOUNTS)]),
  );
  return layers;
}

function functionLayers(
  main: string,
  known: string[],
  { podSpec, resources, env, envFrom }: RuntimePodOptions,
): Layer[] {
  const subject = 'The Function';
  const inputs = readContainer(subject, 'spec', { name: main, resources, env, envFrom });
  const own = readPod(subject, 'spec.podspec', podSpec);
  // A Function need not know what its Environment's container is called.
  const pod = renamed(own, main, ({ name, image }) => !image && !known.includes(name));
  refuse(subject, [
    ...overrideSafety('spec', { podspec: podSpec }),
    ...inputSafety('spec', inputs),
    ...sharedVolumeClashes(main, pod, SHARED_MOUNTS),
  ]);
  return [pod, { containers: [inputs] }];
}

/** The pod of a pool, or of a newdeploy function. The runtime is its first container and the fetcher its second. */
export function runtimePod(options: RuntimePodOptions): PodTemplate {
  const { policy, environment, mode, labels, graceSeconds } = options;
  const { metadata, spec } = environment;
  const subject = `Environment ${quote(metadata.name)}`;
  const main = containerName(metadata.name);
  const generated: V1PodSpec = {
    containers: [
      {
        name: main,
        image: spec.runtime.image,
        imagePullPolicy: policy.runtimePullPolicy,
        ports: [{ name: 'http-env', containerPort: RUNTIME_PORT, protocol: 'TCP' }],
        volumeMounts: SHARED_MOUNTS,
        lifecycle: AWAIT_RELEASE,
        terminationMessagePolicy: 'FallbackToLogsOnError',
      },
    ],
    volumes: SHARED_VOLUMES,
    imagePullSecrets: policy.imagePullSecrets,
  };
  const ofEnvironment = environmentLayers(subject, main, environment).reduce<V1PodSpec>(mergePod, generated);
  const known = ofEnvironment.containers.map(({ name }) => name);
  const pod = functionLayers(main, known, options).reduce<V1PodSpec>(mergePod, ofEnvironment);
  const hardened = (container: V1Container) =>
    container.name === main && isOwnRuntime(container.image ?? '')
      ? mergeContainer({ name: main, securityContext: OWN_IMAGE_SECURITY }, container)
      : container;
  const withServices = (container: V1Container) => {
    const env =
      container.name === main ? serviceVariables({ ...policy.services }, isOwnRuntime(container.image ?? '')) : [];
    return env.length > 0 ? mergeContainer(container, { env }) : container;
  };

  return confine({
    subject,
    spec: {
      ...pod,
      containers: pod.containers.map(hardened).map(withServices),
      terminationGracePeriodSeconds: Math.max(graceSeconds, pod.terminationGracePeriodSeconds ?? 0),
    },
    metadata: environmentMetadata(environment),
    labels,
    operator: policy.runtimePodSpec,
    defaultMemoryBytes: options.defaultMemoryBytes,
    fetcher: fetcherSidecar(policy, mode),
  });
}
