// The router and the release controller must agree on whose a host is.
import { isDeepStrictEqual } from 'node:util';
import type { TenantSettings } from '@isomer/api';

const MAX_HOST_LENGTH = 253;

export interface Claimant {
  namespace: string;
  /** See `ageOf`. */
  order: string;
  isTrusted: boolean;
  hosts: readonly string[];
}

/**
 * Sorts oldest first. Creation times are whole seconds, so within a second the UID decides where it is ordered by time
 * (version 7, as standalone makes them), and otherwise the name.
 */
export function ageOf(createdAt: string, uid: string, name: string): string {
  return `${createdAt} ${uid[14] === '7' ? uid : ''} ${name}`;
}

/** In lower case, without a port or final dots. */
export function normalHost(host: string): string {
  const colon = host.indexOf(':', host.lastIndexOf(']') + 1);
  let end = colon < 0 ? host.length : colon;
  while (host[end - 1] === '.') end--;
  return host.slice(0, end).toLowerCase();
}

/** `*.example.com` is filed under `.example.com`. It covers names of any depth, but not `example.com`. */
const claimKey = (host: string) => normalHost(host).replace(/^\*/, '');

/** The tenants, and the hosts that they claim. Where claims overlap, the older tenant has the host. */
export class HostRules {
  readonly #tenants = new Map<string, Claimant>();
  /** Oldest first. */
  readonly #claims = new Map<string, Claimant[]>();

  /** Says what has changed: nothing, only what concerns this namespace, or who has which host. */
  set(namespace: string, tenant: TenantSettings | undefined): 'nothing' | 'terms' | 'hosts' {
    const before = this.#tenants.get(namespace);
    const after = tenant && {
      namespace,
      order: ageOf(tenant.createdAt, tenant.uid, tenant.name),
      isTrusted: tenant.isTrusted,
      hosts: [...new Set(tenant.hosts.map(claimKey))],
    };
    if (isDeepStrictEqual(before, after)) return 'nothing';
    if (after) this.#tenants.set(namespace, after);
    else this.#tenants.delete(namespace);
    const touched = new Set([...(before?.hosts ?? []), ...(after?.hosts ?? [])]);
    for (const key of touched) {
      const claimants = (this.#claims.get(key) ?? []).filter((claimant) => claimant !== before);
      if (after?.hosts.includes(key)) claimants.push(after);
      claimants.sort((a, b) => (a.order < b.order ? -1 : 1));
      if (claimants.length > 0) this.#claims.set(key, claimants);
      else this.#claims.delete(key);
    }
    return touched.size > 0 ? 'hosts' : 'terms';
  }

  tenantOf(namespace: string): Claimant | undefined {
    return this.#tenants.get(namespace);
  }

  /** Whether it has a tenant that is not trusted. Any other namespace is the operator's. */
  isConfined(namespace: string): boolean {
    return this.#tenants.get(namespace)?.isTrusted === false;
  }

  /** The namespace that has this host, in any spelling. For a wildcard, only claims that cover all of it count. */
  ownerOf(host: string): string | undefined {
    if (this.#claims.size === 0) return undefined;
    const name = normalHost(host);
    let [oldest] = this.#claims.get(name) ?? [];
    // No claim is longer than a host name may be, so a huge header costs no more than one.
    for (let dot = name.indexOf('.', name.length - MAX_HOST_LENGTH); dot >= 0; dot = name.indexOf('.', dot + 1)) {
      const claimant = this.#claims.get(name.slice(dot))?.[0];
      if (claimant && (!oldest || claimant.order < oldest.order)) oldest = claimant;
    }
    return oldest?.namespace;
  }

  /** Why the namespace may not name this host or wildcard. It does not say who has it. */
  problemWith(namespace: string, host: string): string | undefined {
    const owner = this.ownerOf(host);
    const quoted = JSON.stringify(host);
    if (owner !== undefined && owner !== namespace) {
      return `The host ${quoted} is assigned to another namespace. Use another host.`;
    }
    const tenant = this.#tenants.get(namespace);
    if (!tenant || tenant.isTrusted) return undefined;
    if (owner === undefined) {
      return `The host ${quoted} is not this tenant's. Ask the operator to add it to the FissionTenant's spec.hosts.`;
    }
    if (!host.startsWith('*.') || !this.#hasOlderClaimBelow(claimKey(host), tenant)) return undefined;
    return `${quoted} covers a host that is assigned to another namespace. List your hosts one by one.`;
  }

  #hasOlderClaimBelow(suffix: string, { order }: Claimant): boolean {
    return this.#claims.entries().some(([key, [oldest]]) => key.endsWith(suffix) && oldest && oldest.order < order);
  }
}
