import {
  configMaps,
  isPlatformSecret,
  type KubeObject,
  namespaces,
  secrets,
  TENANT_LABEL,
  type Tenant,
  tenants,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { KINDS, recordedName } from './kinds.ts';

export interface Site {
  /** The platform's namespace. */
  home: string;
  /** The namespaces that are served without a tenant. */
  listed: readonly string[];
}

/** These mean nothing to another cluster. */
const LOCAL_SECRET_TYPES = ['kubernetes.io/service-account-token', 'helm.sh/release.v1'];

function isWorthSaving({ kind, metadata, type = '' }: KubeObject & { type?: string }, home: string): boolean {
  if (metadata.deletionTimestamp || metadata.labels?.[TENANT_LABEL] !== undefined) return false;
  if (kind === configMaps.kind) return metadata.name !== 'kube-root-ca.crt';
  if (kind !== secrets.kind) return true;
  return !LOCAL_SECRET_TYPES.includes(type) && (metadata.namespace === home || !isPlatformSecret(metadata.name));
}

/**
 * All that a new cluster needs. The lists are not of one moment, so what refers to others is read first: an object that
 * is made meanwhile may be left out, but none is saved without what it names.
 */
export async function* collect(client: KubeClient, { home, listed }: Site): AsyncGenerator<KubeObject> {
  const worthSaving = <T extends KubeObject>(all: T[]) => all.filter((object) => isWorthSaving(object, home));
  const inUse = new Set(listed);
  for (const kind of KINDS.filter(({ group }) => group === tenants.group).reverse()) {
    for (const object of worthSaving(await client.list(kind))) {
      inUse.add(object.metadata.namespace ?? (object as Tenant).spec.namespace);
      yield object;
    }
  }
  // A tenant that has left keeps its Secrets, and a purged name its key generation.
  for (const record of await client.list(configMaps, { namespace: home })) {
    const name = recordedName(record);
    if (!name) continue;
    inUse.add(name);
    yield record;
  }
  for (const namespace of worthSaving(await client.list(namespaces))) {
    const { name } = namespace.metadata;
    // A tenant that was refused may name any namespace.
    if (!inUse.has(name) || name === home || name.startsWith('kube-')) continue;
    yield namespace;
    yield* worthSaving(await client.list(secrets, { namespace: name }));
    yield* worthSaving(await client.list(configMaps, { namespace: name }));
  }
  yield* worthSaving(await client.list(secrets, { namespace: home }));
}
