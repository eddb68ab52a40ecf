import {
  environments,
  type FissionFunction,
  functions,
  httpTriggers,
  namespaces,
  type Package,
  packages,
  secrets,
} from '@isomer/api';
import { hasBuilder } from '@isomer/protocol/builds';
import { errorCode } from '@isomer/service/errors';
import { archiveOf } from '../resources/archives.ts';
import { awaitBuild, retryBuild } from '../resources/builds.ts';
import { orphansAmong, packageUsers } from '../resources/references.ts';
import { routesTo } from '../resources/routes.ts';
import { createNamespace, nameList, type Saved, save, update } from '../resources/store.ts';
import type { Target } from '../target/target.ts';
import {
  DEPLOYED_FOR,
  desiredEnvironment,
  desiredFunction,
  desiredPackage,
  desiredRoute,
  desiredSecret,
  packageName,
  secretName,
  withBuilder,
} from './objects.ts';
import type { Plan } from './plan.ts';

async function createEnvironment(target: Target, plan: Plan): Promise<void> {
  try {
    if (!(await target.client.get(namespaces, { name: target.namespace }))) await createNamespace(target);
  } catch (error) {
    // A tenant may not look at namespaces, but then someone else has made theirs.
    if (errorCode(error) !== 'FORBIDDEN') throw error;
  }
  const desired = desiredEnvironment(plan, await plan.runtime.image(target));
  const { change } = await save(target, environments, plan.environment, (current) => current ?? desired);
  if (change === 'created') target.terminal.progress(`Created environment "${plan.environment}".`);
}

async function addBuilder(target: Target, plan: Plan): Promise<void> {
  const image = await plan.runtime.builderImage(target);
  await update(target, environments, plan.environment, (now) => (hasBuilder(now) ? now : withBuilder(now, image)));
  if (!plan.createsEnvironment)
    target.terminal.progress(`Gave environment "${plan.environment}" the builder ${image}.`);
}

function savePackage(target: Target, plan: Plan) {
  return save(target, packages, packageName(plan), async (current) => {
    const held = plan.needsBuild ? current?.spec.source : current?.spec.deployment;
    return desiredPackage(plan, await archiveOf(plan.code, target, held), current);
  });
}

/** Deploying the same source again asks again for a build that failed: the registry may have been down. */
async function build(target: Target, { object, change }: Saved<Package>, signal?: AbortSignal): Promise<void> {
  if (object.status?.buildstatus === 'failed') await retryBuild(target, object);
  try {
    await awaitBuild(target, object.metadata.name, { signal });
  } catch (error) {
    // A later save has overtaken it, and that one's build should not wait behind it.
    if (signal?.aborted && change === 'created') await target.client.delete(packages, object.metadata);
    throw error;
  }
}

/** Each attempt has a Package of its own. Failed ones would fill a quota, and all be built again when the builder changes. */
function removeFailedPackages(target: Target, plan: Plan): Promise<void> {
  const isSpent = ({ metadata, status }: Package) =>
    status?.buildstatus === 'failed' && metadata.name !== packageName(plan);
  return removeUnusedPackages(target, plan.name, isSpent);
}

async function withdrawRoute(target: Target, name: string): Promise<boolean> {
  const routes = await routesTo(target, name);
  const others = routes.filter(({ metadata }) => metadata.name !== name);
  if (others.length > 0) target.terminal.warn(`These routes still make it public: ${nameList(others)}.`);
  return others.length < routes.length && target.client.delete(httpTriggers, { namespace: target.namespace, name });
}

/** Each write refers only to what is already there, so a deploy that is cut short leaves the function working. */
export async function writeObjects(
  target: Target,
  plan: Plan,
  signal?: AbortSignal,
): Promise<{ fn: FissionFunction; changed: boolean }> {
  const { name, variables, routeName } = plan;
  if (plan.createsEnvironment) await createEnvironment(target, plan);
  if (plan.addsBuilder) await addBuilder(target, plan);
  const pkg = await savePackage(target, plan);
  if (plan.needsBuild) {
    await removeFailedPackages(target, plan);
    await build(target, pkg, signal);
  }
  const writes: Saved<unknown>[] = [pkg];
  if (variables)
    writes.push(await save(target, secrets, secretName(plan), (now) => desiredSecret(plan, variables, now)));
  const fn = await save(target, functions, name, (now) => desiredFunction(plan, now));
  // A deploy running beside this one may have taken the Package for an old one, while no function used it.
  if (fn.change !== 'unchanged') await savePackage(target, plan);
  if (routeName) writes.push(await save(target, httpTriggers, routeName, (now) => desiredRoute(plan, now)));
  const withdrawn = !routeName && (await withdrawRoute(target, name));
  return { fn: fn.object, changed: withdrawn || [...writes, fn].some(({ change }) => change !== 'unchanged') };
}

/** Of the Packages that were deployed for the function, those that nothing uses and `isSpent` chooses. */
async function removeUnusedPackages(target: Target, name: string, isSpent: (pkg: Package) => boolean): Promise<void> {
  const { client, namespace } = target;
  const made = await client.list(packages, { namespace, labelSelector: `${DEPLOYED_FOR}=${name}`, metadataOnly: true });
  if (made.length < 2) return;
  for (const { metadata } of orphansAmong(made, await packageUsers(client, { namespace }))) {
    const pkg = await client.get(packages, metadata);
    if (pkg && isSpent(pkg)) await client.delete(packages, metadata);
  }
}

export function removeOlderPackages(target: Target, name: string): Promise<void> {
  // A deploy running beside this one may be waiting for its build.
  const isBuilding = ({ spec, status }: Package) =>
    spec.source && ['pending', 'running'].includes(status?.buildstatus || 'pending');
  return removeUnusedPackages(target, name, (pkg) => !isBuilding(pkg));
}
