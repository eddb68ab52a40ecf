import { type Container, type Environment, type FissionFunction, functionSettings, parseQuantity } from '@isomer/api';
import { DEFAULT_MEMORY_MB } from '@isomer/protocol/usage';

type Holder = Pick<Container, 'resources'> | undefined;

const lastLimit = (holders: Holder[]) =>
  holders.map((holder) => parseQuantity(holder?.resources?.limits?.memory ?? 0) ?? 0).findLast((bytes) => bytes > 0);

function ofEnvironment({ metadata, spec }: Environment): number | undefined {
  const { container, podspec } = spec.runtime;
  const names = ['', metadata.name, container?.name];
  return lastLimit([spec, container, ...(podspec?.containers ?? []).filter(({ name = '' }) => names.includes(name))]);
}

/** Of the container that takes the calls, and not of one beside it. */
function ofFunction({ metadata, spec }: FissionFunction, environment: Environment | undefined): number | undefined {
  const containers = spec.podspec?.containers ?? [];
  if (functionSettings({ spec }).executorType === 'container') {
    return lastLimit([containers.find(({ name }) => name === metadata.name) ?? containers[0], spec]);
  }
  const { runtime } = environment?.spec ?? {};
  const beside = (runtime?.podspec?.containers ?? []).flatMap(({ name }) =>
    name === runtime?.container?.name ? [] : name,
  );
  const isMain = ({ name, image }: (typeof containers)[number]) =>
    name === environment?.metadata.name || (!image && !beside.includes(name));
  return lastLimit([...containers.filter(isMain), spec]);
}

export interface MemoryTerms {
  /** The tenant's. */
  defaultBytes: number | undefined;
  /** Fission's pools ignore a Function's own limit, so a low one must not lower the bill. */
  mayIgnoreFunction: boolean;
}

/** The limit that the executor gives an instance, but for what the operator's `runtimePodSpec` overrides. */
export function memoryMbOf(fn: FissionFunction, environment: Environment | undefined, terms: MemoryTerms): number {
  const { executorType } = functionSettings(fn);
  const inherited = environment && executorType !== 'container' ? ofEnvironment(environment) : undefined;
  const fallback = inherited ?? terms.defaultBytes ?? DEFAULT_MEMORY_MB * 2 ** 20;
  const least = terms.mayIgnoreFunction && executorType === 'poolmgr' ? (inherited ?? 0) : 0;
  return Math.ceil(Math.max(least, ofFunction(fn, environment) ?? fallback) / 2 ** 20);
}
