// The Function, Package and Environment that run OpenWhisk code.
import {
  ANNOTATIONS,
  type Archive,
  type Environment,
  type EnvVar,
  type FissionFunction,
  type ObjectMeta,
  type Package,
} from '@isomer/api';
import { ACTION_VARIABLES, type ActionDescription } from '@isomer/protocol/openwhisk';
import { type ActionLimits, annotationOf, type CodeAction, type Entity } from './entity.ts';
import type { Language } from './kinds.ts';

/** In each namespace that a credential opens, so that no manifest has to hold the service's address. */
export const API_HOST_CONFIG = { name: 'openwhisk-api', key: 'host' } as const;
export const WEB_AUTH = 'require-whisk-auth';

const SCRIPT_NAMES = { node: 'action.js', python: 'action.py' };

/** As OpenWhisk reads a switch among the annotations. */
export const isTruthy = (value: unknown) => Boolean(value);

export function webSecretOf(entity: Pick<Entity, 'annotations'>): string | undefined {
  const value = annotationOf(entity, WEB_AUTH);
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** Actions from before the annotation existed have the key. */
export function wantsApiKey(entity: Pick<Entity, 'annotations'>): boolean {
  const value = annotationOf(entity, 'provide-api-key');
  return value === undefined || isTruthy(value);
}

/** Undefined unless it is a web action. */
export function webOptionsOf(action: Pick<Entity, 'annotations'>): ActionDescription['web'] {
  const has = (key: string) => isTruthy(annotationOf(action, key));
  const basicAuth = has(WEB_AUTH) ? 'user' : undefined;
  const auth = webSecretOf(action) === undefined ? basicAuth : 'secret';
  return has('web-export') ? { raw: has('raw-http'), customOptions: has('web-custom-options'), auth } : undefined;
}

export function adapterDescription(action: CodeAction, namespaceName: string): ActionDescription {
  return {
    name: `/${namespaceName}/${action.name}`,
    version: action.version,
    main: action.exec.main,
    timeoutMs: action.limits.timeout,
    final: isTruthy(annotationOf(action, 'final')),
    web: webOptionsOf(action),
  };
}

export const fromSecret = (name: string, secret: string, key: string, optional = false): EnvVar => ({
  name,
  valueFrom: { secretKeyRef: { name: secret, key, ...(optional && { optional }) } },
});

export function environmentFor(namespace: string, language: Language, image: string): Environment {
  const spec = { version: 3, runtime: { image }, poolsize: 3 };
  return { apiVersion: 'fission.io/v1', kind: 'Environment', metadata: { name: language, namespace }, spec };
}

interface Placed {
  metadata: ObjectMeta & { namespace: string };
  language: Language;
}

export function codePackage(
  { metadata, language }: Placed,
  archive: Archive,
  { binary = false, needsBuild = false }: { binary?: boolean | undefined; needsBuild?: boolean | undefined } = {},
): Package {
  const annotations = { ...metadata.annotations, ...(!binary && { [ANNOTATIONS.filename]: SCRIPT_NAMES[language] }) };
  const environment = { name: language, namespace: metadata.namespace };
  const spec = { environment, ...(needsBuild ? { source: archive } : { deployment: archive }) };
  return { apiVersion: 'fission.io/v1', kind: 'Package', metadata: { ...metadata, annotations }, spec };
}

export function adaptedFunction(
  { metadata, language }: Placed,
  run: { packageName: string; description: ActionDescription; limits: ActionLimits; variables: EnvVar[] },
): FissionFunction {
  const { namespace } = metadata;
  const { timeout, memory, concurrency, instances } = run.limits;
  return {
    apiVersion: 'fission.io/v1',
    kind: 'Function',
    // In OpenWhisk only a web action can be called without a credential.
    metadata: { ...metadata, annotations: { ...metadata.annotations, [ANNOTATIONS.private]: 'true' } },
    spec: {
      environment: { name: language, namespace },
      package: { packageref: { name: run.packageName, namespace } },
      InvokeStrategy: { StrategyType: 'execution', ExecutionStrategy: { ExecutorType: 'poolmgr' } },
      functionTimeout: Math.ceil(timeout / 1000),
      requestsPerPod: concurrency,
      ...(instances && { concurrency: instances }),
      resources: { limits: { memory: `${memory}Mi` } },
      env: [
        // Escaped, since "$(NAME)" in a variable's value stands for another variable.
        { name: ACTION_VARIABLES.action, value: JSON.stringify(run.description).replaceAll('$', '\\u0024') },
        { name: ACTION_VARIABLES.apiHost, valueFrom: { configMapKeyRef: { ...API_HOST_CONFIG, optional: true } } },
        ...run.variables,
      ],
    },
  };
}
