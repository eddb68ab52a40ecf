import { createServer } from 'node:http';
import { createAuthorizer, electLeader, type KubeClient, leadAlone } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { listen, PlatformError, type RunningService, requestListenerFor, type ServiceContext } from '@isomer/service';
import { createTenantApi } from './api.ts';
import { type ControllerDependencies, runController } from './control/controller.ts';
import { usagePurger } from './data/billing.ts';
import type { Stores } from './data/stored.ts';
import type { ClusterSettings, TenantControllerSettings } from './settings.ts';
import type { Site } from './site.ts';

export { clusterSettings, type TenantControllerSettings, tenantControllerSettings } from './settings.ts';

export interface TenantControllerDependencies extends ServiceContext, Stores {
  client: KubeClient;
  settings: TenantControllerSettings;
  masters: Masters | undefined;
  /** Without it there is no election, and a tenant gets only its namespace and its keys. */
  cluster?: ClusterSettings | undefined;
}

/** A caller that stops reading an export gives up its place after this long. */
const SILENCE_MS = 300_000;
const DRAIN_MS = 5000;

function siteOf({ settings, masters, cluster }: TenantControllerDependencies): Site {
  const { FISSION_TENANCY_MODE: mode = 'static', FISSION_RESOURCE_NAMESPACES: listed } = settings;
  if (mode !== 'static') return { home: settings.POD_NAMESPACE ?? PLATFORM_NAMESPACE, mode, listed, masters, cluster };
  throw new PlatformError('INVALID_SETTINGS', 'The tenancy mode is "static", which has no tenants.', {
    hint: 'Set FISSION_TENANCY_MODE to dynamic or cluster for every service, or do not run this one.',
  });
}

function control(deps: ControllerDependencies): RunningService {
  const { client, site, log, clock } = deps;
  const lead = (term: AbortSignal) => runController(deps, term);
  if (!site.cluster) return leadAlone(log, 'the tenant controller failed', lead);
  return electLeader(client, { namespace: site.home, name: 'isomer-tenant-controller', log, clock }, lead);
}

/** Every replica serves the API and is ready at once, leader or not. */
export async function start(given: TenantControllerDependencies): Promise<RunningService & { url: string }> {
  const { BILLING_URL: billingUrl } = given.settings;
  const purgeUsage = billingUrl ? usagePurger(billingUrl, given.masters) : undefined;
  const deps = { ...given, site: siteOf(given), purgeUsage };
  const { client, settings, clock } = deps;
  const api = createTenantApi({ ...deps, authorize: createAuthorizer(client, { clock }) });
  const server = createServer(requestListenerFor(api)).setTimeout(SILENCE_MS);
  const listener = await listen(server, { host: settings.TENANTS_HOST, port: settings.TENANTS_PORT });
  const controller = control(deps);
  return {
    url: listener.url,
    async stop() {
      await Promise.all([listener.close(DRAIN_MS), controller.stop()]);
    },
  };
}
