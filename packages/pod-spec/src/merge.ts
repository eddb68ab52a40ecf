// Later values win. Named items merge by name, and other lists grow, as in Fission.
import { parseQuantity } from '@isomer/api';
import type { V1Container, V1PodSpec, V1ResourceRequirements, V1SecurityContext } from '@kubernetes/client-node';
import { canonical, filterKeys, setFields } from './json.ts';

type List<T> = readonly T[] | undefined;

/** An item keeps its place when a later one replaces it, because a variable may refer to those before it. */
function mergeBy<T>(keyOf: (item: T) => string, base: List<T>, patch: List<T>, merge = (_: T, later: T) => later): T[] {
  const items = new Map<string, T>();
  for (const item of [...(base ?? []), ...(patch ?? [])]) {
    const earlier = items.get(keyOf(item));
    items.set(keyOf(item), earlier === undefined ? item : merge(earlier, item));
  }
  return [...items.values()];
}

const nameOf = ({ name }: { name?: string }) => name ?? '';
const append = <T>(base: List<T>, patch: List<T>) => [...(base ?? []), ...(patch ?? [])];
const union = <T>(base: List<T>, patch: List<T>) => mergeBy((item) => JSON.stringify(canonical(item)), base, patch);

/** Go clients write 0 for a quantity that was not set. */
function mergeQuantities(base: Record<string, string> = {}, patch: Record<string, string> = {}) {
  const given = (quantities: object) =>
    filterKeys(quantities, (_, value) => value !== '' && parseQuantity(String(value)) !== 0);
  return { ...given(base), ...given(patch) } as Record<string, string>;
}

function mergeResources(base: V1ResourceRequirements = {}, patch: V1ResourceRequirements = {}) {
  return setFields({
    limits: mergeQuantities(base.limits, patch.limits),
    requests: mergeQuantities(base.requests, patch.requests),
  });
}

/** A Function may set a limit below its Environment's request, which Kubernetes would refuse. */
export function withRequestsInLimits({ limits = {}, requests = {} }: V1ResourceRequirements = {}) {
  const capped = Object.entries(requests).map(([name, request]) => {
    const limit = Object.hasOwn(limits, name) ? String(limits[name]) : request;
    return [name, Number(parseQuantity(request)) > Number(parseQuantity(limit)) ? limit : request] as const;
  });
  return setFields({ limits, requests: Object.fromEntries(capped) });
}

function mergeSecurity(base: V1SecurityContext = {}, patch: V1SecurityContext = {}): V1SecurityContext {
  const capabilities = setFields({
    add: union(base.capabilities?.add, patch.capabilities?.add),
    drop: union(base.capabilities?.drop, patch.capabilities?.drop),
  });
  return setFields({ ...base, ...setFields(patch), capabilities });
}

/** The result keeps the name of `base`. Probes and hooks are replaced whole, because each may have only one handler. */
export function mergeContainer(base: V1Container, patch: Partial<V1Container>): V1Container {
  const merged = setFields({
    ...base,
    ...setFields(patch),
    command: append(base.command, patch.command),
    args: append(base.args, patch.args),
    env: mergeBy(nameOf, base.env, patch.env),
    envFrom: append(base.envFrom, patch.envFrom),
    ports: mergeBy((port) => `${port.containerPort}/${port.protocol || 'TCP'}`, base.ports, patch.ports),
    volumeMounts: mergeBy(({ mountPath }) => mountPath.replace(/\/$/, ''), base.volumeMounts, patch.volumeMounts),
    volumeDevices: mergeBy(nameOf, base.volumeDevices, patch.volumeDevices),
    resources: mergeResources(base.resources, patch.resources),
    lifecycle: { ...base.lifecycle, ...setFields(patch.lifecycle ?? {}) },
    securityContext: mergeSecurity(base.securityContext, patch.securityContext),
  });
  return { ...merged, name: base.name };
}

export function mergePod(base: V1PodSpec, patch: Partial<V1PodSpec>): V1PodSpec {
  const merged = setFields({
    ...base,
    ...setFields(patch),
    initContainers: mergeBy(nameOf, base.initContainers, patch.initContainers, mergeContainer),
    volumes: mergeBy(nameOf, base.volumes, patch.volumes),
    imagePullSecrets: mergeBy(nameOf, base.imagePullSecrets, patch.imagePullSecrets).filter(nameOf),
    tolerations: union(base.tolerations, patch.tolerations),
    hostAliases: union(base.hostAliases, patch.hostAliases),
    nodeSelector: { ...base.nodeSelector, ...patch.nodeSelector },
    securityContext: { ...base.securityContext, ...setFields(patch.securityContext ?? {}) },
  });
  return { ...merged, containers: mergeBy(nameOf, base.containers, patch.containers, mergeContainer) };
}
