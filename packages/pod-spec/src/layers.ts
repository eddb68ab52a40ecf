// A tenant's overrides, before they are merged into a pod that has a fetcher.
import { type Problem, quote } from '@isomer/api';
import type { V1Container, V1PodSpec, V1VolumeMount } from '@kubernetes/client-node';

export type Layer = Partial<V1PodSpec>;

/** `shared` are the platform's mounts in the main container. */
export function* sharedVolumeClashes(
  main: string,
  { volumes = [], containers = [] }: Layer,
  shared: readonly V1VolumeMount[],
): Iterable<Problem> {
  for (const { name } of volumes) {
    if (!shared.some((mount) => mount.name === name)) continue;
    yield { field: `volume ${quote(name)}`, message: 'has a name that the platform uses in this pod; rename it' };
  }
  const mounts = containers.flatMap(({ name, volumeMounts = [] }) => (name === main ? volumeMounts : []));
  for (const { name, mountPath } of mounts) {
    const hidden = shared.find((mount) => mount.mountPath === mountPath.replace(/\/$/, ''));
    if (!hidden || hidden.name === name) continue;
    yield {
      field: `volume ${quote(name)}`,
      message: `would hide the platform's ${hidden.mountPath}; mount it elsewhere`,
    };
  }
}

export function renamed(layer: Layer, main: string, isMain: (container: V1Container) => boolean): Layer {
  const containers = (layer.containers ?? []).map((each) => (isMain(each) ? { ...each, name: main } : each));
  return { ...layer, containers };
}
