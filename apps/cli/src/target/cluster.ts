import { configMaps } from '@isomer/api';
import { connect } from '@isomer/controller';
import { turnedOffOnCluster } from '@isomer/platform-client/turned-off';
import { ACCESS_PORTS, accessPodsIn } from '@isomer/protocol/access';
import { ENDPOINTS_CONFIG_MAP, PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { PlatformError } from '@isomer/service/errors';
import type { Session } from '../session.ts';
import type { Address, Endpoint, Target } from './target.ts';
import { needingCliRole, serviceIn, Tunnels } from './tunnel.ts';

const OVERRIDES: Record<Endpoint, string> = {
  routerUrl: 'FISSION_ROUTER_URL',
  routerInternalUrl: 'FISSION_ROUTER_INTERNAL_URL',
  executorUrl: 'FISSION_EXECUTOR_URL',
  storageUrl: 'FISSION_STORAGESVC_URL',
  stateUrl: 'FISSION_STATESVC_URL',
  tenantsUrl: 'FISSION_TENANTS_URL',
  billingUrl: 'FISSION_BILLING_URL',
  builderUrl: 'FISSION_BUILDER_URL',
  workflowUrl: 'FISSION_WORKFLOW_URL',
};

/** Fission's users often leave the scheme out. */
function baseUrl(address: string): string {
  return (/^https?:\/\//i.test(address) ? address : `http://${address}`).replace(/\/+$/, '');
}

export async function clusterTarget({ globals, host, terminal, chosenNamespace }: Session): Promise<Target> {
  const client = await connect({
    kubeconfig: globals.kubeconfig,
    context: globals['kube-context'],
    variables: host.variables,
  });
  const description = `the cluster ${client.contextName ? `"${client.contextName}" ` : ''}at ${client.server}`;
  const platformNamespace = host.variables.FISSION_NAMESPACE || PLATFORM_NAMESPACE;

  const tunnels = new Tunnels(client);

  async function readPublished(): Promise<Record<string, string>> {
    const directory = { namespace: platformNamespace, name: ENDPOINTS_CONFIG_MAP };
    return (await client.get(configMaps, directory).catch(needingCliRole(platformNamespace)))?.data ?? {};
  }

  async function addressOf(endpoint: Endpoint): Promise<Address> {
    const chosen = host.variables[OVERRIDES[endpoint]];
    if (chosen) return { url: baseUrl(chosen) };
    const published = await readPublished();
    const address = published[endpoint];
    if (!address) {
      const turnedOff = published.routerUrl && turnedOffOnCluster(endpoint, description);
      if (turnedOff) throw turnedOff;
      const place = `ConfigMap ${platformNamespace}/${ENDPOINTS_CONFIG_MAP}`;
      throw new PlatformError('NOT_INSTALLED', `There is no ${endpoint} in ${place} on ${description}.`, {
        hint: `If Isomer is installed there, set FISSION_NAMESPACE or ${OVERRIDES[endpoint]}. To work locally, run \`isomer up\`.`,
      });
    }
    const url = baseUrl(address);
    const service = serviceIn(url, platformNamespace);
    const relay = { pods: accessPodsIn(published), port: ACCESS_PORTS[endpoint] };
    return service ? { url, tunnel: (signal) => tunnels.open(service, relay, signal) } : { url };
  }

  return {
    kind: 'cluster',
    description,
    client,
    namespace: chosenNamespace ?? client.defaultNamespace,
    terminal,
    platformNamespace,
    addressOf,
    publishedImage: async (key) => (await readPublished())[key] || undefined,
  };
}
