import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { coreResources, KEY_GENERATION_ANNOTATION, leases, namespaces, secrets, tenants } from '@isomer/api';
import { createClient, WatchCache } from '@isomer/controller';
import * as cluster from '@isomer/controller/cluster-kinds';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { findCondition } from '@isomer/k8s-conditions';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { PlatformError, parseSettings, Registry, silentLogger, systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { expect } from '@jest/globals';
import { z } from 'zod';
import { clusterSettings, start, tenantControllerSettings } from '../../src/index.ts';

/** The embedded API server is taught to store a cluster's kinds. It enforces none of them; e2e/cluster has that. */
function startApi(directory: string) {
  const anything = z.looseObject({}).optional();
  const schema = z.object({
    apiVersion: z.string().optional(),
    kind: z.string().optional(),
    metadata: secrets.schema.shape.metadata,
    spec: anything,
    status: anything,
    roleRef: anything,
    subjects: z.array(z.looseObject({})).optional(),
    automountServiceAccountToken: z.boolean().optional(),
  });
  const moreKinds = Object.values(cluster)
    .filter((kind) => !coreResources.some(({ plural }) => plural === kind.plural))
    .map((kind) => ({ ...kind, schema }));
  return startEmbeddedApi({ directory, log: silentLogger, moreKinds });
}

export async function startHarness(variables: Record<string, string>) {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-tenants-'));
  const api = await startApi(directory);
  const access = { server: api.url, ca: api.ca, token: api.token };
  const [admin, client] = [createClient(access), createClient(access)];
  const store = openStore({ driver: 'memory' });
  /** Sizes, by namespace. */
  const archives = new Map<string, number[]>();
  const faults = { isStorageDown: false, uncounted: '' };
  const sizesIn = (namespace: string) => {
    if (faults.isStorageDown) throw new PlatformError('UNREACHABLE', 'Storage does not answer.');
    return archives.get(namespace) ?? [];
  };
  const storage = {
    usage: async (namespace) => ({ archives: [], bytes: sizesIn(namespace).reduce((sum, size) => sum + size, 0) }),
    purge: async (namespace) => ({ archives: sizesIn(namespace).splice(0).length, bytes: 0 }),
  };

  // As Kubernetes' quota controller does.
  const stopping = new AbortController();
  const quotas = new WatchCache(admin, cluster.resourceQuotas, { log: silentLogger });
  const count = ({ metadata, spec, status }) => {
    const used = Object.fromEntries(Object.keys(spec?.hard ?? {}).map((resource) => [resource, '0']));
    if (metadata.namespace === faults.uncounted || Object.keys(used).every((key) => status?.used?.[key])) return;
    admin.patchStatus(cluster.resourceQuotas, metadata, { status: { used } }).catch(() => {});
  };
  quotas.onChange((_key, current) => current && count(current));
  await quotas.start(stopping.signal);

  const run = (masters = { current: 'first' }, more = {}) => {
    const all = {
      TENANTS_HOST: '127.0.0.1',
      TENANTS_PORT: '0',
      TENANT_BOUND_SERVICES: 'executor',
      ...variables,
      ...more,
    };
    return start({
      ...{ client, store, storage, masters, log: silentLogger, registry: new Registry(), clock: systemClock },
      settings: parseSettings(tenantControllerSettings, all),
      cluster: parseSettings(clusterSettings, all),
    });
  };
  let service = await run();

  const reaches = (name: string, type: string, status: string, reason?: string) =>
    eventually(async () => {
      const tenant = await admin.get(tenants, { name });
      const expected = { status, observedGeneration: tenant?.metadata.generation, ...(reason && { reason }) };
      const condition = findCondition(tenant?.status?.conditions, type);
      expect(condition).toMatchObject(expected);
      return { ...tenant, message: condition.message };
    });
  const add = (name: string, spec = {}) =>
    admin.create(tenants, { metadata: { name }, spec: { namespace: name, ...spec } });
  const gone = (kind, ref) => eventually(async () => expect(await admin.get(kind, ref)).toBeUndefined());

  return {
    ...{ admin, client, store, archives, faults, reaches, add, gone },
    onboard: (name: string, spec = {}) => add(name, spec).then(() => reaches(name, 'Ready', 'True')),
    offboard: (name: string) => admin.delete(tenants, { name }).then(() => gone(tenants, { name })),
    keysOf: async (namespace: string) => (await admin.get(secrets, { namespace, name: NAMESPACE_KEYS_SECRET }))?.data,
    generationOf: async (name: string) =>
      (await admin.get(namespaces, { name }))?.metadata.annotations?.[KEY_GENERATION_ANNOTATION],
    ask: (method: string, path: string, token = api.token) =>
      fetch(service.url + path, { method, headers: { [USER_TOKEN_HEADER]: token } }),
    async restart(masters?, more?, meanwhile = async () => {}) {
      await service.stop();
      // A busy machine may miss the 2 s that a leader has to give it up, and the next would then wait 15 s for it.
      await admin.delete(leases, { namespace: 'fission', name: 'isomer-tenant-controller' });
      await meanwhile();
      service = await run(masters, more);
    },
    async stop() {
      await service.stop();
      stopping.abort();
      await Promise.all([admin.close(), client.close(), store.close()]);
      await api.close();
      await rm(directory, { recursive: true });
    },
  };
}
