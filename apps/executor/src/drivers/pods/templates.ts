import { isDeepStrictEqual } from 'node:util';
import {
  admit,
  describeProblems,
  type Environment,
  environments,
  functionSettings,
  functions,
  type KubeObject,
  LABELS,
  parseQuantity,
  type Resource,
  type Stored,
} from '@isomer/api';
import {
  containerPod,
  isOwnRuntime,
  type PodPolicy,
  type PodTemplate,
  runtimePod,
  tenantMemoryOf,
  UnsafePod,
} from '@isomer/pod-spec';
import type { FetcherMode } from '@isomer/protocol/fetcher';
import type { Runnable } from '@isomer/protocol/versions';
import { Problem } from '../../problem.ts';
import {
  type ContainerTemplate,
  fingerprint,
  type NamespaceTerms,
  runtimeContainers,
  type Template,
  termsOf,
} from '../../revisions/revision.ts';
import type { TemplateUse } from '../driver.ts';
import { environmentLabels, functionLabels, SHARED_LABEL } from './marks.ts';

/** A pod that Kubernetes removes gets this long beyond its calls' own time. */
const GRACE_MARGIN_SECONDS = 5;
const DEFAULT_GRACE_SECONDS = 90;

/** A cluster's admission rules cannot express every check, and objects may be older than they are. */
function check<T extends KubeObject>(resource: Resource<T>, { status: _, ...object }: T & { status?: unknown }): void {
  const admission = admit(resource, object);
  if (admission.ok) return;
  const { name } = (object as unknown as T).metadata;
  throw new Problem('InvalidSpec', `${resource.kind} "${name}" is not valid: ${describeProblems(admission.problems)}`);
}

function safely<T>(build: () => T): T {
  try {
    return build();
  } catch (error) {
    throw error instanceof UnsafePod ? new Problem('InvalidSpec', error.message) : error;
  }
}

/** Its pods then start with what a Secret or ConfigMap holds, and are good for one set of values. */
function readsVariables(environment: Environment): boolean {
  return runtimeContainers(environment).some(
    ({ env, envFrom }) =>
      envFrom?.length || env?.some(({ valueFrom }) => valueFrom?.secretKeyRef || valueFrom?.configMapKeyRef),
  );
}

/** Says which pod an Environment and a Function make under the operator's policy. */
export class PodTemplates {
  readonly #policy: PodPolicy;
  readonly #salt: string;
  readonly #keyLabels: (namespace: string) => Record<string, string>;
  readonly #plain = new WeakMap<Environment, { terms: NamespaceTerms; template: Template }>();

  /** `keyLabels` say no more than the salt does, so they are no part of a template's key. */
  constructor(policy: PodPolicy, salt: string, keyLabels = (_namespace: string): Record<string, string> => ({})) {
    this.#policy = policy;
    this.#salt = salt;
    this.#keyLabels = keyLabels;
  }

  forCode(environment: Stored<Environment>, use?: TemplateUse, terms: NamespaceTerms = {}): Template {
    // The plain template comes first, because it checks the Environment.
    const plain = this.#plainFor(environment, terms);
    if (!use) return plain;
    check(functions, use.fn);
    const { resources, env, envFrom } = use.fn.spec;
    const asksNothing = !Object.keys({ ...resources }).length && !env?.length && !envFrom?.length;
    const fits = !plain.isIncomplete && !(use.fn.version && plain.pod?.mode === 'shared');
    // Building a pod takes milliseconds, for which a new function's first call may be waiting.
    if (asksNothing && fits && functionSettings(use.fn).executorType === 'poolmgr') return plain;
    return this.#build(environment, terms, use, plain);
  }

