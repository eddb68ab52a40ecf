// The test cluster enforces no NetworkPolicy, so this reads them as a network plugin would.
import { BlockList, isIPv6 } from 'node:net';

/** A pod has a namespace and labels. Anything else has only an address. */
export interface Party {
  namespace?: string;
  labels?: Record<string, string>;
  address?: string;
}

function selects({ matchLabels = {}, matchExpressions = [] }, labels = {}) {
  const meets = ({ key, operator, values }) => {
    const verdict = { In: values?.includes(labels[key]), Exists: key in labels, DoesNotExist: !(key in labels) }[
      operator
    ];
    if (verdict === undefined) throw new Error(`This test cannot evaluate ${operator}.`);
    return verdict;
  };
  return Object.entries(matchLabels).every(([key, value]) => labels[key] === value) && matchExpressions.every(meets);
}

export function isInRange(address: string, cidr: string): boolean {
  const [base, bits] = cidr.split('/');
  if (isIPv6(base) !== isIPv6(address)) return false;
  const family = isIPv6(base) ? 'ipv6' : 'ipv4';
  const range = new BlockList();
  range.addSubnet(base, Number(bits), family);
  return range.check(address, family);
}

function isPeer({ namespaceSelector, podSelector = {}, ipBlock }, party: Party, policyNamespace: string) {
  const { address, namespace, labels } = party;
  if (ipBlock) {
    return !!address && isInRange(address, ipBlock.cidr) && !ipBlock.except?.some((cidr) => isInRange(address, cidr));
  }
  if (!namespace) return false;
  const inNamespace = namespaceSelector
    ? selects(namespaceSelector, { 'kubernetes.io/metadata.name': namespace })
    : namespace === policyNamespace;
  return inNamespace && selects(podSelector, labels);
}

function allows(policies, type: 'Ingress' | 'Egress', own: Party, other: Party, port: number, protocol: string) {
  const guards = policies.filter(
    ({ metadata, spec }) =>
      metadata.namespace === own.namespace && spec.policyTypes.includes(type) && selects(spec.podSelector, own.labels),
  );
  const isPort = ({ protocol: listed = 'TCP', port: first = 0, endPort = first || 65_535 }) =>
    listed === protocol && first <= port && port <= endPort;
  const admits = ({ from, to, ports }, peers = from ?? to) =>
    (!ports?.length || ports.some(isPort)) &&
    (!peers?.length || peers.some((peer) => isPeer(peer, other, own.namespace)));
  return guards.length === 0 || guards.some(({ spec }) => spec[type.toLowerCase()]?.some((rule) => admits(rule)));
}

export const maySend = (policies, source: Party, target: Party, port: number, protocol = 'TCP') =>
  allows(policies, 'Egress', source, target, port, protocol);

export const passes = (policies, source: Party, target: Party, port: number, protocol = 'TCP') =>
  maySend(policies, source, target, port, protocol) && allows(policies, 'Ingress', target, source, port, protocol);
