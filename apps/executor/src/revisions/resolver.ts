import {
  type Environment,
  environments,
  functionSettings,
  isPlatformSecret,
  type Package,
  packages,
  type Stored,
} from '@isomer/api';
import type { KubeClient, WatchCache } from '@isomer/controller';
import { hasPayload } from '@isomer/protocol/builds';
import { ABSENT, type Input } from '@isomer/protocol/observed-inputs';
import { digestOf, isDigest, type Runnable } from '@isomer/protocol/versions';
import type { InstanceDriver } from '../drivers/driver.ts';
import { isProblem, Problem } from '../problem.ts';
import type { TenantLimits } from '../tenants/limits.ts';
import type { DataCache, StoredData } from './data-cache.ts';
import type { Grantor } from './grants.ts';
import type { PackageCode } from './package-code.ts';
import {
  type ContainerRevision,
  type ContainerTemplate,
  fingerprint,
  type Revision,
  runtimeContainers,
  type Template,
  termsOf,
  withId,
} from './revision.ts';
import {
  type DataKind,
  type ReadData,
  referencesOf,
  resolveFiles,
  resolveVariables,
  type VariableSources,
} from './variables.ts';

export interface Resolution {
  fn: Runnable;
  /** The versions of the objects that were read. */
  inputs: Input[];
  outcome: Revision | ContainerRevision | Problem;
}

export interface ResolverDeps {
  client: KubeClient;
  environments: WatchCache<Environment>;
  packages: WatchCache<Package>;
  data: DataCache;
  packageCode: PackageCode;
  grantor: Grantor;
  limits: TenantLimits;
  driver: Pick<InstanceDriver, 'templateFor' | 'workloads'>;
}

/** Any more are fetched one by one. */
const MAX_PREFETCHED = 32;

/** Told of each object just before it is read, so that no later change to it can be missed. */
export type OnRead = (kind: Input['kind'], name: string) => void;

function notFound(kind: Input['kind'], namespace: string, name: string): Problem {
  const message = `Namespace "${namespace}" has no ${kind} "${name}". Create it, or correct the function's reference.`;
  return new Problem(`${kind}NotFound`, message);
}

/** A version's Package can be replaced under its name. Fission's copies have their source, and may have been built again. */
function refuseOtherCode({ version }: Runnable, { metadata, spec }: Package): void {
  if (!version || !isDigest(version.digest) || hasPayload(spec.source)) return;
  if (digestOf(spec.deployment ?? {}) === version.digest) return;
  const message = `Package "${metadata.name}" no longer has the code of ${version.name}, ${version.digest}. Restore it, or use another version.`;
  throw new Problem('ChecksumMismatch', message);
}

/** Gathers one function's Environment, Package, Secrets and ConfigMaps, ahead of any call. */
class Gathering {
  readonly inputs: Input[] = [];
  readonly #fn: Runnable;
  readonly #deps: ResolverDeps;
  readonly #onRead: OnRead;
  readonly #madeFrom: string[] = [];
  readonly #secretValues: string[] = [];
  readonly #fetching = new Map<string, Promise<StoredData | undefined>>();

  constructor(fn: Runnable, deps: ResolverDeps, onRead: OnRead) {
    this.#fn = fn;
    this.#deps = deps;
    this.#onRead = onRead;
  }

