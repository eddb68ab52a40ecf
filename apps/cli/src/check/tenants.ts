// An installation in the `static` mode has none of these parts, and gets no finding for them.

import { currentCondition } from '@isomer/platform-client/conditions';
import { ACCESS_STATEFUL_SET } from '@isomer/protocol/access';
import { TENANTS_SERVICE } from '@isomer/protocol/tenant-api';
import { errorCode } from '@isomer/service/errors';
import { noneIfUnserved } from '../target/refusals.ts';
import { budgetSuspension } from '../tenants/billing.ts';
import { allTenants } from '../tenants/find.ts';
import { servingOf, whyUnserved } from '../tenants/serving.ts';
import { type Check, failed, helmUpgrade, type Scope, unlessAny, warning } from './finding.ts';
import { deploymentState } from './services.ts';
import { optionalStatefulSet } from './state-store.ts';

async function hasController(scope: Scope): Promise<boolean> {
  try {
    return Boolean(await scope.addressOf('tenantsUrl'));
  } catch (error) {
    if (errorCode(error) === 'NO_TENANTS' || errorCode(error) === 'NOT_INSTALLED') return false;
    throw error;
  }
}

export const tenantController: Check = {
  name: TENANTS_SERVICE,
  async run(scope) {
    const mode = (await servingOf(scope))?.FISSION_TENANCY_MODE ?? 'static';
    return mode === 'static' ? [] : deploymentState(scope, TENANTS_SERVICE);
  },
};

export const accessRelay: Check = { ...optionalStatefulSet(ACCESS_STATEFUL_SET), name: 'access' };

/** Another customer's trouble is no failure of the namespace that is being checked, so it is a warning. */
export const tenantsReady: Check = {
  name: 'tenants',
  async run(scope) {
    // The check `crds` tells of a missing CRD.
    const [all, isControlled] = await Promise.all([allTenants(scope).catch(noneIfUnserved), hasController(scope)]);
    // On a cluster, the check `namespace` says this.
    const unserved = scope.kind === 'standalone' && isControlled ? await whyUnserved(scope) : undefined;
    if (unserved) return failed(unserved.message, unserved.fix);
    if (all.length === 0) return [];
    if (!isControlled) {
      const fix =
        scope.kind === 'cluster' ? `Run ${helmUpgrade(scope, '--set tenancy.mode=dynamic')}.` : 'Restart `isomer up`.';
      return warning(`Tenants: ${all.length}, but in the static mode nothing acts on them or their quotas.`, fix);
    }
    const problems = all.map((tenant) => {
      const { metadata, spec } = tenant;
      const say = (state: string, outcome = warning) =>
        outcome(`Tenant "${metadata.name}" ${state}`, `See \`isomer tenant status ${spec.namespace}\`.`);
      const isChecked = spec.namespace === scope.namespace;
      const [ready, hosts, full] = ['Ready', 'HostsGranted', 'StorageFull'].map((type) =>
        currentCondition(tenant, type),
      );
      if (!ready) return say('has not been acted on yet.');
      if (ready.status !== 'True')
        return say(`is not ready (${ready.reason}): ${ready.message}`, isChecked ? failed : warning);
      if (hosts?.status === 'False') return say(`lacks a host: ${hosts.message}`);
      if (full?.status === 'True') return say(`is full: ${full.message}`);
      const overBudget = budgetSuspension(tenant);
      if (overBudget) return say(`is suspended: ${overBudget}.`);
      return isChecked && spec.suspended ? say('is suspended.') : undefined;
    });
    return unlessAny(problems, `Tenants: ${all.length}, all ready.`);
  },
};
