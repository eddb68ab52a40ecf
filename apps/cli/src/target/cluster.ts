import { configMaps } from '@isomer/api';
import { connect } from '@isomer/controller';
import { ENDPOINTS_CONFIG_MAP, PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { PlatformError } from '@isomer/service/errors';
import type { Session } from '../session.ts';
import type { Endpoint, Target } from './target.ts';

const OVERRIDES: Record<Endpoint, string> = {
  routerUrl: 'FISSION_ROUTER_URL',
  routerInternalUrl: 'FISSION_ROUTER_INTERNAL_URL',
  executorUrl: 'FISSION_EXECUTOR_URL',
  storageUrl: 'FISSION_STORAGESVC_URL',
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
  const directory = { namespace: host.variables.FISSION_NAMESPACE || PLATFORM_NAMESPACE, name: ENDPOINTS_CONFIG_MAP };

  async function urlOf(endpoint: Endpoint): Promise<string> {
    const address = host.variables[OVERRIDES[endpoint]] || (await client.get(configMaps, directory))?.data?.[endpoint];
    if (address) return baseUrl(address);
    const place = `ConfigMap ${directory.namespace}/${directory.name}`;
    throw new PlatformError('NOT_INSTALLED', `There is no ${endpoint} in ${place} on ${description}.`, {
      hint: `If Isomer is installed there, set FISSION_NAMESPACE or ${OVERRIDES[endpoint]}. To work locally, run \`isomer up\`.`,
    });
  }

  const namespace = chosenNamespace ?? client.defaultNamespace;
  return { kind: 'cluster', description, client, namespace, terminal, urlOf };
}
