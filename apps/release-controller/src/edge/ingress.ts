import { externalKind, type KubeObject, objectKey } from '@isomer/api';
import {
  annotationsOf,
  describeAddresses,
  normalHosts,
  type Provider,
  type Reach,
  ROUTER_SERVICE,
  type TriggerSpec,
  type Verdict,
} from './provider.ts';

interface Rule {
  host?: string;
  http: { paths: { path: string; pathType: string; backend: object }[] };
}

export interface Ingress extends KubeObject {
  spec: { ingressClassName?: string; tls?: { hosts?: string[]; secretName: string }[]; rules: Rule[] };
}

export const ingresses = externalKind<Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses');

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

function addressOf({ prefix, relativeurl = '', host, ingressconfig: older, routeConfig }: TriggerSpec) {
  // The older form's host and path count only as a pair.
  const base =
    older?.host && older.path ? { host: older.host, path: older.path } : { host, path: prefix || relativeurl };
  const listed = routeConfig?.hostnames?.length ? routeConfig.hostnames : undefined;
  return {
    hosts: normalHosts(listed ?? [base.host]),
    path: routeConfig?.path || base.path,
    secretName: (routeConfig ?? older)?.tls,
    tlsHosts: normalHosts(listed ?? [older?.host || host]).filter(Boolean),
  };
}

function ingressSpec(trigger: TriggerSpec, className: string | undefined): Ingress['spec'] {
  const { hosts, path, secretName, tlsHosts } = addressOf(trigger);
  const backend = { service: { name: ROUTER_SERVICE.name, port: { number: ROUTER_SERVICE.port } } };
  const http = { paths: [{ path, pathType: 'ImplementationSpecific', backend }] };
  // The API server refuses an Ingress whose annotation and field name different classes.
  const ingressClassName = CLASS_ANNOTATION in annotationsOf(trigger) ? undefined : className;
  return {
    ...(ingressClassName && { ingressClassName }),
    ...(secretName && { tls: [{ ...(tlsHosts.length > 0 && { hosts: tlsHosts }), secretName }] }),
    rules: hosts.map((host) => ({ ...(host && { host }), http })),
  };
}

function reachOf({ spec: { rules = [], tls = [] } }: Ingress): Reach {
  // Without a rule an Ingress is the default backend, and without hosts a certificate is the default one.
  const hosts = rules.length > 0 ? rules.map(({ host = '' }) => host) : [''];
  return {
    hosts: [...hosts, ...tls.flatMap((entry) => (entry.hosts?.length ? entry.hosts : ['']))],
    paths: rules.flatMap(({ http }) => http?.paths.map(({ path }) => path) ?? []),
    secrets: tls.flatMap(({ secretName }) => secretName ?? []),
    gateways: [],
  };
}

function verdictOn(ingress: Ingress): Verdict {
  const { rules } = ingress.spec;
  const path = rules[0]?.http.paths[0]?.path ?? '/';
  const hosts = rules.map((rule) => rule.host);
  const message = `Ingress ${objectKey(ingress)} sends ${describeAddresses(hosts, path)} to the router.`;
  const fixedPart = /^([^{]*\/)[^{/]*\{[A-Za-z_]/.exec(path)?.[1];
  if (!fixedPart) return { status: 'True', reason: 'IngressApplied', message };
  // Shortening the path unasked would expose every other trigger below it.
  const advice = `Ingress controllers may read a template as plain text: set spec.routeConfig.path to "${fixedPart}".`;
  return { status: 'Unknown', reason: 'TemplatePath', message: `${message} ${advice}` };
}

export function ingressProvider(className: string | undefined): Provider<Ingress> {
  return {
    name: 'ingress',
    resource: ingresses,
    // The server fills in the cluster's default class only at creation, so an update must carry it along.
    specFor: (trigger, existing) => ingressSpec(trigger, className ?? existing?.spec.ingressClassName),
    reachOf,
    verdictOn,
  };
}
