import { type Stored, type Tenant, tenants } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { unlessNotFound } from '@isomer/controller';
import { TENANT_FINALIZER } from '@isomer/protocol/tenant-api';

export const hasFinalizer = ({ metadata }: Tenant) => metadata.finalizers?.includes(TENANT_FINALIZER) ?? false;

/** Fails with CONFLICT if `tenant` is stale, so that nobody else's finalizer is lost. */
function setFinalizers(client: KubeClient, { metadata }: Stored<Tenant>, finalizers: string[]) {
  return client.patch(tenants, metadata, { metadata: { resourceVersion: metadata.resourceVersion, finalizers } });
}

export async function addFinalizer(client: KubeClient, tenant: Stored<Tenant>): Promise<Stored<Tenant>> {
  if (hasFinalizer(tenant)) return tenant;
  return setFinalizers(client, tenant, [...(tenant.metadata.finalizers ?? []), TENANT_FINALIZER]);
}

export async function dropFinalizer(client: KubeClient, tenant: Stored<Tenant>): Promise<void> {
  if (!hasFinalizer(tenant)) return;
  const others = tenant.metadata.finalizers?.filter((name) => name !== TENANT_FINALIZER) ?? [];
  await setFinalizers(client, tenant, others).catch(unlessNotFound);
}
