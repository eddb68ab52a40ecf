// Every edge object lives in the platform's namespace, where an ingress controller trusts it as the operator's own.
import type { HostRules } from '@isomer/protocol/host-rules';
import { matchesAny } from './desired.ts';
import { type Reach, Refusal } from './provider.ts';

/** Ingress controllers paste a path into their own configuration, or read it as a regular expression. */
const PLAIN_PATH = /^\/[\w./~%-]*$/;

export interface TenantRules {
  hosts: HostRules;
  /** Patterns, as for `forbiddenAnnotations`. */
  annotations: readonly string[];
  /** As `namespace/name`. */
  gateways: readonly string[];
}

/** A namespace's name has no dot, so no tenant's prefix starts another's. */
const secretPrefixOf = (namespace: string) => `tenant.${namespace}.`;

function confinedRefusal(rules: TenantRules, namespace: string, reach: Reach, annotations: readonly string[]) {
  if (reach.hosts.includes('')) {
    const fix = "Set spec.routeConfig.hostnames to hosts in the FissionTenant's spec.hosts.";
    return new Refusal('HostNotAllowed', `A tenant cannot expose a route on every host. ${fix}`);
  }
  if (!reach.paths.every((path) => PLAIN_PATH.test(path))) {
    const fix = 'Set spec.routeConfig.path to the part before any variable.';
    return new Refusal('PathNotAllowed', `A tenant's path may have only letters, digits and "/-._~%" here. ${fix}`);
  }
  const prefix = secretPrefixOf(namespace);
  if (!reach.secrets.every((name) => name.startsWith(prefix))) {
    const fix = `Ask the operator to store the certificate in a Secret named ${prefix}NAME, and name that.`;
    return new Refusal('TlsSecretNotAllowed', `That TLS Secret is not this tenant's. ${fix}`);
  }
  const gateway = reach.gateways.find((name) => !rules.gateways.includes(name));
  if (gateway) {
    const choice = rules.gateways.length > 0 ? `Use ${rules.gateways.join(' or ')}, or ask` : 'Ask';
    const fix = `${choice} the operator to add it to the Helm value edge.tenantGateways.`;
    return new Refusal('GatewayNotAllowed', `Gateway ${gateway} is not open to tenants. ${fix}`);
  }
  const forbidden = annotations.filter((key) => !matchesAny(key, rules.annotations));
  if (forbidden.length === 0) return undefined;
  const message = `Remove these annotations, which are not in the Helm value edge.tenantAnnotations: ${forbidden.join(', ')}.`;
  return new Refusal('AnnotationNotAllowed', message);
}

/** Why a trigger of this namespace may not have such an object. */
export function tenantRefusal(
  rules: TenantRules,
  namespace: string,
  reach: Reach,
  annotations: readonly string[],
): Refusal | undefined {
  for (const host of reach.hosts.filter(Boolean)) {
    const problem = rules.hosts.problemWith(namespace, host);
    if (problem) return new Refusal('HostNotAllowed', problem);
  }
  return rules.hosts.isConfined(namespace) ? confinedRefusal(rules, namespace, reach, annotations) : undefined;
}
