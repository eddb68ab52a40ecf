// The objects that should exist for a pool, and for a newdeploy or container function.
import { environments, type FissionFunction, functionSettings, LABELS, ownedBy } from '@isomer/api';
import type { Autoscaler, Deployment, Pod, Service } from '@isomer/controller/cluster-kinds';
import type { PodTemplate } from '@isomer/pod-spec';
import { RUNTIME_PORT } from '@isomer/protocol/fetcher';
import type { Runnable } from '@isomer/protocol/versions';
import { type ContainerRevision, hasCode, type Revision, type Template, type Terms } from '../../revisions/revision.ts';
import { MANAGED_LABEL, namePart, ownedByFunction, recordAnnotation, SET_LABEL } from './marks.ts';

type Metrics = NonNullable<NonNullable<Autoscaler['spec']>['metrics']>;

const DEFAULT_CPU_PERCENT = 80;
const MAX_NAME_LENGTH = 63;

function podOf({ pod }: Template): NonNullable<Template['pod']> {
  if (!pod) throw new TypeError('The template was not made by the pod driver.');
  return pod;
}

function withMarks({ metadata, spec }: PodTemplate, labels: Record<string, string>, annotations = {}): PodTemplate {
  return {
    metadata: { labels: { ...metadata.labels, ...labels }, annotations: { ...metadata.annotations, ...annotations } },
    spec,
  };
}

/** Short enough for its pods' names to hold all of it. Another template is another pool, so a pool never rolls. */
export function poolName({ environment: { metadata }, key }: Template): string {
  return `poolmgr-${namePart(`${metadata.name}-${metadata.namespace}`, 27)}-${key.slice(0, 10)}`;
}

function poolParts(template: Template) {
  const name = poolName(template);
  const selector = { [SET_LABEL]: name, [MANAGED_LABEL]: 'true' };
  const { namespace } = template.environment.metadata;
  const ownerReferences = ownedBy(environments, template.environment.metadata);
  return { selector, pod: withMarks(podOf(template), selector), identity: { name, namespace, ownerReferences } };
}

export function poolDeployment(template: Template, replicas: number): Deployment {
  const { selector, pod, identity } = poolParts(template);
  return {
    metadata: { ...identity, labels: pod.metadata.labels },
    spec: { replicas, selector: { matchLabels: selector }, template: pod },
  };
}

/** For a start that the pool's own pods cannot meet. Its ReplicaSet ignores it, for want of a template hash. */
export function extraPod(template: Template, suffix: string): Pod {
  const { pod, identity } = poolParts(template);
  return { metadata: { ...pod.metadata, ...identity, name: `${identity.name}-${suffix}` }, spec: pod.spec };
}

/** The name that Fission gives it. A version's is cut to make room for `-v<n>`: a Service's may have 63 characters. */
export function workloadName({ metadata, version }: Runnable, executorType: Terms['executorType']): string {
  const { name, namespace, uid } = metadata;
  const length = name.length + namespace.length < 35 ? 35 : 17;
  const start = `${executorType}-${namePart(name, length)}-${namePart(namespace, length)}`;
  const end = `-${uid.slice(-17)}${version ? `-v${version.sequence}` : ''}`;
  return namePart(start, MAX_NAME_LENGTH - end.length) + end;
}

/** CPU and memory are the function's own container's, or the fetcher's would dilute them. */
function metricsOf(fn: FissionFunction, container: string): Metrics {
  const { TargetCPUPercent, hpaMetrics } = fn.spec.InvokeStrategy.ExecutionStrategy ?? {};
  const given = (hpaMetrics ?? []) as Metrics;
  const averageUtilization = TargetCPUPercent || DEFAULT_CPU_PERCENT;
  const cpu = { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization } } };
  const followsCpu = given.some(({ resource, containerResource }) => (resource ?? containerResource)?.name === 'cpu');
  const metrics = given.length === 0 || (TargetCPUPercent && !followsCpu) ? [cpu, ...given] : given;
  return metrics.map((metric) =>
    metric.type === 'Resource' && metric.resource
      ? { type: 'ContainerResource', containerResource: { ...metric.resource, container } }
      : metric,
  );
}

export interface WorkloadObjects {
  deployment: Deployment;
  service: Service;
  autoscaler: Autoscaler;
}

/** The Deployment names no number of replicas, which is the autoscaler's to change. */
export function workloadObjects(
  fn: Runnable,
  revision: Revision | ContainerRevision,
  ceiling = Number.POSITIVE_INFINITY,
): WorkloadObjects {
  const { minScale, maxScale } = functionSettings(fn);
  const name = workloadName(fn, revision.executorType);
  const selector = { [SET_LABEL]: name };
  const plan = hasCode(revision)
    ? { ...podOf(revision.template), port: RUNTIME_PORT }
    : { ...revision.template.pod, isOwnRuntime: false };
  const record = recordAnnotation({ terms: revision, port: plan.port, isOwnRuntime: plan.isOwnRuntime, restarts: 0 });
  const pod = withMarks(plan, selector, record);
  const { namespace } = fn.metadata;
  const metadata = {
    name,
    namespace,
    labels: pod.metadata.labels,
    ownerReferences: ownedByFunction(fn.metadata, fn.version),
  };
  return {
    deployment: {
      metadata,
      spec: {
        selector: { matchLabels: selector },
        template: pod,
        strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } },
        revisionHistoryLimit: 0,
      },
    },
    service: {
      metadata: { ...metadata, labels: { ...metadata.labels, [LABELS.managedBy]: 'fission' } },
      spec: { selector, ports: [{ name: 'http-env', port: 80, targetPort: plan.port, protocol: 'TCP' }] },
    },
    autoscaler: {
      metadata,
      spec: {
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
        minReplicas: Math.max(1, Math.min(minScale, ceiling)),
        maxReplicas: Math.min(maxScale, ceiling),
        metrics: metricsOf(fn, pod.spec.containers[0]?.name ?? ''),
        behavior: fn.spec.InvokeStrategy.ExecutionStrategy?.hpaBehavior ?? undefined,
      },
    },
  };
}
