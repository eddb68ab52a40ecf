import {
  configMaps,
  type Environment,
  environments,
  type FissionFunction,
  functionSettings,
  isPlatformSecret,
  type Package,
  packages,
  type Stored,
  secrets,
} from '@isomer/api';
import type { KubeClient, WatchCache } from '@isomer/controller';
import { ABSENT, type Input } from '@isomer/protocol/observed-inputs';
import type { InstanceDriver } from '../drivers/driver.ts';
import { isProblem, Problem } from '../problem.ts';
import type { PackageCode } from './package-code.ts';
import { type ContainerRevision, fingerprint, type Revision, runtimeContainers, termsOf, withId } from './revision.ts';
import { type DataKind, type ReadData, resolveFiles, resolveVariables } from './variables.ts';

export interface Resolution {
  fn: Stored<FissionFunction>;
  /** The versions of the objects that were read. */
  inputs: Input[];
  outcome: Revision | ContainerRevision | Problem;
}

export interface ResolverDeps {
  client: KubeClient;
  environments: WatchCache<Environment>;
  packages: WatchCache<Package>;
  packageCode: PackageCode;
  driver: Pick<InstanceDriver, 'templateFor' | 'workloads'>;
}

/** Told of each object just before it is read, so that no later change to it can be missed. */
export type OnRead = (kind: Input['kind'], name: string) => void;

function notFound(kind: Input['kind'], namespace: string, name: string): Problem {
  const message = `Namespace "${namespace}" has no ${kind} "${name}". Create it, or correct the function's reference.`;
  return new Problem(`${kind}NotFound`, message);
}

/** Gathers one function's Environment, Package, Secrets and ConfigMaps, ahead of any call. */
class Gathering {
  readonly inputs: Input[] = [];
  readonly #fn: Stored<FissionFunction>;
  readonly #deps: ResolverDeps;
  readonly #onRead: OnRead;
  readonly #madeFrom: string[] = [];
  readonly #data = new Map<string, Map<string, string> | undefined>();

  constructor(fn: Stored<FissionFunction>, deps: ResolverDeps, onRead: OnRead) {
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
    const variables = await resolveVariables([...runtimeContainers(environment), fn.spec], this.#read);
    const environmentVariables = await resolveVariables(runtimeContainers(environment), this.#read);
    const template = driver.templateFor(environment, { fn, variables, environmentVariables });
    const files = await resolveFiles(fn, this.#read);
    const code = packageCode.codeOf(pkg);
    if (!code) return undefined;
    return withId({
      function: { name, namespace, uid },
      template,
      code,
      entryPoint: fn.spec.package.functionName ?? '',
      variables,
      files,
      ...termsOf(fn, environment),
      memoryLimitBytes: template.memoryLimitBytes,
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
    const template = workloads.templateFor(fn);
    const variables = await resolveVariables([...(fn.spec.podspec?.containers ?? []), fn.spec], this.#read);
    const files = await resolveFiles(fn, this.#read);
    const terms = { ...termsOf(fn), memoryLimitBytes: template.memoryLimitBytes };
    const id = fingerprint([template.key, template.salt, variables, files, terms]);
    return { ...terms, id, template, madeFrom: this.#madeFrom };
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
    const key = `${kind}/${name}`;
    if (name && !this.#data.has(key)) this.#data.set(key, await this.#fetchData(kind, name));
    const data = this.#data.get(key);
    if (!data && !optional) throw notFound(kind, this.#fn.metadata.namespace, name);
    return data ?? new Map();
  };

  async #fetchData(kind: DataKind, name: string): Promise<Map<string, string> | undefined> {
    const { client } = this.#deps;
    const ref = { namespace: this.#fn.metadata.namespace, name };
    if (kind === 'Secret' && isPlatformSecret(name))
      throw new Problem('InvalidSpec', `Secret "${name}" holds the platform's keys. Name a Secret of your own.`);
    this.#onRead(kind, name);
    const secret = kind === 'Secret' ? await client.get(secrets, ref) : undefined;
    const configMap = kind === 'ConfigMap' ? await client.get(configMaps, ref) : undefined;
    const found = secret ?? configMap;
    this.inputs.push({ kind, name, version: found?.metadata.resourceVersion ?? ABSENT });
    if (!found) return undefined;
    this.#madeFrom.push(found.metadata.uid);
    const data = new Map(Object.entries(secret?.data ?? configMap?.binaryData ?? {}));
    for (const [key, text] of Object.entries(configMap?.data ?? {}))
      data.set(key, Buffer.from(text).toString('base64'));
    return data;
  }
}

/** Undefined while the code is still on its way to storage. */
export async function resolve(
  fn: Stored<FissionFunction>,
  deps: ResolverDeps,
  onRead: OnRead,
): Promise<Resolution | undefined> {
  const gathering = new Gathering(fn, deps, onRead);
  const outcome = await gathering.revision().catch((error: unknown) => {
    if (isProblem(error)) return error;
    throw error;
  });
  return outcome && { fn, inputs: gathering.inputs, outcome };
}
