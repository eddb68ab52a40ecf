// Says which addresses a service may connect to on a tenant's word. Nothing here touches the network.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Ip = ipaddr.IPv4 | ipaddr.IPv6;
type Reach = 'public' | 'private' | 'loopback' | 'never';
export type Refusal = 'never' | 'platform' | 'denied' | 'loopback' | 'private' | 'closed';

export interface Target {
  /** As the tenant wrote it. */
  host: string;
  address: string;
  port: number;
}

/** Without a port, every port. A host is for a load balancer, whose addresses change from one answer to the next. */
export type Endpoint = { address: string; port?: number | undefined } | { host: string };

export interface AddressPolicy {
  allow: readonly string[];
  deny: readonly string[];
  /** Public ranges that the tenant's own pods may not reach. Unlike `deny`, `allow` lifts these. */
  closed?: readonly string[] | undefined;
  allowLoopback: boolean;
  clusterDomain: string;
  platform: readonly Endpoint[];
  /** The addresses of this host's own interfaces. */
  local: readonly string[];
}

/** The metadata services of Alibaba, Azure, Oracle, AWS and Google that are not link-local. */
const METADATA = ['100.100.100.200', '168.63.129.16', '192.0.0.192', 'fd00:ec2::/32', 'fd20:ce::254'];
/** GKE's default range for Services, which looks public but is routed only inside a cluster. */
const GKE_SERVICES = '34.118.224.0/20';
/** Mapped, translated, NAT64 and compatible addresses end in an IPv4 address; 6to4 has one after its prefix. */
const IPV4_WITHIN: [range: string, offset: number][] = [
  ['::ffff:0:0/96', 12],
  ['::ffff:0:0:0/96', 12],
  ['64:ff9b::/96', 12],
  ['64:ff9b:1::/96', 12],
  ['::/96', 12],
  ['2002::/16', 2],
];
const HOST_RULE = /^(\*|(\*\.)?([a-z0-9_-]+\.)*[a-z0-9_-]*[a-z_-][a-z0-9_-]*\.?)$/i;

function within(ip: Ip, range: string): boolean {
  const [base = '', bits] = range.split('/');
  const start = ipaddr.parse(base);
  return start.kind() === ip.kind() && ip.match(start, Number(bits ?? start.toByteArray().length * 8));
}

/** The address that packets end up at. */
function destination(address: string): Ip {
  const ip = ipaddr.parse(address.replace(/%.*/, ''));
  const offset = within(ip, '::/127') ? undefined : IPV4_WITHIN.find(([range]) => within(ip, range))?.[1];
  return offset === undefined ? ip : ipaddr.fromByteArray(ip.toByteArray().slice(offset, offset + 4));
}

function reachOf(ip: Ip): Reach {
  const range = ip.range();
  // Connecting to the unspecified address reaches this host.
  if (range === 'loopback' || ip.toByteArray().every((byte) => byte === 0)) return 'loopback';
  if (['linkLocal', 'multicast', 'broadcast', 'unspecified', 'teredo'].includes(range)) return 'never';
  if (METADATA.some((metadata) => within(ip, metadata))) return 'never';
  if (within(ip, GKE_SERVICES)) return 'private';
  return range === 'unicast' && (ip.kind() === 'ipv4' || within(ip, '2000::/3')) ? 'public' : 'private';
}

export function reach(address: string): Reach {
  return isIP(address) ? reachOf(destination(address)) : 'never';
}

function isRange(rule: string): boolean {
  return isIP(rule.split('/')[0] ?? '') !== 0 && (!rule.includes('/') || ipaddr.isValidCIDR(rule));
}

/** An address, a CIDR range, a host name, `*.suffix` or `*`. */
export function isRule(rule: string): boolean {
  return isRange(rule) || HOST_RULE.test(rule);
}

const plainName = (name: string) => name.toLowerCase().replace(/\.$/, '');

function covers(rule: string, host: string, ip: Ip): boolean {
  if (isRange(rule)) return within(ip, rule);
  const [pattern, name] = [plainName(rule), plainName(host)];
  return pattern.startsWith('*') ? name.endsWith(pattern.slice(1)) : name === pattern;
}

/** Such a name is private whatever its address: with IPv6, pods and Services often have public ones. */
function isClusterName(host: string, ip: Ip, { clusterDomain }: AddressPolicy): boolean {
  return ['*.svc', `*.svc.${clusterDomain}`, `*.pod.${clusterDomain}`].some((rule) => covers(rule, host, ip));
}

function isPlatform(host: string, ip: Ip, port: number, { platform, local }: AddressPolicy): boolean {
  const same = (one: Ip, other: Ip) => one.toString() === other.toString();
  const isLocal = (one: Ip) => reachOf(one) === 'loopback' || local.some((own) => same(destination(own), one));
  return platform.some((endpoint) => {
    if ('host' in endpoint) return plainName(endpoint.host) === plainName(host);
    const theirs = destination(endpoint.address);
    if (endpoint.port === undefined) return same(theirs, ip);
    // A listener on this host may answer at any of its addresses.
    return endpoint.port === port && (same(theirs, ip) || (isLocal(theirs) && isLocal(ip)));
  });
}

/** Undefined if the connection may be made. No rule of the operator's lifts the first two refusals. */
export function refusalOf({ host, address, port }: Target, policy: AddressPolicy): Refusal | undefined {
  const kind = reach(address);
  if (kind === 'never') return 'never';
  const ip = destination(address);
  if (isPlatform(host, ip, port, policy)) return 'platform';
  if (policy.deny.some((rule) => covers(rule, host, ip))) return 'denied';
  if (kind === 'loopback') return policy.allowLoopback ? undefined : 'loopback';
  if (policy.allow.some((rule) => covers(rule, host, ip))) return undefined;
  if (kind !== 'public' || isClusterName(host, ip, policy)) return 'private';
  return policy.closed?.some((rule) => covers(rule, host, ip)) ? 'closed' : undefined;
}
