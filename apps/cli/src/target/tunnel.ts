import type { KubeClient } from '@isomer/controller';
import { type Pod, pods, services } from '@isomer/controller/cluster-kinds';
import type { PodPort, Tunnel } from '@isomer/controller/port-forward';
import { errorCode, PlatformError } from '@isomer/service/errors';

export interface ServicePort {
  namespace: string;
  name: string;
  port: number;
}

/** The Service that a URL names, if it is one in `namespace`: `http://router.fission.svc:80`. */
export function serviceIn(url: string, namespace: string): ServicePort | undefined {
  const parsed = URL.parse(url);
  if (parsed?.protocol !== 'http:') return undefined;
  const [name = '', place, zone = 'svc'] = parsed.hostname.split('.');
  return place === namespace && zone === 'svc' ? { namespace, name, port: Number(parsed.port || 80) } : undefined;
}

export function cliRoleFix(namespace: string): string {
  return `An administrator can allow it: \`kubectl create rolebinding NAME -n ${namespace} --role isomer-cli --user USER\`.`;
}

/** Replaces the general advice on a refusal in the platform's namespace. */
export function needingCliRole(namespace: string): (error: unknown) => never {
  return (cause) => {
    if (errorCode(cause) !== 'FORBIDDEN') throw cause;
    throw new PlatformError('FORBIDDEN', (cause as Error).message, { hint: cliRoleFix(namespace), cause });
  };
}

export function selectorText(labels: Record<string, string> = {}): string {
  return Object.entries(labels)
    .map((label) => label.join('='))
    .join(',');
}

export function isReady({ metadata, status }: Pod): boolean {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  return ready?.status === 'True' && !metadata.deletionTimestamp;
}

async function podBehind(client: KubeClient, service: ServicePort, signal?: AbortSignal): Promise<PodPort> {
  const { namespace, name, port } = service;
  const missing = (what: string) =>
    new PlatformError('UNREACHABLE', `Service ${namespace}/${name} ${what}.`, { hint: 'Run `isomer check`.' });
  const spec = (await client.get(services, service, { signal }))?.spec;
  if (!spec) throw missing('does not exist');
  const targetPort = spec.ports?.find((each) => each.port === port)?.targetPort;
  const labelSelector = selectorText(spec.selector);
  if (!targetPort || !labelSelector) throw missing(`leads to no pods from port ${port}`);
  for (const pod of (await client.list(pods, { namespace, labelSelector, signal })).filter(isReady)) {
    const named = pod.spec?.containers.flatMap(({ ports = [] }) => ports).find((each) => each.name === targetPort);
    const number = typeof targetPort === 'number' ? targetPort : named?.containerPort;
    if (number) return { namespace, name: pod.metadata.name, port: number };
  }
  throw missing('has no ready pod');
}

/** The pod is chosen for each connection, since a command such as `deploy --watch` outlives pods. */
export async function tunnelTo(client: KubeClient, service: ServicePort, signal?: AbortSignal): Promise<Tunnel> {
  const { forwardPort } = await import('@isomer/controller/port-forward');
  return podBehind(client, service, signal)
    .then((pod) => forwardPort(client, pod, signal))
    .catch(needingCliRole(service.namespace));
}
