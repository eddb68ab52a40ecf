import { type HttpTrigger, httpTriggers, type Stored } from '@isomer/api';
import { ApiFailure, type KubeClient, type WatchCache, withdrawCondition, writeConditions } from '@isomer/controller';
import { describeError } from '@isomer/service';
import { carriesAny, forbiddenAnnotations } from './desired.ts';
import type { EdgeObjects } from './edge-objects.ts';
import type { TriggerRef } from './ownership.ts';
import { type EdgeObject, providerOf, Refusal, type Verdict } from './provider.ts';

/** The only condition that is ours. `Ready` and `RouteAdmitted` are the router's. */
const EXPOSED = 'Exposed';
/** No event tells us that a name was freed, a right granted or an admission rule dropped. */
const RETRY_MS = 30_000;

export interface Edge {
  client: KubeClient;
  kinds: readonly EdgeObjects[];
  allowedAnnotations: readonly string[];
  /** Of the namespaces that this installation serves. */
  triggers: WatchCache<HttpTrigger>;
}

interface Outcome {
  verdict: Verdict;
  /** Which of the trigger's objects may stay. */
  keeps(kind: EdgeObjects, object: EdgeObject): boolean;
  /** What is kept has just been made to match the trigger. */
  isCurrent?: boolean;
  retry?: boolean;
}

const refused = (reason: string, message: string): Verdict => ({ status: 'False', reason, message });

/** Nothing for a failure that will pass by itself. */
function verdictOnFailure(error: unknown): Verdict | undefined {
  if (error instanceof Refusal) return refused(error.reason, error.message);
  if (!(error instanceof ApiFailure)) return undefined;
  if (error.code === 'NOT_SERVED') {
    return refused('GatewayApiMissing', "This cluster has no HTTPRoute kind. Install the Gateway API's CRDs.");
  }
  if (['INVALID', 'FORBIDDEN', 'TOO_LARGE'].includes(error.code)) return refused('Rejected', describeError(error));
  // Such as an ingress controller's admission webhook that is down.
  return error.code === 'SERVER_ERROR' ? refused('ApplyFailed', describeError(error)) : undefined;
}

async function expose(edge: Edge, trigger: Stored<HttpTrigger>, signal: AbortSignal): Promise<Outcome> {
  const wanted = edge.kinds.find(({ provider }) => provider.name === providerOf(trigger.spec));
  if (!wanted) {
    const message = 'HTTPRoutes are turned off. Set the Helm value gatewayAPI.enabled, or use the provider "ingress".';
    return { verdict: refused('GatewayApiDisabled', message), keeps: () => false };
  }
  const forbidden = forbiddenAnnotations(trigger.spec, edge.allowedAnnotations);
  if (forbidden.length > 0) {
    const message = `Remove these annotations, which are reserved or not in the Helm value edge.allowedAnnotations: ${forbidden.join(', ')}.`;
    return {
      verdict: refused('AnnotationNotAllowed', message),
      keeps: (kind, object) => kind === wanted && !carriesAny(object, forbidden),
    };
  }
  try {
    const stored = await wanted.ensure(trigger, signal);
    return {
      verdict: wanted.provider.verdictOn(stored),
      keeps: (kind, { metadata }) => kind === wanted && metadata.name === stored.metadata.name,
      isCurrent: true,
    };
  } catch (error) {
    const verdict = verdictOnFailure(error);
    if (!verdict) throw error;
    // A bad edit leaves the last good object serving.
    return { verdict, keeps: (kind) => kind === wanted, retry: true };
  }
}

async function report(client: KubeClient, trigger: Stored<HttpTrigger>, verdict: Verdict | undefined): Promise<void> {
  if (verdict) return writeConditions(client, httpTriggers, trigger, [{ type: EXPOSED, ...verdict }]);
  await withdrawCondition(client, httpTriggers, trigger, EXPOSED);
}

function parseKey(key: string): TriggerRef {
  const [namespace = '', name = ''] = key.split('/');
  return { namespace, name };
}

export async function reconcileEdge(edge: Edge, key: string, signal: AbortSignal) {
  const trigger = edge.triggers.get(key);
  const outcome = trigger && providerOf(trigger.spec) ? await expose(edge, trigger, signal) : undefined;
  for (const kind of edge.kinds) {
    for (const object of kind.ownedBy(parseKey(key))) {
      if (!trigger || !outcome?.keeps(kind, object)) await kind.remove(object, signal);
      // What was last good may since have lost its host, say.
      else if (!outcome.isCurrent && kind.refusalOf(trigger, object)) await kind.remove(object, signal);
    }
  }
  signal.throwIfAborted();
  if (trigger) await report(edge.client, trigger, outcome?.verdict);
  return outcome?.retry ? { againInMs: RETRY_MS } : undefined;
}