  forContainer(fn: Runnable, terms: NamespaceTerms = {}): ContainerTemplate {
    check(functions, fn);
    const labels = { ...functionLabels(fn.metadata, fn.version), [LABELS.executorType]: 'container' };
    const graceSeconds = termsOf(fn).drainSeconds;
    const { defaultMemoryBytes } = terms;
    const pod = safely(() => containerPod({ policy: this.#policy, fn, labels, graceSeconds, defaultMemoryBytes }));
    return { key: fingerprint(pod), salt: this.#saltFor(terms), pod, ...this.#memoryOf(pod, false, terms) };
  }

  #plainFor(environment: Stored<Environment>, terms: NamespaceTerms): Template {
    const known = this.#plain.get(environment);
    if (known && isDeepStrictEqual(known.terms, terms)) return known.template;
    check(environments, environment);
    const template = this.#build(environment, terms);
    this.#plain.set(environment, { terms, template });
    return template;
  }

  #saltFor({ keyGeneration }: NamespaceTerms): string {
    return keyGeneration ? `${this.#salt} ${keyGeneration}` : this.#salt;
  }

  /** The operator's pod spec has the last word, so this may not be what was asked for. */
  #memoryOf({ spec }: PodTemplate, hasFetcher: boolean, { defaultMemoryBytes }: NamespaceTerms) {
    const memoryLimitBytes = parseQuantity(spec.containers[0]?.resources?.limits?.memory ?? 0) || undefined;
    const inAll = defaultMemoryBytes && tenantMemoryOf(spec, hasFetcher, this.#policy.runtimePodSpec);
    return { memoryLimitBytes, podMemoryBytes: inAll === memoryLimitBytes ? undefined : inAll };
  }

  #build(environment: Stored<Environment>, terms: NamespaceTerms, use?: TemplateUse, plain?: Template): Template {
    const image = runtimeContainers(environment).findLast((container) => container.image)?.image;
    const isOwn = isOwnRuntime(image ?? environment.spec.runtime.image);
    const { version, keeparchive, allowedFunctionsPerContainer, terminationGracePeriod } = environment.spec;
    const fn = use?.fn;
    const dedicatedTo = fn && functionSettings(fn).executorType === 'newdeploy' ? fn : undefined;
    // A shared pod tells its functions apart by the live Function's UID, which all its versions have too.
    const isShared = allowedFunctionsPerContainer === 'infinite' && !isOwn && !fn?.version;
    const mode: FetcherMode = dedicatedTo ? 'dedicated' : isShared ? 'shared' : 'pool';
    // A stock runtime has only the variables that it started with.
    const baked = !isOwn && (fn?.spec.env?.length || fn?.spec.envFrom?.length) ? use : undefined;
    const drainSeconds = dedicatedTo ? termsOf(dedicatedTo, environment).drainSeconds : terminationGracePeriod;
    const pod = safely(() =>
      runtimePod({
        policy: this.#policy,
        environment,
        mode,
        labels: {
          ...environmentLabels(environment),
          ...(dedicatedTo && functionLabels(dedicatedTo.metadata, dedicatedTo.version)),
          ...(mode === 'shared' && { [SHARED_LABEL]: 'true' }),
          [LABELS.executorType]: dedicatedTo ? 'newdeploy' : 'poolmgr',
        },
        graceSeconds: (drainSeconds ?? DEFAULT_GRACE_SECONDS) + GRACE_MARGIN_SECONDS,
        defaultMemoryBytes: terms.defaultMemoryBytes,
        resources: fn?.spec.resources,
        env: baked?.fn.spec.env,
        envFrom: baked?.fn.spec.envFrom,
      }),
    );
    const reads = readsVariables(environment);
    const startsWith = baked?.variables ?? (reads ? use?.environmentVariables : undefined);
    const salt = this.#saltFor(terms);
    const metadata = {
      ...pod.metadata,
      labels: { ...pod.metadata.labels, ...this.#keyLabels(environment.metadata.namespace) },
    };
    return {
      environment,
      ...this.#memoryOf(pod, true, terms),
      key: fingerprint([salt, pod, version, Boolean(keeparchive), startsWith]),
      isIncomplete: reads && !use,
      isCommon: !plain || (mode === plain.pod?.mode && isDeepStrictEqual(pod.spec, plain.pod?.spec)),
      salt,
      pod: { ...pod, metadata, mode, isOwnRuntime: isOwn },
    };
  }
}
