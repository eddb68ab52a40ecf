import { type Problems, problem, quote } from '../problem.ts';
import type { Container, PodSpec } from '../shapes/pod.ts';

const ESCAPES = 'is not allowed, because it would open the node to the pod; remove it';

export function* containerSafety(field: string, container: Container | undefined): Problems {
  const context = container?.securityContext;
  for (const setting of ['privileged', 'allowPrivilegeEscalation'] as const) {
    if (context?.[setting]) yield problem(`${field}.securityContext.${setting}`, ESCAPES);
  }
  for (const capability of context?.capabilities?.add ?? []) {
    if (capability === 'NET_BIND_SERVICE') continue;
    yield problem(
      `${field}.securityContext.capabilities.add`,
      `may hold only NET_BIND_SERVICE; remove ${quote(capability)}`,
    );
  }
}

export function* podSafety(field: string, pod: PodSpec | undefined): Problems {
  if (!pod) return;
  for (const setting of ['hostNetwork', 'hostPID', 'hostIPC'] as const) {
    if (pod[setting]) yield problem(`${field}.${setting}`, ESCAPES);
  }
  for (const setting of ['serviceAccountName', 'serviceAccount'] as const) {
    if (pod[setting]) yield problem(`${field}.${setting}`, 'is chosen by the platform; remove it');
  }
  for (const [index, volume] of (pod.volumes ?? []).entries()) {
    if (volume.hostPath) yield problem(`${field}.volumes[${index}].hostPath`, ESCAPES);
  }
  for (const list of ['containers', 'initContainers'] as const) {
    for (const [index, container] of (pod[list] ?? []).entries()) {
      yield* containerSafety(`${field}.${list}[${index}]`, container);
    }
  }
}
