import { services } from '@isomer/controller/cluster-kinds';
import type { Target } from './target.ts';
import { serviceIn } from './tunnel.ts';

/** The URL at which others call functions, with advice if it works only inside the cluster. */
export async function publicRouter(target: Target): Promise<{ url: string; advice?: string }> {
  const { url, tunnel } = await target.addressOf('routerUrl');
  const service = tunnel && serviceIn(url, target.platformNamespace);
  if (!service) return { url };
  const { namespace, name, port } = service;
  // The inner URL is still right for a user who may not read the Service.
  const found = await target.client.get(services, service).catch(() => undefined);
  const [balancer] = found?.status?.loadBalancer?.ingress ?? [];
  const host = balancer?.hostname ?? (balancer?.ip?.includes(':') ? `[${balancer.ip}]` : balancer?.ip);
  if (host) return { url: new URL(`http://${host}:${port}`).origin };
  if (!found) {
    return {
      url,
      advice: "The URL works inside the cluster. Use `isomer fn test`, or ask for the router's public address.",
    };
  }
  const forward = `kubectl port-forward -n ${namespace} service/${name} 8888:${port}`;
  return { url, advice: `The URL works inside the cluster. From here, use \`isomer fn test\` or \`${forward}\`.` };
}
