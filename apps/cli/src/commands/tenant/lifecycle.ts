import { functions, type Tenant, tenantSettings, tenants } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { toggle } from '../../framework/flags.ts';
import { counted } from '../../output/wording.ts';
import { duration } from '../../resources/shared-flags.ts';
import { nameList } from '../../resources/store.ts';
import { unlessForbidden } from '../../target/refusals.ts';
import type { Target } from '../../target/target.ts';
import { budgetSuspension, warnOfIdleBilling } from '../../tenants/billing.ts';
import {
  claimantsOf,
  mustHaveTenant,
  namespaceOperand,
  noTenant,
  tenantOf,
  tenantTargetToChange,
} from '../../tenants/find.ts';
import { applyTenantFlags, tenantFlags } from '../../tenants/flags.ts';
import { servingOf } from '../../tenants/serving.ts';
import { awaitCondition, awaitRemoval, saveTenant } from '../../tenants/write.ts';

const READY_WAIT_MS = 60_000;
/** Its pods have to end first. */
const REMOVAL_WAIT_MS = 300_000;

const timeoutFlag = { timeout: duration('how long to wait for the controller (default: 60s)') };

/** The name of the tenant to write. One that is on its way out has to be gone first. */
async function nameToEnable(target: Target, limitMs: number): Promise<string> {
  const present = await tenantOf(target);
  if (present?.metadata.deletionTimestamp) {
    target.terminal.progress(`Waiting for the last tenant of "${target.namespace}" to be gone.`);
    await awaitRemoval(target, present, limitMs);
  }
  return present?.metadata.name ?? target.namespace;
}

function checkSameNamespace({ metadata, spec }: Tenant, namespace: string): void {
  if (spec.namespace === namespace) return;
  throw new PlatformError(
    'ALREADY_EXISTS',
    `A tenant named "${metadata.name}" has the namespace "${spec.namespace}".`,
    {
      hint: `Apply a FissionTenant of another name, with spec.namespace "${namespace}".`,
    },
  );
}

export const enable = command({
  name: 'enable',
  aliases: ['create', 'update'],
  summary: 'Onboard a namespace, or change its tenant',
  details: 'It waits until the tenant is ready. Running it again keeps the settings that you do not give.',
  examples: [
    'tenant enable acme',
    'tenant enable acme --calls-per-minute 600 --instances 10 --stored-bytes 1Gi --hosts api.acme.example',
    'tenant enable acme --calls-per-minute none',
    'tenant enable acme --plan pro --customer-reference C-1042 --budget 100 --budget-suspend',
    'tenant enable -n billing --trusted',
  ],
  operands: namespaceOperand,
  flags: { ...tenantFlags, ...timeoutFlag },
  async run(session, flags, operands) {
    const target = await tenantTargetToChange(session, operands);
    const { namespace, terminal } = target;
    const { timeout = READY_WAIT_MS } = flags;
    const name = await nameToEnable(target, timeout);
    const { change } = await saveTenant(target, name, (current) => {
      const tenant = current ?? { metadata: { name }, spec: { namespace } };
      checkSameNamespace(tenant, namespace);
      applyTenantFlags(tenant, flags);
      return tenant;
    });
    terminal.result(`tenant '${name}' ${change}`);
    const tenant = await awaitCondition(target, name, { type: 'Ready', status: 'True' }, timeout);
    const hosts = currentCondition(tenant, 'HostsGranted');
    if (hosts?.status === 'False') terminal.warn(hosts.message);
    if (flags.plan !== undefined || flags.budget) await warnOfIdleBilling(target, tenant);
    const { isTrusted, isSuspended } = tenantSettings(tenant);
    // The `cluster` mode makes such a tenant of each namespace.
    if (isTrusted && flags.trusted === undefined) {
      terminal.note("It is trusted. If it is a customer's, add --trusted=false to confine its routes and traffic.");
    }
    if (tenant.spec.suspended) terminal.note(`It is suspended. Undo that with \`isomer tenant resume ${namespace}\`.`);
    const overBudget = budgetSuspension(tenant);
    if (overBudget) terminal.note(`It is suspended: ${overBudget}.`);
    if (!isSuspended) terminal.progress(`It is ready. Deploy to it with \`isomer deploy FILE -n ${namespace}\`.`);
  },
});

