import { isDeepStrictEqual } from 'node:util';
import {
  admit,
  describeProblems,
  type Environment,
  environments,
  type FissionFunction,
  functionSettings,
  functions,
  type KubeObject,
  LABELS,
  parseQuantity,
  type Resource,
  type Stored,
} from '@isomer/api';
import { containerPod, isOwnRuntime, type PodPolicy, type PodTemplate, runtimePod, UnsafePod } from '@isomer/pod-spec';
import type { FetcherMode } from '@isomer/protocol/fetcher';
import { Problem } from '../../problem.ts';
import {
  type ContainerTemplate,
  fingerprint,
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

/** The operator's pod spec has the last word, so this may not be what was asked for. */
function enforcedMemory({ spec }: PodTemplate): number | undefined {
  return parseQuantity(spec.containers[0]?.resources?.limits?.memory ?? 0) || undefined;
}

/** Says which pod an Environment and a Function make under the operator's policy. */
export class PodTemplates {
  readonly #policy: PodPolicy;
  readonly #salt: string;
  readonly #plain = new WeakMap<Environment, Template>();

  constructor(policy: PodPolicy, salt: string) {
    this.#policy = policy;
    this.#salt = salt;
  }

  forCode(environment: Stored<Environment>, use?: TemplateUse): Template {
    // The plain template comes first, because it checks the Environment.
    const plain = this.#plain.get(environment) ?? this.#checked(environment);
    if (!use) return plain;
    check(functions, use.fn);
    const { resources, env, envFrom } = use.fn.spec;
    const asksNothing = !Object.keys({ ...resources }).length && !env?.length && !envFrom?.length;
    // Building a pod takes milliseconds, for which a new function's first call may be waiting.
    if (asksNothing && !plain.isIncomplete && functionSettings(use.fn).executorType === 'poolmgr') return plain;
    return this.#build(environment, use, plain);
  }

  forContainer(fn: Stored<FissionFunction>): ContainerTemplate {
    check(functions, fn);
    const labels = { ...functionLabels(fn.metadata), [LABELS.executorType]: 'container' };
    const graceSeconds = termsOf(fn).drainSeconds;
    const pod = safely(() => containerPod({ policy: this.#policy, fn, labels, graceSeconds }));
    return { key: fingerprint(pod), salt: this.#salt, pod, memoryLimitBytes: enforcedMemory(pod) };
  }

  #checked(environment: Stored<Environment>): Template {
    check(environments, environment);
    const template = this.#build(environment);
    this.#plain.set(environment, template);
    return template;
  }

  #build(environment: Stored<Environment>, use?: TemplateUse, plain?: Template): Template {
    const image = runtimeContainers(environment).findLast((container) => container.image)?.image;
    const isOwn = isOwnRuntime(image ?? environment.spec.runtime.image);
    const { version, keeparchive, allowedFunctionsPerContainer, terminationGracePeriod } = environment.spec;
    const fn = use?.fn;
    const dedicatedTo = fn && functionSettings(fn).executorType === 'newdeploy' ? fn : undefined;
    const isShared = allowedFunctionsPerContainer === 'infinite' && !isOwn;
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
          ...(dedicatedTo && functionLabels(dedicatedTo.metadata)),
          ...(mode === 'shared' && { [SHARED_LABEL]: 'true' }),
          [LABELS.executorType]: dedicatedTo ? 'newdeploy' : 'poolmgr',
        },
        graceSeconds: (drainSeconds ?? DEFAULT_GRACE_SECONDS) + GRACE_MARGIN_SECONDS,
        resources: fn?.spec.resources,
        env: baked?.fn.spec.env,
        envFrom: baked?.fn.spec.envFrom,
      }),
    );
    const reads = readsVariables(environment);
    const startsWith = baked?.variables ?? (reads ? use?.environmentVariables : undefined);
    return {
      environment,
      memoryLimitBytes: enforcedMemory(pod),
      key: fingerprint([this.#salt, pod, version, Boolean(keeparchive), startsWith]),
      isIncomplete: reads && !use,
      isCommon: !plain || isDeepStrictEqual(pod.spec, plain.pod?.spec),
      salt: this.#salt,
      pod: { ...pod, mode, isOwnRuntime: isOwn },
    };
  }
}
