import { configMaps } from '@isomer/api';
import { connect } from '@isomer/controller';
import { ENDPOINTS_CONFIG_MAP, NODE_RUNTIME_IMAGE_KEY, PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { PlatformError } from '@isomer/service/errors';
import type { Session } from '../session.ts';
import type { Address, Endpoint, Target } from './target.ts';
import { needingCliRole, serviceIn, tunnelTo } from './tunnel.ts';

const OVERRIDES: Record<Endpoint, string> = {
  routerUrl: 'FISSION_ROUTER_URL',
  routerInternalUrl: 'FISSION_ROUTER_INTERNAL_URL',
  executorUrl: 'FISSION_EXECUTOR_URL',
  storageUrl: 'FISSION_STORAGESVC_URL',
  stateUrl: 'FISSION_STATESVC_URL',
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

  async function published(key: string): Promise<string | undefined> {
    const directory = { namespace: platformNamespace, name: ENDPOINTS_CONFIG_MAP };
    const found = await client.get(configMaps, directory).catch(needingCliRole(platformNamespace));
    return found?.data?.[key] || undefined;
  }

  async function addressOf(endpoint: Endpoint): Promise<Address> {
    const chosen = host.variables[OVERRIDES[endpoint]];
    if (chosen) return { url: baseUrl(chosen) };
    const address = await published(endpoint);
    if (!address && endpoint === 'stateUrl' && (await published('routerUrl'))) {
      throw new PlatformError('NO_STORE', `Isomer has no state service on ${description}.`, {
        hint: 'An administrator can turn it on with the Helm value functionState.enabled.',
      });
    }
    if (!address) {
      const place = `ConfigMap ${platformNamespace}/${ENDPOINTS_CONFIG_MAP}`;
      throw new PlatformError('NOT_INSTALLED', `There is no ${endpoint} in ${place} on ${description}.`, {
        hint: `If Isomer is installed there, set FISSION_NAMESPACE or ${OVERRIDES[endpoint]}. To work locally, run \`isomer up\`.`,
      });
    }
    const url = baseUrl(address);
    const service = serviceIn(url, platformNamespace);
    return service ? { url, tunnel: (signal) => tunnelTo(client, service, signal) } : { url };
  }

  return {
    kind: 'cluster',
    description,
    client,
    namespace: chosenNamespace ?? client.defaultNamespace,
    terminal,
    platformNamespace,
    addressOf,
    nodeRuntimeImage: () => published(NODE_RUNTIME_IMAGE_KEY),
  };
}
