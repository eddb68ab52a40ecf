import {
  environments,
  type FissionFunction,
  functionSettings,
  functions,
  httpTriggers,
  namespaces,
  type Package,
  packages,
  secrets,
} from '@isomer/api';
import { pathOf } from '@isomer/platform-client/routes';
import { hasBuilder } from '@isomer/protocol/builds';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { archiveOf } from '../resources/archives.ts';
import { awaitBuild, retryBuild } from '../resources/builds.ts';
import { orphansAmong, packageUsers } from '../resources/references.ts';
import { routesTo } from '../resources/routes.ts';
import { BRIEF_WAIT_MS, FUNCTION_NOT_FOUND, functionVerdict, notReady, routeVerdict } from '../resources/settle.ts';
import { createNamespace, mustFind, nameList, type Saved, save, update } from '../resources/store.ts';
import { publicRouter } from '../target/public-router.ts';
import { unlessForbidden } from '../target/refusals.ts';
import type { Target } from '../target/target.ts';
import { whyUnserved } from '../tenants/serving.ts';
import {
  DEPLOYED_FOR,
  desiredEnvironment,
  desiredFunction,
  desiredPackage,
  desiredRoute,
  desiredSecret,
  ownPrefix,
  packageName,
  secretName,
  withBuilder,
} from './objects.ts';
import type { Plan } from './plan.ts';
import { showingSetUp } from './set-up.ts';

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

export function unanswered(subject: string, limitMs: number): PlatformError {
  return new PlatformError('TIMED_OUT', `${subject} is saved, but was not ready within ${limitMs / 1000} s.`, {
    hint: 'Check the platform with `isomer check`, and the function with `isomer fn logs`.',
  });
}

/** After so long it is worth asking whether anything is working on the function at all. */
const USUAL_WAIT_MS = 2000;

/** `since` is when the deploy began. */
export async function awaitFunction(
  target: Target,
  fn: FissionFunction,
  signal?: AbortSignal,
  since = Date.now(),
): Promise<void> {
  const subject = `Function "${fn.metadata.name}"`;
  const limitMs = functionSettings(fn).specializationSeconds * 1000 + BRIEF_WAIT_MS;
  let ready = await functionVerdict(target, fn, { limitMs: USUAL_WAIT_MS, signal });
  if (!ready) {
    const unserved = await whyUnserved(target).catch(unlessForbidden);
    if (unserved) {
      throw new PlatformError('NOT_SERVED', `${subject} is saved, but ${unserved.message}`, { hint: unserved.fix });
    }
    const verdict = functionVerdict(target, fn, { limitMs: limitMs - USUAL_WAIT_MS, signal });
    ready = await showingSetUp(target, fn.metadata.name, since, verdict);
  }
  if (!ready) throw unanswered(subject, limitMs);
  if (ready.status !== 'True') throw notReady(subject, ready);
}

function routeAdvice({ namespace }: Target, name: string, reason: string): string {
  const own = `--prefix ${ownPrefix(namespace, name)}`;
  if (reason === 'HostNotAllowed') return `Deploy again with another --host, or with --host= ${own}.`;
  if (reason !== 'PathTaken' && reason !== 'PathNotAllowed') return 'Deploy again with another --url or --prefix.';
  return `Deploy again with another path, such as ${own}, or with a --host of your own.`;
}

/** Gives the route's URL once the router serves it. */
export async function awaitRoute(target: Target, name: string): Promise<string> {
  const subject = `Route "${name}"`;
  const ready = await routeVerdict(target, name, BRIEF_WAIT_MS, FUNCTION_NOT_FOUND);
  if (!ready) throw unanswered(subject, BRIEF_WAIT_MS);
  if (ready.status !== 'True') throw notReady(subject, ready, routeAdvice(target, name, ready.reason));
  const route = await mustFind(target, httpTriggers, name);
  if (route.spec.host) target.terminal.progress(`It answers only requests with "Host: ${route.spec.host}".`);
  const { url, advice } = await publicRouter(target);
  if (advice) target.terminal.progress(advice);
  return url + pathOf(route).replace(/[^!-~]|[?#%]/gu, encodeURIComponent);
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
