import type { LookupAddress } from 'node:dns';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { setting } from '@isomer/service';
import { type AddressPolicy, isRule, type Refusal, refusalOf } from './addresses.ts';
import { type Resolve, resolveBySystem } from './platform-endpoints.ts';

/** A setting that allows or denies. */
export const addressRules = setting
  .list([])
  .refine((rules) => rules.every(isRule), 'expected addresses, CIDR ranges, host names or *.suffix, without ports');

/** For each service that connects on tenants' word. */
export const addressSettings = {
  CLUSTER_DOMAIN: setting.text('cluster.local'),
  /** The tenant controller's: what an untrusted tenant's pods may not reach. */
  TENANT_EGRESS_DENY: addressRules,
  /** Node's own. */
  UV_THREADPOOL_SIZE: setting.integer(4, 1, 1024),
};

export const localAddresses = () =>
  Object.values(networkInterfaces()).flatMap((entries) => entries?.map(({ address }) => address) ?? []);

/** The addresses of a host that may be dialled, or why none may. Dial these, and do not resolve the name again. */
export async function permittedAddresses(
  { host, port }: { host: string; port: number },
  policy: AddressPolicy,
  resolve: Resolve = resolveBySystem,
): Promise<LookupAddress[] | Refusal> {
  const found = isIP(host) ? [{ address: host, family: isIP(host) }] : await resolve(host);
  const refusals = found.map(({ address }) => refusalOf({ host, address, port }, policy));
  const addresses = found.filter((_, index) => !refusals[index]);
  return addresses.length > 0 ? addresses : (refusals[0] ?? 'never');
}
