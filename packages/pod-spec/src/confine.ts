// The last step for every pod that runs tenant code: the platform's defaults go under it and the operator's spec over it.
import { type Problem, parseQuantity, quote } from '@isomer/api';
import { FETCHER_CONTAINER } from '@isomer/protocol/fetcher';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { canonical, isSet, omit, setFields } from './json.ts';
import { mergeContainer, mergePod, withRequestsInLimits } from './merge.ts';
import { tenantAnnotations, tenantLabels } from './metadata.ts';
import type { OperatorPodSpec } from './policy.ts';
import { refuse } from './unsafe-pod.ts';

export interface PodTemplate {
  metadata: { labels: Record<string, string>; annotations?: Record<string, string> };
  spec: V1PodSpec;
}

export interface Confinement {
  /** Whose pod it is, for messages: `Environment "node"`. */
  subject: string;
  /** Everything that the tenant has a say in, already checked and merged. Its main container is first. */
  spec: V1PodSpec;
  /** The tenant's own labels and annotations. */
  metadata: { labels?: Record<string, string> | null; annotations?: Record<string, string> | null };
  /** The platform's labels. */
  labels: Record<string, string>;
  /** The policy's `runtimePodSpec` or `builderPodSpec`. */
  operator: OperatorPodSpec | undefined;
  /** The memory limit of each of the tenant's containers that has none. */
  defaultMemoryBytes?: number | undefined;
  /** The sidecar, and the volumes that only it may mount. */
  fetcher?: Pick<V1PodSpec, 'containers' | 'volumes'>;
}

/** In the operator's `containers`, stands for each of the tenant's containers and init containers. */
const EVERY_CONTAINER = '*';

/** With any one of these left to it, a tenant could undo the others: a RuntimeClass, for one, brings tolerations. */
const PLACEMENT = ['runtimeClassName', 'affinity', 'tolerations', 'topologySpreadConstraints', 'schedulerName'];
const GROUPS = ['runAsGroup', 'fsGroup', 'supplementalGroups', 'supplementalGroupsPolicy'];
const NAME_LOOKUP = ['dnsPolicy', 'dnsConfig', 'hostAliases'];

/** Raw sockets would let a pod forge its neighbours' packets. */
const CONTAINER_DEFAULTS = { allowPrivilegeEscalation: false, capabilities: { drop: ['NET_RAW'] } };
const POD_DEFAULTS = { enableServiceLinks: false, securityContext: { seccompProfile: { type: 'RuntimeDefault' } } };

const allContainers = (pod: Partial<V1PodSpec>) => [...(pod.containers ?? []), ...(pod.initContainers ?? [])];
const names = (items: readonly { name: string }[] = []) => items.map(({ name }) => name);

export const asQuantity = (bytes: number) =>
  bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20}Mi` : String(Math.floor(bytes));

/** The fields that are set, and the rest of each family that one of them is in. */
function claimed(fields: object, ...families: string[][]): string[] {
  const set = Object.keys(setFields(fields));
  return [...set, ...families.filter((family) => family.some((field) => set.includes(field))).flat()];
}

/** A container with an image is the operator's own. One without is a patch for the container of its name. */
const isSidecar = ({ name, image }: V1Container) =>
  isSet(image) && name !== EVERY_CONTAINER && name !== FETCHER_CONTAINER;

function* clashes(tenant: V1PodSpec, reserved: { containers: string[]; volumes: string[] }): Iterable<Problem> {
  const taken = 'has a name that the platform uses in this pod; rename it';
  const volumes = names(tenant.volumes);
  const seen = new Set<string>();
  for (const name of volumes) {
    if (reserved.volumes.includes(name)) yield { field: `volume ${quote(name)}`, message: taken };
  }
  for (const { name, image, volumeMounts = [], volumeDevices = [] } of allContainers(tenant)) {
    const field = `container ${quote(name)}`;
    if (reserved.containers.includes(name)) yield { field, message: taken };
    if (seen.has(name)) yield { field, message: 'is also an init container; rename one of them' };
    seen.add(name);
    if (!image)
      yield {
        field,
        message: `has no image; give it one, or name it ${quote(tenant.containers[0]?.name ?? '')} to change the main container`,
      };
    for (const volume of names([...volumeMounts, ...volumeDevices])) {
      if (!volumes.includes(volume))
        yield { field, message: `mounts ${quote(volume)}, which is not in the podspec's volumes; add it there` };
    }
  }
}

