import { httpTriggers, objectKey } from '@isomer/api';
import { type KubeClient, servedNamespaces, WatchCache, WorkQueue } from '@isomer/controller';
import { aborted, type ServiceContext } from '@isomer/service';
import type { ReleaseSettings } from '../settings.ts';
import { EdgeObjects } from './edge-objects.ts';
import { gatewayProvider } from './http-route.ts';
import { ingressProvider } from './ingress.ts';
import { ownerOf } from './ownership.ts';
import type { Provider } from './provider.ts';
import { type Edge, reconcileEdge } from './reconciler.ts';

/** Keeps each trigger's Ingress or HTTPRoute until `term` aborts. */
export async function runEdgeController(
  deps: ServiceContext & { client: KubeClient; settings: ReleaseSettings },
  term: AbortSignal,
): Promise<void> {
  const { client, settings, log, clock, registry } = deps;
  const providers: Provider[] = [ingressProvider(settings.INGRESS_CLASS_NAME)];
  if (settings.GATEWAY_API_ENABLED) providers.push(gatewayProvider(settings.GATEWAY_DEFAULT_PARENTREF));
  const triggers = new WatchCache(client, httpTriggers, { log, clock, servesNamespace: servedNamespaces(settings) });
  const edge: Edge = {
    client,
    kinds: providers.map((provider) => new EdgeObjects(provider, settings.POD_NAMESPACE, deps)),
    allowedAnnotations: settings.EDGE_ALLOWED_ANNOTATIONS,
    triggers,
  };

  // Until every trigger is known, each object would look abandoned.
  await triggers.start(term);
  const queue = new WorkQueue((key, signal) => reconcileEdge(edge, key, signal), {
    name: 'edge',
    log,
    clock,
    registry,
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
