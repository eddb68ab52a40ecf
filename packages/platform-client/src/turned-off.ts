// What to tell a user who asks for a part that their platform lacks.
import { PlatformError } from '@isomer/service/errors';
import type { Endpoint } from './platform.ts';

type Part = { code: string; lacks: string; hint: string };

const ON_A_CLUSTER: Partial<Record<Endpoint, Part>> = {
  tenantsUrl: {
    code: 'NO_TENANTS',
    lacks: 'tenants on PLACE: its tenancy mode is static',
    hint: 'An administrator can set the Helm value tenancy.mode to dynamic. In the static mode, additionalFissionNamespaces lists the namespaces to serve.',
  },
  stateUrl: {
    code: 'NO_STORE',
    lacks: 'state service on PLACE',
    hint: 'An administrator can turn it on with the Helm value functionState.enabled.',
  },
  workflowUrl: {
    code: 'NO_WORKFLOWS',
    lacks: 'workflow service on PLACE',
    hint: 'An administrator can turn it on with the Helm values workflows.enabled and statestore.enabled.',
  },
  billingUrl: {
    code: 'NO_BILLING',
    lacks: 'billing on PLACE, so it keeps no usage or history',
    hint: 'An administrator can turn it on with the Helm value billing.enabled.',
  },
};

const STANDALONE_SWITCHES: Partial<Record<Endpoint, string>> = {
  tenantsUrl: 'FISSION_TENANCY_MODE=static',
  workflowUrl: 'WORKFLOW_ENABLED=false',
  billingUrl: 'BILLING_ENABLED=false',
};

/** Undefined for a service that every installation has. `place` is such as "the cluster at …". */
export function turnedOffOnCluster(endpoint: Endpoint, place: string): PlatformError | undefined {
  const part = ON_A_CLUSTER[endpoint];
  return (
    part &&
    new PlatformError(part.code, `Isomer has no ${part.lacks.replace('PLACE', () => place)}.`, { hint: part.hint })
  );
}

export function turnedOffInStandalone(endpoint: Endpoint, dataDirectory: string): PlatformError {
  const setting = STANDALONE_SWITCHES[endpoint];
  const hint = setting
    ? `Restart \`isomer up\`, without ${setting}.`
    : 'It was started by an older release. Restart `isomer up`.';
  const lacks = `The platform in ${dataDirectory} has no`;
  if (endpoint === 'billingUrl')
    return new PlatformError('NO_BILLING', `${lacks} billing, so it keeps no usage or history.`, { hint });
  if (endpoint === 'workflowUrl') return new PlatformError('NO_WORKFLOWS', `${lacks} workflow service.`, { hint });
  return new PlatformError('NOT_INSTALLED', `${lacks} ${endpoint === 'tenantsUrl' ? 'tenants' : endpoint}.`, { hint });
}
