import type { ObjectMeta } from '@isomer/api';
import { type Deployment, deployments, type Pod } from '@isomer/controller/cluster-kinds';
import { poll } from '@isomer/platform-client/poll';
import { PlatformError } from '@isomer/service/errors';
import { counted, someOf } from '../output/wording.ts';
import { LAST_APPLIED } from '../resources/names.ts';
import { nameList } from '../resources/store.ts';
import type { Target } from '../target/target.ts';
import { servingBy } from '../tenants/serving.ts';
import { MasterSecret, type Rotation, rotationIn } from './master-secret.ts';
import {
  hasRolledOut,
  holdersOf,
  masterSecretName,
  ownerOf,
  podsWithOldKeys,
  restart,
  tenantsBehind,
  whyNotRolledOut,
} from './workloads.ts';

const PINNED_ANNOTATION = 'isomer.dev/pinned-by-values';
/** A look may list the function pods of the whole cluster. */
const LONGEST_PAUSE_MS = 2000;
const FORCE_ADVICE = ' With --force it goes on after --drain-timeout in spite of them.';

const STEPS: Record<Rotation['step'], string> = {
  accept: 'Step 1 of 3: the services accept the new master too.',
  swap: 'Step 2 of 3: they sign with the new master, and still accept the old.',
  drop: 'Step 3 of 3: they refuse the old master.',
};

export interface RotateOptions {
  /** For each restart of the services. */
  limitMs: number;
  /** For tenants' keys to be rewritten, and for the function pods with the old keys to end. */
  drainMs: number;
  /** Drops the old master even while tenants or function pods need it. */
  force: boolean;
}

const refusal = (message: string, hint: string) => new PlatformError('CANNOT_ROTATE', message, { hint });

function stopped(reason: string, more = ''): PlatformError {
  const hint = `The services can stay as they are. Run \`isomer rotate-keys\` again to go on.${more}`;
  return new PlatformError('TIMED_OUT', `The rotation has stopped part of the way. ${reason}`, { hint });
}

async function findExecutor({ client, platformNamespace: namespace }: Target): Promise<Deployment> {
  const executor = await client.get(deployments, { namespace, name: 'executor' });
  if (executor) return executor;
  throw new PlatformError('NOT_INSTALLED', `There is no Deployment ${namespace}/executor.`, {
    hint: 'If Isomer is installed in another namespace, set FISSION_NAMESPACE.',
  });
}

/** Whatever else writes the Secret would put the old master back. */
async function checkFreeToBegin({ terminal }: Target, secret: MasterSecret, metadata: ObjectMeta): Promise<void> {
  const subject = `Secret "${secret.name}"`;
  const { annotations, ownerReferences } = metadata;
  if (annotations?.[PINNED_ANNOTATION] === 'true') {
    throw refusal(
      `Helm values set the master in ${subject}, so the next upgrade would undo a rotation.`,
      'Upgrade without internalAuth.secret and internalAuth.oldSecret, which keeps the present master. Then run this again.',
    );
  }
  const owner = ownerReferences?.find(({ controller }) => controller);
  if (owner) {
    const hint = 'Rotate the master where that takes it from.';
    throw refusal(`${subject} is written by ${owner.kind} "${owner.name}", which would undo a rotation.`, hint);
  }
  if (await secret.hasOldSecret()) {
    throw refusal(
      `${subject} already has an oldSecret, which pods may still depend on.`,
      'Finish the rotation that was begun by hand: remove that key, and restart the services.',
    );
  }
  if (annotations?.[LAST_APPLIED]) {
    terminal.warn(
      `${subject} was made by \`kubectl apply\`. Applying that file again would bring the old master back.`,
    );
  }
}

async function checkRestartable(target: Target, secret: MasterSecret): Promise<void> {
  const holders = await holdersOf(target, secret.name);
  const paused = holders.filter(({ spec }) => spec?.paused);
  if (paused.length > 0) {
    throw refusal(`These Deployments are paused: ${nameList(paused)}.`, 'Resume them with `kubectl rollout resume`.');
  }
  const abrupt = holders.filter(({ spec }) => spec?.strategy?.type === 'Recreate');
  if (abrupt.length > 0) {
    target.terminal.warn(`With the strategy Recreate, these are down for a moment in each step: ${nameList(abrupt)}.`);
  }
}

