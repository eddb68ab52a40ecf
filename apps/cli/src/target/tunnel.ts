import type { KubeClient } from '@isomer/controller';
import { type Pod, pods, services } from '@isomer/controller/cluster-kinds';
import type { PodPort, Tunnel } from '@isomer/controller/port-forward';
import { TENANT_CLI_ROLE } from '@isomer/protocol/access';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { pairsText } from '../output/wording.ts';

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
  return `An administrator can allow it: \`kubectl create rolebinding NAME -n ${namespace} --role isomer-cli --user USER\`. A tenant's developer gets ${TENANT_CLI_ROLE} in its place.`;
}

/** Replaces the general advice on a refusal in the platform's namespace. */
export function needingCliRole(namespace: string): (error: unknown) => never {
  return (cause) => {
    if (errorCode(cause) !== 'FORBIDDEN') throw cause;
    throw new PlatformError('FORBIDDEN', (cause as Error).message, { hint: cliRoleFix(namespace), cause });
  };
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
  const labelSelector = pairsText(spec.selector);
  if (!targetPort || !labelSelector) throw missing(`leads to no pods from port ${port}`);
  for (const pod of (await client.list(pods, { namespace, labelSelector, signal })).filter(isReady)) {
    const named = pod.spec?.containers.flatMap(({ ports = [] }) => ports).find((each) => each.name === targetPort);
    const number = typeof targetPort === 'number' ? targetPort : named?.containerPort;
    if (number) return { namespace, name: pod.metadata.name, port: number };
  }
  throw missing('has no ready pod');
}

/** The access relay's way to one service. An installation without a relay has no pods here. */
export interface RelayPort {
  pods: readonly string[];
  port: number;
}

async function forward(client: KubeClient, pod: PodPort, signal?: AbortSignal): Promise<Tunnel> {
  return (await import('@isomer/controller/port-forward')).forwardPort(client, pod, signal);
}

/** Such a user may not see which pods are ready, so each is tried, from a random one on. */
async function throughRelay(client: KubeClient, namespace: string, { pods, port }: RelayPort, signal?: AbortSignal) {
  const first = Math.floor(Math.random() * pods.length);
  const failures: unknown[] = [];
  for (const name of [...pods.slice(first), ...pods.slice(0, first)]) {
    try {
      return await forward(client, { namespace, name, port }, signal);
    } catch (error) {
      if (signal?.aborted || errorCode(error) === 'UNAUTHORIZED') throw error;
      failures.push(error);
    }
  }
  const cause = failures.find((error) => errorCode(error) !== 'FORBIDDEN');
  if (!cause) throw failures[0];
  throw new PlatformError(
    'UNREACHABLE',
    `No pod of the access relay takes a connection (${(cause as Error).message}).`,
    {
      hint: 'Try again in a moment. If it lasts, ask an administrator to run `isomer check`.',
      cause,
    },
  );
}

/** Connections to the platform's services: straight to their pods, or through the relay for whom that is forbidden. */
export class Tunnels {
  readonly #client: KubeClient;
  #needsRelay = false;

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /** The pod is chosen for each connection, since a command such as `deploy --watch` outlives pods. */
  open(service: ServicePort, relay: RelayPort, signal?: AbortSignal): Promise<Tunnel> {
    return this.#open(service, relay, signal).catch(needingCliRole(service.namespace));
  }

  async #open(service: ServicePort, relay: RelayPort, signal?: AbortSignal): Promise<Tunnel> {
    const hasRelay = relay.pods.length > 0;
    if (!(hasRelay && this.#needsRelay)) {
      try {
        return await forward(this.#client, await podBehind(this.#client, service, signal), signal);
      } catch (error) {
        if (!hasRelay || errorCode(error) !== 'FORBIDDEN') throw error;
        this.#needsRelay = true;
      }
    }
    return throughRelay(this.#client, service.namespace, relay, signal);
  }
}
