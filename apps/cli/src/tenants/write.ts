import { type Stored, type Tenant, tenants } from '@isomer/api';
import type { Condition } from '@isomer/k8s-conditions';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { PlatformError } from '@isomer/service/errors';
import { howToTakeOverCrds } from '../check/finding.ts';
import { notReady } from '../resources/settle.ts';
import { find, type Saved, save, validated } from '../resources/store.ts';
import type { Target } from '../target/target.ts';
import { noTenant } from './find.ts';

/** Waiting does not end these. */
const FINAL_REFUSALS = ['NamespaceClaimed', 'SystemNamespace', 'PurgeInProgress'];

function fieldsOf({ quotas, ...rest }: Tenant['spec']): string[] {
  return [...Object.keys(rest), ...Object.keys(quotas ?? {}).map((name) => `quotas.${name}`)];
}

/** Fission's CRD drops our fields without a word, and the tenant would run with no limits. A dry run shows it first. */
async function refusePruning(target: Target, tenant: Tenant, exists: boolean): Promise<void> {
  const path = `/apis/${tenants.apiVersion}/${tenants.plural}${exists ? `/${tenant.metadata.name}` : ''}?dryRun=All`;
  const stored = await target.client.request<Tenant>({
    method: exists ? 'PUT' : 'POST',
    kind: tenants,
    path,
    body: tenant,
  });
  const kept = fieldsOf(stored.spec);
  const dropped = fieldsOf(tenant.spec).filter((field) => !kept.includes(field));
  if (dropped.length === 0) return;
  const message = `The cluster's FissionTenant CRD is of another release, and would drop ${dropped.join(', ')}.`;
  throw new PlatformError('OLD_CRDS', `${message} Nothing has changed.`, { hint: howToTakeOverCrds(target) });
}

/** Refuses where no controller would act on the tenant. */
export async function saveTenant(
  target: Target,
  name: string,
  desired: (current: Stored<Tenant> | undefined) => Tenant,
): Promise<Saved<Tenant>> {
  await target.addressOf('tenantsUrl');
  return save(target, tenants, name, async (current) => {
    const tenant = validated(tenants, desired(current));
    if (target.kind === 'cluster') await refusePruning(target, tenant, current !== undefined);
    return tenant;
  });
}

function silentController(what: string, limitMs: number): PlatformError {
  return new PlatformError('TIMED_OUT', `${what} within ${limitMs / 1000} s.`, {
    hint: 'Check the tenant controller with `isomer check`.',
  });
}

/** Resolves once the condition has that status for the tenant's present spec. */
export async function awaitCondition(
  target: Target,
  name: string,
  wanted: { type: string; status: 'True' | 'False' },
  limitMs: number,
): Promise<Stored<Tenant>> {
  const subject = `Tenant "${name}"`;
  let trouble: Condition | undefined;
  const settled = await poll(async () => {
    const tenant = await find(target, tenants, name);
    if (!tenant) throw noTenant(target);
    if (currentCondition(tenant, wanted.type)?.status === wanted.status) return tenant;
    const ready = currentCondition(tenant, 'Ready');
    if (ready?.status !== 'False') return undefined;
    if (FINAL_REFUSALS.includes(ready.reason)) {
      throw notReady(
        subject,
        ready,
        `It stays so until you mend that, or run \`isomer tenant disable ${target.namespace}\`.`,
      );
    }
    if (ready.reason !== trouble?.reason) target.terminal.progress(`Waiting (${ready.reason}): ${ready.message}`);
    trouble = ready;
    return undefined;
  }, limitMs);
  if (settled) return settled;
  if (trouble) throw notReady(subject, trouble, 'It is saved, and the controller keeps trying.');
  throw silentController(`${subject} is saved, but nothing acted on it`, limitMs);
}

export async function awaitRemoval(target: Target, { metadata }: Stored<Tenant>, limitMs: number): Promise<void> {
  const isGone = async () => (await find(target, tenants, metadata.name))?.metadata.uid !== metadata.uid || undefined;
  if (await poll(isGone, limitMs)) return;
  throw silentController(`Tenant "${metadata.name}" is being deleted, but was not gone`, limitMs);
}
