import {
  type Environment,
  environments,
  type FissionFunction,
  functions,
  type HttpTrigger,
  httpTriggers,
  isReservedVariable,
  secrets,
} from '@isomer/api';
import { hasBuilder } from '@isomer/protocol/builds';
import { PlatformError } from '@isomer/service/errors';
import { readEnvFile } from '../input/env-file.ts';
import { inNamespace } from '../output/wording.ts';
import type { LocalCode } from '../resources/archives.ts';
import { refuseTakeover, routesTo } from '../resources/routes.ts';
import { usageError } from '../resources/shared-flags.ts';
import { find, findLasting, notFound, validated } from '../resources/store.ts';
import type { Target } from '../target/target.ts';
import type { DeployValues } from './flags.ts';
import { type Deployment, desiredFunction, desiredRoute, desiredSecret, isPrivate, secretName } from './objects.ts';
import { type Runtime, runtimes } from './runtimes.ts';

export interface Plan extends Deployment {
  code: LocalCode;
  createsEnvironment: boolean;
  /** An Environment gets its builder when something is first built in it. */
  addsBuilder: boolean;
  /** From `--env-file`. */
  variables: Map<string, string> | undefined;
  /** The route to write. A private function has none. */
  routeName: string | undefined;
}

async function readVariables({ terminal }: Target, file: string): Promise<Map<string, string>> {
  const variables = await readEnvFile(file);
  for (const name of [...variables.keys()].filter(isReservedVariable)) {
    terminal.warn(`${name} in ${file} is left out: that name is reserved for the platform.`);
    variables.delete(name);
  }
  if (variables.size === 0) terminal.warn(`${file} sets no variables.`);
  return variables;
}

async function planRoute(target: Target, deployment: Deployment, fn: FissionFunction): Promise<string | undefined> {
  const { name, flags } = deployment;
  const asksForRoute = (flags.url ?? flags.prefix ?? flags.method ?? flags.keepprefix ?? flags.host) !== undefined;
  if (isPrivate(fn)) {
    if (!asksForRoute && !flags['invocation-mode']) return undefined;
    throw usageError(`Function "${name}" is private, so it gets no route.`, 'Pass --private=false to make it public.');
  }
  // A function that has routes of other names is not put at one more URL unasked.
  const routes = await routesTo(target, name);
  const inUse = routes.find(({ metadata }) => metadata.name === name) ?? (asksForRoute ? undefined : routes[0]);
  const current: HttpTrigger | undefined = inUse ?? (await find(target, httpTriggers, name));
  const route = validated(httpTriggers, desiredRoute(deployment, structuredClone(current)));
  if (current && asksForRoute) await refuseTakeover(target, current, route);
  return route.metadata.name;
}

/** Native dependencies must suit the runtime, so only the image that `deploy` would choose gets its builder unasked. */
async function refuseGuessedBuilder(target: Target, { metadata, spec }: Environment, runtime: Runtime): Promise<void> {
  const repositoryOf = (image: string) => image.replace(/(:[^:/@]+)?(@.*)?$/, '');
  const isOwn =
    target.kind === 'standalone'
      ? spec.runtime.image.toLowerCase().includes(`${runtime.environment}-env`)
      : repositoryOf(spec.runtime.image) === repositoryOf(await runtime.image(target));
  if (isOwn && spec.version > 1) return;
  const fix =
    spec.version > 1
      ? `Give it one with \`isomer env update --name ${metadata.name} --builder IMAGE${inNamespace(target)}\``
      : 'Version 1 can have none. Choose another with --env';
  throw new PlatformError(
    'NO_BUILDER',
    `The code has dependencies, and environment "${metadata.name}" has no builder.`,
    {
      hint: `${fix}, or install them into the folder and pass --build=false.`,
    },
  );
}

/** Finds all that is wrong with a deploy before anything is written. */
export async function planDeploy(
  target: Target,
  request: { name: string; runtime: Runtime; code: LocalCode; needsBuild: boolean; flags: DeployValues },
): Promise<Plan> {
  const { name, runtime, code, flags } = request;
  const current = await findLasting(target, functions, name);
  const previous = current?.spec.environment.name;
  const wasOtherLanguage = runtimes.some((other) => other !== runtime && other.environment === previous);
  const environment = flags.env || (!wasOtherLanguage && previous) || runtime.environment;
  const found = await find(target, environments, environment);
  const createsEnvironment = !found;
  if (createsEnvironment && environment !== runtime.environment)
    throw await notFound(target, environments, environment);
  const addsBuilder = request.needsBuild && !hasBuilder(found);
  if (addsBuilder && found) await refuseGuessedBuilder(target, found, runtime);

  const deployment = { ...request, namespace: target.namespace, environment };
  const fn = validated(functions, desiredFunction(deployment, current));
  const variables = flags['env-file'] === undefined ? undefined : await readVariables(target, flags['env-file']);
  if (variables)
    validated(secrets, desiredSecret(deployment, variables, await find(target, secrets, secretName(deployment))));
  return {
    ...deployment,
    code,
    createsEnvironment,
    addsBuilder,
    variables,
    routeName: await planRoute(target, deployment, fn),
  };
}