async function setSuspended(target: Target, isSuspended: boolean, limitMs = READY_WAIT_MS): Promise<void> {
  const { name } = (await mustHaveTenant(target)).metadata;
  const { object } = await saveTenant(target, name, (tenant) => {
    if (!tenant) throw noTenant(target);
    if (isSuspended) tenant.spec.suspended = true;
    else delete tenant.spec.suspended;
    return tenant;
  });
  const overBudget = !isSuspended && budgetSuspension(object);
  if (overBudget) throw new PlatformError('OVER_BUDGET', `Tenant "${name}" stays suspended: ${overBudget}.`);
  await awaitCondition(target, name, { type: 'Suspended', status: isSuspended ? 'True' : 'False' }, limitMs);
  target.terminal.result(`tenant '${name}' ${isSuspended ? 'suspended' : 'resumed'}`);
}

export const suspend = command({
  name: 'suspend',
  summary: "Stop a tenant's functions, triggers and queues at once",
  details: 'Calls get 403. Nothing is deleted, and queued calls wait for `tenant resume`.',
  examples: ['tenant suspend acme'],
  operands: namespaceOperand,
  flags: timeoutFlag,
  run: async (session, { timeout }, operands) =>
    setSuspended(await tenantTargetToChange(session, operands), true, timeout),
});

export const resume = command({
  name: 'resume',
  summary: 'Let a suspended tenant run again',
  examples: ['tenant resume acme'],
  operands: namespaceOperand,
  flags: timeoutFlag,
  run: async (session, { timeout }, operands) =>
    setSuspended(await tenantTargetToChange(session, operands), false, timeout),
});

async function refuseWhileFunctionsRemain({ client, namespace }: Target): Promise<void> {
  const remaining = await client.list(functions, { namespace, metadataOnly: true });
  if (remaining.length === 0) return;
  const message = `Namespace "${namespace}" still has ${counted(remaining.length, 'function')}: ${nameList(remaining)}.`;
  throw new PlatformError('IN_USE', message, { hint: 'Delete them, or add --force to stop them and keep their code.' });
}

export const disable = command({
  name: 'disable',
  summary: "Delete a namespace's tenant, and keep its code and data",
  details: 'Its functions stop, and its keys and kubeconfigs stop working.',
  examples: ['tenant disable acme', 'tenant disable acme --force'],
  operands: namespaceOperand,
  flags: {
    force: toggle('even if it has functions'),
    timeout: duration('how long to wait until it is gone (default: 5m)'),
  },
  async run(session, { force, timeout = REMOVAL_WAIT_MS }, operands) {
    const target = await tenantTargetToChange(session, operands);
    const { client, namespace, terminal } = target;
    const claimants = await claimantsOf(target);
    if (claimants.length === 0) throw noTenant(target);
    if (!force && claimants.some(({ metadata }) => !metadata.deletionTimestamp))
      await refuseWhileFunctionsRemain(target);
    // The owner goes last, or a rival that was waiting would get the namespace.
    for (const tenant of claimants.toReversed()) {
      await client.delete(tenants, tenant.metadata, { preconditions: { uid: tenant.metadata.uid } });
      await awaitRemoval(target, tenant, timeout);
      terminal.result(`tenant '${tenant.metadata.name}' deleted`);
    }
    const serving = await servingOf(target).catch(unlessForbidden);
    if (serving?.FISSION_RESOURCE_NAMESPACES.includes(namespace)) {
      return terminal.warn(`"${namespace}" is still served, now with no quotas, because the chart's values list it.`);
    }
    terminal.progress(
      'Kept: the namespace with its resources, Secrets and API keys, and its archives, state, topics and queued calls.\n' +
        `\`isomer tenant enable ${namespace}\` serves them again, with the quotas and hosts that you give it then.\n` +
        `\`isomer tenant export ${namespace}\` copies them, and \`isomer tenant purge ${namespace}\` erases them.`,
    );
  },
});
