import { type MessageQueueTrigger, parseQuantity, podSafety, quote } from '@isomer/api';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { confine, type PodTemplate } from './confine.ts';
import { setFields } from './json.ts';
import { mergeContainer } from './merge.ts';
import { containerName } from './names.ts';
import type { PodPolicy } from './policy.ts';
import { readPod } from './shapes.ts';
import { refuse } from './unsafe-pod.ts';

export interface ConnectorPodOptions {
  policy: Pick<PodPolicy, 'imagePullSecrets' | 'runtimePodSpec'>;
  trigger: MessageQueueTrigger;
  /** What the platform runs. */
  container: Omit<V1Container, 'name'>;
  volumes: V1PodSpec['volumes'];
  labels: Record<string, string>;
  graceSeconds: number;
  /** The limit if the trigger names none. */
  defaultMemoryBytes: number;
  /** The most that it may name. */
  maxMemoryBytes: number | undefined;
}

const USER = 10_001;
const REQUESTS = { cpu: '10m', memory: '64Mi' };

/** The pod of a trigger's connector. It passes the `restricted` Pod Security Standard, and so any namespace's level. */
export function connectorPod(options: ConnectorPodOptions): PodTemplate {
  const { policy, trigger, container, volumes, labels, defaultMemoryBytes, maxMemoryBytes } = options;
  const subject = `Trigger ${quote(trigger.metadata.name)}`;
  const name = containerName(trigger.metadata.name);
  const own = readPod(subject, 'spec.podspec', trigger.spec.podspec);
  refuse(subject, podSafety('spec.podspec', trigger.spec.podspec));
  const { nodeSelector, tolerations, affinity, runtimeClassName, containers = [] } = own;
  const { resources } = containers.find((each) => containerName(each.name) === name) ?? containers[0] ?? {};
  if (maxMemoryBytes !== undefined && (parseQuantity(resources?.limits?.memory ?? 0) ?? 0) > maxMemoryBytes) {
    const message = `asks for more memory than the tenant's quotas.memoryPerFunction, ${maxMemoryBytes} bytes; lower it`;
    refuse(subject, [{ field: 'spec.podspec', message }]);
  }
  const securityContext = { ...container.securityContext, capabilities: { drop: ['ALL'] } };
  const spec: V1PodSpec = {
    ...setFields({ nodeSelector, tolerations, affinity, runtimeClassName, volumes }),
    ...setFields({ imagePullSecrets: policy.imagePullSecrets }),
    containers: [
      mergeContainer({ ...container, name, securityContext, resources: { requests: REQUESTS } }, { resources }),
    ],
    securityContext: { runAsNonRoot: true, runAsUser: USER, runAsGroup: USER },
    terminationGracePeriodSeconds: options.graceSeconds,
  };
  return confine({ subject, spec, metadata: {}, labels, operator: policy.runtimePodSpec, defaultMemoryBytes });
}
