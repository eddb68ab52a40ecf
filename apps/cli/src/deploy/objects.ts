// What the objects of a deployment should be, given what they are now. Nothing here reads or writes.
import { createHash } from 'node:crypto';
import {
  ANNOTATIONS,
  type Archive,
  type Environment,
  type FissionFunction,
  type HttpMethod,
  type HttpTrigger,
  type KubeObject,
  type Package,
  type Secret,
} from '@isomer/api';
import { targetsOf } from '@isomer/platform-client/routes';
import { type LocalCode, setFilename } from '../resources/archives.ts';
import { applyInvocationMode } from '../resources/async-flags.ts';
import { newPackage } from '../resources/code-flags.ts';
import { applySettings, newFunction, setPackage } from '../resources/function-flags.ts';
import { withSuffix } from '../resources/names.ts';
import { applyPath, newRoute } from '../resources/routes.ts';
import { encodeValues, newSecret } from '../resources/secrets.ts';
import { assignGiven, usageError } from '../resources/shared-flags.ts';
import type { DeployValues } from './flags.ts';
import type { Runtime } from './runtimes.ts';

export interface Deployment {
  name: string;
  namespace: string;
  runtime: Runtime;
  environment: string;
  code: Pick<LocalCode, 'sha256' | 'filename'>;
  /** The code is source, for the Environment's builder. */
  needsBuild?: boolean;
  flags: DeployValues;
}

/** Names the function that `deploy` made a Package or a Secret for. It replaces or removes no others. */
export const DEPLOYED_FOR = 'isomer.dev/deployed-for';

const COMMON_METHODS: HttpMethod[] = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];

function mark<T extends KubeObject>(object: T, name: string): T {
  object.metadata.labels = { ...object.metadata.labels, [DEPLOYED_FOR]: name };
  return object;
}

export function desiredEnvironment({ namespace, runtime }: Deployment, image: string): Environment {
  return {
    metadata: { name: runtime.environment, namespace },
    spec: { version: 3, runtime: { image }, poolsize: 3 },
  };
}

export function withBuilder(environment: Environment, image: string): Environment {
  const { spec } = environment;
  return {
    ...environment,
    spec: { ...spec, builder: { ...spec.builder, image, command: spec.builder?.command || 'build' } },
  };
}

/** New code gets a new Package, so the Function moves to it, and to any new settings, in a single write. */
export function packageName({ name, environment, code, needsBuild }: Deployment): string {
  const content = JSON.stringify([name, environment, code.filename, code.sha256, ...(needsBuild ? ['source'] : [])]);
  return withSuffix(name, createHash('sha256').update(content).digest('hex').slice(0, 12));
}

export function desiredPackage(deployment: Deployment, archive: Archive, current?: Package): Package {
  const fresh = newPackage(packageName(deployment), deployment.namespace, deployment.environment);
  const code = deployment.needsBuild ? { ...current?.spec, source: archive } : { deployment: archive };
  const pkg = { ...(current ?? fresh), spec: { ...code, ...fresh.spec } };
  setFilename(pkg, deployment.code.filename);
  return mark(pkg, deployment.name);
}

export function secretName({ name }: Deployment): string {
  return `${name}-env`;
}

export function desiredSecret(deployment: Deployment, variables: Map<string, string>, current?: Secret): Secret {
  const name = secretName(deployment);
  if (current && current.metadata.labels?.[DEPLOYED_FOR] !== deployment.name) {
    const hint = `Remove it with \`isomer secret rm ${name}\`, or use it as it is with --env-from-secret ${name}.`;
    throw usageError(`--env-file would replace Secret "${name}", which deploy did not make.`, hint);
  }
  return mark(
    { ...(current ?? newSecret(name, deployment.namespace)), data: encodeValues(variables) },
    deployment.name,
  );
}

export function desiredFunction(deployment: Deployment, current?: FissionFunction): FissionFunction {
  const { name, namespace, flags } = deployment;
  const fn = current ?? newFunction(name, namespace);
  const { metadata, spec } = fn;
  if (!current) spec.requestsPerPod = deployment.runtime.requestsPerPod;
  metadata.annotations = { [ANNOTATIONS.prewarm]: 'true', ...metadata.annotations };
  if (flags.private) metadata.annotations[ANNOTATIONS.private] = 'true';
  if (flags.private === false) delete metadata.annotations[ANNOTATIONS.private];
  setPackage(fn, newPackage(packageName(deployment), namespace, deployment.environment));

  // --env-from-secret replaces the list of Secrets, but says nothing of the env file's.
  const own = secretName(deployment);
  const usesEnvFile = () => spec.envFrom?.some(({ secretRef }) => secretRef?.name === own);
  const needsEnvFile = flags['env-file'] !== undefined || usesEnvFile();
  applySettings(fn, flags);
  if (needsEnvFile && !usesEnvFile()) spec.envFrom = [...(spec.envFrom ?? []), { secretRef: { name: own } }];
  return fn;
}

export function isPrivate({ metadata }: FissionFunction): boolean {
  return metadata.annotations?.[ANNOTATIONS.private]?.toLowerCase() === 'true';
}

/** No other namespace can take it from a tenant. */
export const ownPrefix = (namespace: string, name: string) => `/${namespace}/${name}`;

export function desiredRoute({ name, namespace, flags }: Deployment, current?: HttpTrigger): HttpTrigger {
  if (current && !targetsOf(current).includes(name)) {
    const hint = `Choose another --name, or remove it with \`isomer route delete --name ${name}\`.`;
    const callees = targetsOf(current).join(' and ') || `workflow "${current.spec.functionref.name}"`;
    throw usageError(`Route "${name}" exists, and leads to ${callees}.`, hint);
  }
  const route = current ?? newRoute(name, namespace, name, COMMON_METHODS);
  if (!current) route.spec.prefix = namespace === 'default' ? `/${name}` : ownPrefix(namespace, name);
  applyPath(route, flags);
  assignGiven(route.spec, { keepPrefix: flags.keepprefix, host: flags.host?.toLowerCase() });
  if (flags.host === '') delete route.spec.host;
  applyInvocationMode(route, flags);
  return route;
}
