import { externalKind, type KubeObject, objectKey } from '@isomer/api';
import type { Condition } from '@isomer/k8s-conditions';
import {
  describeAddresses,
  normalHosts,
  type Provider,
  type Reach,
  Refusal,
  ROUTER_SERVICE,
  type TriggerSpec,
  type Verdict,
} from './provider.ts';

export interface ParentRef {
  name: string;
  namespace?: string | undefined;
  sectionName?: string | undefined;
  port?: number | undefined;
}

export interface HttpRoute extends KubeObject {
  spec: {
    parentRefs: ParentRef[];
    hostnames?: string[];
    rules: { matches: { path: { type: string; value: string } }[]; backendRefs: object[] }[];
  };
  status?: { parents?: { parentRef: ParentRef; conditions?: Condition[] }[] };
}

const GROUP = 'gateway.networking.k8s.io';

const httpRoutes = externalKind<HttpRoute>(`${GROUP}/v1`, 'HTTPRoute', 'httproutes');

function parentRef({ name, namespace, sectionName, port }: ParentRef) {
  const optional = { ...(namespace && { namespace }), ...(sectionName && { sectionName }), ...(port && { port }) };
  return { group: GROUP, kind: 'Gateway', name, ...optional };
}

function routeSpec({ routeConfig }: TriggerSpec, defaultParent: ParentRef | undefined): HttpRoute['spec'] {
  const listed = routeConfig?.gateway?.parentRefs ?? [];
  const parents = listed.length === 0 && defaultParent ? [defaultParent] : listed;
  if (parents.length === 0) {
    throw new Refusal('NoGateway', 'There is no default Gateway. Name one in spec.routeConfig.gateway.parentRefs.');
  }
  const hostnames = normalHosts(routeConfig?.hostnames ?? []).filter(Boolean);
  return {
    parentRefs: parents.map(parentRef),
    ...(hostnames.length > 0 && { hostnames }),
    rules: [
      {
        matches: [{ path: { type: 'PathPrefix', value: routeConfig?.path || '/' } }],
        backendRefs: [{ group: '', kind: 'Service', ...ROUTER_SERVICE, weight: 1 }],
      },
    ],
  };
}

/** A Gateway without a namespace is in the route's. */
export function gatewayKey({ name, namespace }: ParentRef, routeNamespace: string | undefined): string {
  return objectKey({ namespace: namespace ?? routeNamespace, name });
}

function reachOf({ metadata, spec: { hostnames = [], rules = [], parentRefs = [] } }: HttpRoute): Reach {
  return {
    hosts: hostnames.length > 0 ? hostnames : [''],
    paths: rules.flatMap(({ matches = [] }) => matches.map(({ path }) => path?.value ?? '/')),
    secrets: [],
    gateways: parentRefs.map((parent) => gatewayKey(parent, metadata.namespace)),
  };
}

/** What each of the route's Gateways has said of its present generation. */
function answersTo({ metadata, spec, status }: HttpRoute) {
  const gatewayOf = (parent: ParentRef) => gatewayKey(parent, metadata.namespace);
  const isSame = (a: ParentRef, b: ParentRef) =>
    gatewayOf(a) === gatewayOf(b) && a.sectionName === b.sectionName && a.port === b.port;
  return spec.parentRefs.map((parent) => ({
    gateway: gatewayOf(parent),
    conditions: (status?.parents ?? [])
      .filter((entry) => isSame(entry.parentRef, parent))
      .flatMap((entry) => entry.conditions ?? [])
      .filter(({ type }) => type === 'Accepted' || type === 'ResolvedRefs')
      .filter(({ observedGeneration = metadata.generation }) => observedGeneration === metadata.generation),
  }));
}

function verdictOn(route: HttpRoute): Verdict {
  const name = `HTTPRoute ${objectKey(route)}`;
  const answers = answersTo(route);
  for (const { gateway, conditions } of answers) {
    const objection = conditions.find(({ status }) => status === 'False');
    if (!objection) continue;
    const cause = [objection.reason, objection.message].filter(Boolean).join(': ');
    return { status: 'False', reason: 'GatewayRefused', message: `Gateway ${gateway} refused ${name} (${cause}).` };
  }
  const silent = answers.find(
    ({ conditions }) => !conditions.some((c) => c.type === 'Accepted' && c.status === 'True'),
  );
  if (silent) {
    const message = `Gateway ${silent.gateway} has not accepted ${name} yet. Check that it exists and that its controller runs.`;
    return { status: 'Unknown', reason: 'GatewayPending', message };
  }
  const addresses = describeAddresses(route.spec.hostnames ?? [], route.spec.rules[0]?.matches[0]?.path.value ?? '/');
  return { status: 'True', reason: 'RouteAccepted', message: `${name} sends ${addresses} to the router.` };
}

export function gatewayProvider(defaultParent: ParentRef | undefined): Provider<HttpRoute> {
  return {
    name: 'gateway',
    resource: httpRoutes,
    specFor: (trigger) => routeSpec(trigger, defaultParent),
    reachOf,
    verdictOn,
  };
}