async function rollOut(target: Target, secret: MasterSecret, at: Rotation, limitMs: number): Promise<void> {
  const holders = await holdersOf(target, secret.name);
  target.terminal.progress(`${STEPS[at.step]} Restarting ${nameList(holders)}.`);
  for (const holder of holders) await restart(target, holder, at);
  let pending: Deployment[] = [];
  const look = async () => {
    pending = [];
    for (const each of await holdersOf(target, secret.name))
      if (!(await hasRolledOut(target, each, at))) pending.push(each);
    return pending.length === 0 || undefined;
  };
  if (await poll(look, limitMs, undefined, LONGEST_PAUSE_MS)) return;
  throw stopped((await Promise.all(pending.map((each) => whyNotRolledOut(target, each)))).join(' '));
}

/** The controller is ready before it has rewritten them, and no pod starts in a namespace that lacks the signing master's keys. */
async function awaitTenantKeys(target: Target, at: Rotation, { drainMs, force }: RotateOptions): Promise<void> {
  if (servingBy(await findExecutor(target)).FISSION_TENANCY_MODE === 'static') return;
  let left: string[] = [];
  const look = async () => {
    const isFirst = left.length === 0;
    left = await tenantsBehind(target, at);
    if (isFirst && left.length > 0)
      target.terminal.progress(`Waiting for the keys of ${counted(left.length, 'tenant')}.`);
    return left.length === 0 || undefined;
  };
  if (await poll(look, drainMs, undefined, LONGEST_PAUSE_MS)) return;
  const reason = `The tenant controller has not rewritten the keys of: ${someOf(left)}.`;
  if (force) return target.terminal.warn(`${reason} Until it has, their functions may fail to start.`);
  throw stopped(`${reason} See why with \`isomer tenant status ${left[0]}\`.`, FORCE_ADVICE);
}

async function awaitFunctionPods(target: Target, at: Rotation, { drainMs, force }: RotateOptions): Promise<void> {
  const serving = servingBy(await findExecutor(target));
  let left: Pod[] = [];
  const look = async () => {
    const isFirst = left.length === 0;
    left = await podsWithOldKeys(target, serving, at);
    if (isFirst && left.length > 0)
      target.terminal.progress(`Waiting for ${counted(left.length, 'pod')} with old keys to end.`);
    return left.length === 0 || undefined;
  };
  if (await poll(look, drainMs, undefined, LONGEST_PAUSE_MS)) return;
  const reason = `These still have the old keys: ${someOf([...new Set(left.map(ownerOf))])}.`;
  if (force) return target.terminal.warn(`${reason} Their state and their calls to other functions will be refused.`);
  const advice =
    'A function keeps its pod while a call runs, or while its newest code cannot load: see `isomer fn describe`.';
  throw stopped(`${reason} ${advice}`, FORCE_ADVICE);
}

/**
 * At every moment, each running service accepts the master that each other one signs with. Every step can be repeated,
 * so a later run starts at the one that the Secret records.
 */
export async function rotate(target: Target, options: RotateOptions): Promise<void> {
  const name = masterSecretName(await findExecutor(target));
  if (!name) {
    throw refusal('The executor takes no master from a Secret.', 'Set the Helm value internalAuth.enabled to true.');
  }
  const secret = new MasterSecret(target.client, target.platformNamespace, name);
  const metadata = await secret.metadata();
  let at = rotationIn(metadata);
  if (at) target.terminal.progress('Going on with a rotation that was interrupted.');
  else await checkFreeToBegin(target, secret, metadata);
  await checkRestartable(target, secret);
  at ??= await secret.begin(metadata);
  if (at.step === 'accept') {
    await rollOut(target, secret, at, options.limitMs);
    await awaitTenantKeys(target, at, options);
    at = await secret.swap(at);
  }
  if (at.step === 'swap') {
    await rollOut(target, secret, at, options.limitMs);
    await awaitTenantKeys(target, at, options);
    await awaitFunctionPods(target, at, options);
    at = await secret.drop(at);
  }
  await rollOut(target, secret, at, options.limitMs);
  await secret.finish(at);
}
