import { hasTenantCondition, type Stored, TENANT_CONDITIONS, type Tenant, tenants } from '@isomer/api';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { checkName } from '../resources/names.ts';
import { usageError } from '../resources/shared-flags.ts';
import type { Session } from '../session.ts';
import type { Target } from '../target/target.ts';

export const namespaceOperand = { '[namespace]': "the tenant's namespace; the same as -n" };

/** A default must never choose which customer is suspended or erased, so neither a variable nor the context counts. */
function namedNamespace({ globals }: Session, [operand]: string[]): string {
  const namespace = operand ?? globals.namespace;
  if (!namespace) throw usageError('Which tenant?', 'Give its namespace as the first argument, or with -n.');
  if (globals.namespace && globals.namespace !== namespace) {
    throw usageError(`The argument says "${namespace}", and -n says "${globals.namespace}".`, 'Give only one of them.');
  }
  checkName(namespace);
  return namespace;
}

export async function tenantTarget(session: Session, operands: string[]): Promise<Target> {
  const namespace = namedNamespace(session, operands);
  return { ...(await session.target()), namespace };
}

export async function tenantTargetToChange(session: Session, operands: string[]): Promise<Target> {
  const namespace = namedNamespace(session, operands);
  return session.targetToChange(namespace);
}

export const isAdmitted = (tenant: Tenant) => hasTenantCondition(tenant, TENANT_CONDITIONS.admitted);

export function allTenants({ client }: Target): Promise<Stored<Tenant>[]> {
  return client.list(tenants).catch((cause: unknown) => {
    if (errorCode(cause) !== 'FORBIDDEN') throw cause;
    const hint = "Tenants are the administrator's to manage. `isomer check` shows how your own namespace stands.";
    throw new PlatformError('FORBIDDEN', 'You may not list FissionTenants.', { hint, cause });
  });
}

/** The tenants that name the namespace, whatever their own names. The one that has it comes first. */
export async function claimantsOf(target: Target): Promise<Stored<Tenant>[]> {
  const named = (await allTenants(target)).filter(({ spec }) => spec.namespace === target.namespace);
  return named.sort((a, b) => Number(isAdmitted(b)) - Number(isAdmitted(a)));
}

export async function tenantOf(target: Target): Promise<Stored<Tenant> | undefined> {
  return (await claimantsOf(target))[0];
}

export function noTenant({ namespace }: Target): PlatformError {
  return new PlatformError('NOT_FOUND', `Namespace "${namespace}" has no tenant.`, {
    hint: `See the tenants with \`isomer tenant list\`, or make one with \`isomer tenant enable ${namespace}\`.`,
  });
}

export async function mustHaveTenant(target: Target): Promise<Stored<Tenant>> {
  const tenant = await tenantOf(target);
  if (!tenant) throw noTenant(target);
  return tenant;
}
