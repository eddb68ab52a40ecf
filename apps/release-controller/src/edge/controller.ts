import { httpTriggers, objectKey } from '@isomer/api';
import { type KubeClient, Tenancy, WatchCache, WorkQueue } from '@isomer/controller';
import { HostRules } from '@isomer/protocol/host-rules';
import { aborted, type ServiceContext } from '@isomer/service';
import type { ReleaseSettings } from '../settings.ts';
import { EdgeObjects } from './edge-objects.ts';
import { gatewayKey, gatewayProvider } from './http-route.ts';
import { ingressProvider } from './ingress.ts';
import { ownerOf } from './ownership.ts';
import { type Provider, providerOf } from './provider.ts';
import { type Edge, reconcileEdge } from './reconciler.ts';

/** Keeps each trigger's Ingress or HTTPRoute until `term` aborts. */
export async function runEdgeController(
  deps: ServiceContext & { client: KubeClient; settings: ReleaseSettings },
  term: AbortSignal,
): Promise<void> {
  const { client, settings, log, clock, registry } = deps;
  const providers: Provider[] = [ingressProvider(settings.INGRESS_CLASS_NAME)];
  if (settings.GATEWAY_API_ENABLED) providers.push(gatewayProvider(settings.GATEWAY_DEFAULT_PARENTREF));
  const rules = {
    hosts: new HostRules(),
    annotations: settings.EDGE_TENANT_ANNOTATIONS,
    gateways: [settings.GATEWAY_DEFAULT_PARENTREF ?? [], settings.EDGE_TENANT_GATEWAYS]
      .flat()
      .map((gateway) => gatewayKey(gateway, settings.POD_NAMESPACE)),
  };
  const tenancy = new Tenancy({ client, settings, log, clock });
  const triggers = new WatchCache(client, httpTriggers, { log, clock, tenancy });
  const edge: Edge = {
    client,
    kinds: providers.map((provider) => new EdgeObjects(provider, settings.POD_NAMESPACE, rules, deps)),
    allowedAnnotations: settings.EDGE_ALLOWED_ANNOTATIONS,
    triggers,
  };

  // Until every trigger is known, each object would look abandoned.
  await tenancy.start(term);
  await triggers.start(term);
  const queue = new WorkQueue((key, signal) => reconcileEdge(edge, key, signal), {
    name: 'edge',
    log,
    clock,
    registry,
  });
  for (const tenant of tenancy.tenants()) rules.hosts.set(tenant.namespace, tenant);
  tenancy.onChange((namespace) => {
    const change = rules.hosts.set(namespace, tenancy.tenantOf(namespace));
    if (change === 'nothing') return;
    for (const trigger of change === 'hosts' ? triggers.values() : triggers.valuesIn(namespace)) {
      if (providerOf(trigger.spec)) queue.add(objectKey(trigger));
    }
  });
  triggers.onChange((key) => queue.add(key));
  for (const trigger of triggers.values()) queue.add(objectKey(trigger));
  for (const { cache } of edge.kinds) {
    cache.onChange((_, current, previous) => {
      for (const object of [current, previous]) {
        const owner = object && ownerOf(object);
        if (owner) queue.add(owner);
      }
    });
    // Not awaited, so that a cluster without the Gateway API still gets its Ingresses. It fails only when the term ends.
    cache.start(term).catch(() => {});
  }
  await aborted(term);
  await queue.stop();
}
