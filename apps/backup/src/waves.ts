// Of two claims to a namespace, a host or a path, the older wins, and a restored object is as old as its restoration.
import { functions, type HttpTrigger, httpTriggers, namespaces, type Tenant, tenants } from '@isomer/api';
import type { Saved } from './format.ts';
import { KINDS, recordedName } from './kinds.ts';

const CLAIMS = ['Admitted', 'HostsGranted', 'RouteAdmitted'];

export const conditionsOf = ({ status }: Saved) => (status?.conditions ?? []) as { type: string; status: string }[];

const hasLostClaim = (object: Saved) =>
  conditionsOf(object).some(({ type, status }) => CLAIMS.includes(type) && status === 'False');

/** The namespace whose function URLs the object would take, if it were older than that namespace's tenant. */
function shadowedBy(object: Saved): string | undefined {
  if (object.kind === functions.kind && object.metadata.namespace === 'default') return object.metadata.name;
  if (object.kind !== httpTriggers.kind) return undefined;
  const { prefix, relativeurl } = (object as unknown as HttpTrigger).spec;
  return /^\/v1\/([^/]+)/.exec(prefix || relativeurl || '')?.[1];
}

/** The objects in groups. Each group must be made in a later second than the one before, so that every winner wins again. */
export function inWaves(objects: readonly Saved[]): Saved[][] {
  const tenantSince = new Map(
    objects
      .filter(({ kind }) => kind === tenants.kind)
      .map((tenant) => [(tenant as unknown as Tenant).spec.namespace, tenant.metadata.creationTimestamp]),
  );
  function waveOf(object: Saved): number {
    const { namespace = '', creationTimestamp } = object.metadata;
    // It names its tenant's new UID.
    if (recordedName(object)) return 3;
    if (object.kind === namespaces.kind) return 0;
    if (hasLostClaim(object)) return 2;
    if (object.kind === tenants.kind) return 1;
    const rivalSince = tenantSince.get(shadowedBy(object) ?? '');
    if (rivalSince && rivalSince <= creationTimestamp) return 2;
    return rivalSince || !tenantSince.has(namespace) ? 0 : 1;
  }
  const rank = (object: Saved) => KINDS.findIndex(({ kind }) => kind === object.kind);
  const byAge = (a: Saved, b: Saved) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp);
  const waves = Map.groupBy(
    objects.toSorted((a, b) => rank(a) - rank(b) || byAge(a, b)),
    waveOf,
  );
  return [...waves].sort(([a], [b]) => a - b).map(([, wave]) => wave);
}