  async revision(): Promise<Revision | ContainerRevision | undefined> {
    const fn = this.#fn;
    const { client, packageCode, driver } = this.#deps;
    const { name, namespace, uid } = fn.metadata;
    const { executorType, streaming } = functionSettings(fn);
    if (executorType === 'container') return this.#containerRevision();
    const environment = await this.#cached('Environment', fn.spec.environment.name, this.#deps.environments, (ref) =>
      client.get(environments, ref),
    );
    const pkg = await this.#cached('Package', fn.spec.package.packageref?.name, this.#deps.packages, (ref) =>
      client.get(packages, ref),
    );
    refuseOtherCode(fn, pkg);
    const sources = [...runtimeContainers(environment), fn.spec];
    this.#prefetch(sources);
    const variables = await resolveVariables(sources, this.#read);
    const environmentVariables = await resolveVariables(runtimeContainers(environment), this.#read);
    const terms = this.#deps.limits.termsOf(namespace);
    const template = driver.templateFor(environment, { fn, variables, environmentVariables }, terms);
    const memory = this.#memoryOf(template);
    const files = await resolveFiles(fn, this.#read);
    const grants = await this.#deps.grantor.grantsFor(fn, template, terms.keyGeneration);
    const code = packageCode.codeOf(pkg);
    if (!code) return undefined;
    return withId({
      function: { name, namespace, uid },
      version: fn.version,
      template,
      code,
      entryPoint: fn.spec.package.functionName ?? '',
      variables,
      files,
      grants,
      secretValues: this.#secretValues,
      ...termsOf(fn, environment),
      ...memory,
      keyGeneration: terms.keyGeneration,
      streaming: streaming !== undefined,
      madeFrom: this.#madeFrom,
    });
  }

  /** The kubelet gives the container its Secrets and ConfigMaps. They are read so that a change makes a revision. */
  async #containerRevision(): Promise<ContainerRevision> {
    const fn = this.#fn;
    const { workloads } = this.#deps.driver;
    if (!workloads) {
      const message = 'A container function needs pods. Deploy its code with an Environment instead.';
      throw new Problem('NeedsCluster', message);
    }
    const template = workloads.templateFor(fn, this.#deps.limits.termsOf(fn.metadata.namespace));
    const terms = { ...termsOf(fn), ...this.#memoryOf(template) };
    const sources = [...(fn.spec.podspec?.containers ?? []), fn.spec];
    this.#prefetch(sources);
    const variables = await resolveVariables(sources, this.#read);
    const files = await resolveFiles(fn, this.#read);
    const id = fingerprint([template.key, template.salt, variables, files, terms]);
    return { ...terms, id, template, madeFrom: this.#madeFrom };
  }

  #memoryOf({ memoryLimitBytes, podMemoryBytes }: Template | ContainerTemplate) {
    const excess = this.#deps.limits.excessMemory(this.#fn.metadata.namespace, { memoryLimitBytes, podMemoryBytes });
    if (excess) throw excess;
    return { memoryLimitBytes, podMemoryBytes };
  }

  /** Each kind has its own watch, so an object made just before the function may not be in the cache yet. */
  async #cached<T extends Environment | Package>(
    kind: 'Environment' | 'Package',
    name: string | undefined,
    cache: WatchCache<T>,
    fetch: (ref: { namespace: string; name: string }) => Promise<Stored<T> | undefined>,
  ): Promise<Stored<T>> {
    const { namespace } = this.#fn.metadata;
    if (!name) throw new Problem(`${kind}NotFound`, `The function names no ${kind}. Give it one.`);
    this.#onRead(kind, name);
    const found = cache.get(`${namespace}/${name}`) ?? (await fetch({ namespace, name }));
    this.inputs.push({ kind, name, version: String(found?.metadata.generation ?? ABSENT) });
    if (!found) throw notFound(kind, namespace, name);
    this.#madeFrom.push(found.metadata.uid);
    return found;
  }

  readonly #read: ReadData = async (kind, name, optional) => {
    const data = name ? await this.#fetch(kind, name) : undefined;
    if (name && !this.inputs.some((input) => input.kind === kind && input.name === name)) {
      this.inputs.push({ kind, name, version: data?.resourceVersion ?? ABSENT });
      if (data) this.#madeFrom.push(data.uid);
      if (data && kind === 'Secret') this.#secretValues.push(...data.values.values());
    }
    if (!data && !optional) throw notFound(kind, this.#fn.metadata.namespace, name);
    return data?.values ?? new Map();
  };

  /** All at once, and before they are read in order. A failure is left for that reading to report. */
  #prefetch(sources: VariableSources[]): void {
    for (const { kind, name } of referencesOf(sources, this.#fn).slice(0, MAX_PREFETCHED))
      this.#fetch(kind, name).catch(() => {});
  }

  #fetch(kind: DataKind, name: string): Promise<StoredData | undefined> {
    const key = `${kind}/${name}`;
    const fetching = this.#fetching.get(key) ?? this.#startFetching(kind, name);
    this.#fetching.set(key, fetching);
    return fetching;
  }

  async #startFetching(kind: DataKind, name: string): Promise<StoredData | undefined> {
    if (kind === 'Secret' && isPlatformSecret(name))
      throw new Problem('InvalidSpec', `Secret "${name}" holds the platform's keys. Name a Secret of your own.`);
    this.#onRead(kind, name);
    return this.#deps.data.read(kind, { namespace: this.#fn.metadata.namespace, name });
  }
}

/** Undefined while the code is still on its way to storage. */
export async function resolve(fn: Runnable, deps: ResolverDeps, onRead: OnRead): Promise<Resolution | undefined> {
  const gathering = new Gathering(fn, deps, onRead);
  const outcome = await gathering.revision().catch((error: unknown) => {
    if (isProblem(error)) return error;
    throw error;
  });
  return outcome && { fn, inputs: gathering.inputs, outcome };
}