function patched(container: V1Container, patches: V1Container[]): V1Container {
  // What the tenant put in these would otherwise run before the operator's command, or hand a capability back.
  const merged = patches.reduce((base, patch) => {
    const kept = { ...omit(base, isSet(patch.command) ? ['command', 'args'] : []), name: base.name };
    const dropped = patch.securityContext?.capabilities?.drop ?? [];
    if (dropped.includes('ALL') || dropped.includes('NET_BIND_SERVICE')) {
      const capabilities = omit(base.securityContext?.capabilities ?? {}, ['add']);
      kept.securityContext = { ...base.securityContext, capabilities };
    }
    return mergeContainer(kept, patch);
  }, container);
  return { ...setFields({ ...merged, resources: withRequestsInLimits(merged.resources) }), name: container.name };
}

/** The tenant's part of the pod, without whatever the operator has decided. */
function yielded(tenant: V1PodSpec, operator: OperatorPodSpec, defaultMemoryBytes?: number): V1PodSpec {
  const resources = defaultMemoryBytes ? { limits: { memory: asQuantity(defaultMemoryBytes) } } : undefined;
  const security = claimed(operator.securityContext ?? {}, GROUPS);
  const decided = claimed(operator, [...PLACEMENT, 'nodeSelector', 'nodeName'], NAME_LOOKUP).filter(
    (field) => PLACEMENT.includes(field) || NAME_LOOKUP.includes(field),
  );
  const patches = allContainers(operator).filter((container) => !isSidecar(container));
  const confined = (own: V1Container) => {
    const safe = mergeContainer({ name: own.name, securityContext: CONTAINER_DEFAULTS, resources }, own);
    // A container's own settings would come before the pod's.
    const securityContext = omit(safe.securityContext ?? {}, security);
    const named = patches.filter(({ name }) => name === own.name && name !== FETCHER_CONTAINER);
    return patched({ ...safe, securityContext }, [...patches.filter(({ name }) => name === EVERY_CONTAINER), ...named]);
  };
  return {
    ...omit(tenant, decided),
    securityContext: omit(tenant.securityContext ?? {}, security),
    containers: tenant.containers.map(confined),
    initContainers: (tenant.initContainers ?? []).map(confined),
  };
}

export function confine(confinement: Confinement): PodTemplate {
  const { subject, spec, metadata, labels, operator = {}, fetcher, defaultMemoryBytes } = confinement;
  const sidecars = {
    containers: (operator.containers ?? []).filter(isSidecar),
    initContainers: (operator.initContainers ?? []).filter(isSidecar),
  };
  const reserved = {
    containers: names([...allContainers(sidecars), ...(fetcher?.containers ?? [])]),
    volumes: names([...(operator.volumes ?? []), ...(fetcher?.volumes ?? [])]),
  };
  refuse(subject, clashes(spec, reserved));

  const { containers, initContainers = [], ...tenant } = yielded(spec, operator, defaultMemoryBytes);
  const fetcherPatches = (operator.containers ?? []).filter(({ name }) => name === FETCHER_CONTAINER);
  const fetchers = (fetcher?.containers ?? []).map((container) => patched(container, fetcherPatches));
  const base: V1PodSpec = {
    ...POD_DEFAULTS,
    containers: [...containers.slice(0, 1), ...fetchers, ...containers.slice(1), ...sidecars.containers],
    // The operator's come first, as they may set up what confines the tenant's.
    initContainers: [...sidecars.initContainers, ...initContainers],
    volumes: fetcher?.volumes ?? [],
  };
  const layers = [tenant, omit(operator, ['containers', 'initContainers']), { automountServiceAccountToken: false }];

  const sandboxed = isSet(operator.runtimeClassName);
  return canonical({
    metadata: {
      labels: { ...tenantLabels(metadata.labels, sandboxed), ...labels },
      ...setFields({ annotations: tenantAnnotations(metadata.annotations, sandboxed) }),
    },
    spec: layers.reduce<V1PodSpec>(mergePod, base),
  });
}

/** The most that the tenant's containers of a confined pod may use at one time. One without a limit counts as 0. */
export function tenantMemoryOf(pod: V1PodSpec, hasFetcher: boolean, operator: OperatorPodSpec = {}): number {
  // In a pod without a fetcher, a container of that name is the tenant's own.
  const others = [...names(allContainers(operator).filter(isSidecar)), ...(hasFetcher ? [FETCHER_CONTAINER] : [])];
  const bytesOf = ({ name, resources }: V1Container) =>
    others.includes(name) ? 0 : (parseQuantity(resources?.limits?.memory ?? 0) ?? 0);
  const inits = Object.groupBy(pod.initContainers ?? [], ({ restartPolicy }) =>
    restartPolicy === 'Always' ? 'lasting' : 'passing',
  );
  const sum = (containers: V1Container[] = []) => containers.reduce((bytes, each) => bytes + bytesOf(each), 0);
  return sum(inits.lasting) + Math.max(sum(pod.containers), ...(inits.passing ?? []).map(bytesOf));
}
