import { join } from 'node:path';
import { createClient, type KubeClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { collect, keepSecret, type ServiceContext } from '@isomer/service';
import { readIfPresent, writePrivately } from './data-directory.ts';
import { onPreviousPort } from './previous-port.ts';
import { kubeconfigPath } from './record.ts';

/** Starts the embedded API server, and gives its administrator's client. */
export async function startApi(
  dataDirectory: string,
  { log, registry }: ServiceContext,
  started: AsyncDisposableStack,
): Promise<KubeClient> {
  const directory = join(dataDirectory, 'api');
  const kubeconfig = kubeconfigPath(dataDirectory);
  const url = /server: "?(https:\/\/[\d.]+:\d+)/.exec((await readIfPresent(kubeconfig)) ?? '')?.[1];
  const api = await onPreviousPort(url, (port) => startEmbeddedApi({ directory, port, log }));
  started.defer(() => api.close());
  keepSecret(log, api.token);
  await writePrivately(kubeconfig, api.kubeconfig);
  const watches = {
    name: 'isomer_api_watches',
    help: 'Watches open on the embedded API server.',
    type: 'gauge',
  } as const;
  collect(registry, watches, () => [{ labels: {}, value: api.openWatches() }]);
  const client = createClient({ server: api.url, ca: api.ca, token: api.token, sharesWatches: true });
  return started.adopt(client, (open) => open.close());
}
