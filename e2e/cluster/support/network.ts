import { get, run } from './commands.ts';
import { PLATFORM_NAMESPACE, requireVariable } from './target.ts';

/** A Service's own address and first port, which outlast its pods as a port-forward would not. */
export async function serviceUrl(name: string, namespace = PLATFORM_NAMESPACE): Promise<string> {
  const { spec } = await get('service', name, '--namespace', namespace);
  return `http://${spec.clusterIP}:${spec.ports[0].port}`;
}

export const routerUrl = () => serviceUrl('router');

interface Pod {
  metadata: { name: string; deletionTimestamp?: string };
  status: { podIP: string; conditions?: { type: string; status: string }[] };
}

/** The pods that are ready and not stopping, as in `readyPods('svc=router')`. Their addresses can be dialled. */
export async function readyPods(
  selector: string,
  namespace = PLATFORM_NAMESPACE,
): Promise<{ name: string; ip: string }[]> {
  const pods: Pod[] = (await get('pods', '--selector', selector, '--namespace', namespace)).items;
  return pods
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .filter(({ status }) => status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True'))
    .map(({ metadata, status }) => ({ name: metadata.name, ip: status.podIP }));
}

async function switchApiServer(command: string): Promise<void> {
  await run(requireVariable('ISOMER_TEST_API_SWITCH', 'a program that takes stop-api and start-api'), [command]);
}

/** Resolves once it no longer answers. Start it again in a `finally` or an `afterEach`. */
export const stopApiServer = () => switchApiServer('stop-api');

/** Resolves once it is ready. Does no harm if it runs. */
export const startApiServer = () => switchApiServer('start-api');
