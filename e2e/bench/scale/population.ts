import {
  environments,
  functions,
  hasTenantCondition,
  httpTriggers,
  type KubeObject,
  objectKey,
  packages,
  type Resource,
  type Tenant,
  tenants,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { type Condition, isConditionTrue } from '@isomer/k8s-conditions';
import { eventually } from '../../support/patience.ts';
import { literal } from '../../support/resources.ts';
import { HELLO } from '../baselines.ts';

const PREFIX = 'tenant-';
const TENANTS_AT_ONCE = 4;
const GIVE_UP_MS = 60_000;
/** Every so many tenants, one has a host of its own. */
const WITH_HOST = 5;

type WithConditions = KubeObject & { status?: { conditions?: Condition[]; usage?: { storedBytes: number } } };
const KINDS = [tenants, packages, functions, httpTriggers] as unknown as Resource<WithConditions>[];

const PATHS = [
  (base: string) => ({ relativeurl: base }),
  (base: string) => ({ prefix: base }),
  (base: string) => ({ relativeurl: `${base}/{id}` }),
  (base: string) => ({ relativeurl: `${base}/{kind}/{id:[0-9]+}` }),
];

/** Resolves on hearing that the tenant is Ready. */
export async function onboard(client: KubeClient, name: string, spec: Partial<Tenant['spec']> = {}): Promise<void> {
  const { metadata } = await client.create(tenants, { metadata: { name }, spec: { namespace: name, ...spec } });
  const signal = AbortSignal.timeout(GIVE_UP_MS);
  const own = { fieldSelector: `metadata.name=${name}`, resourceVersion: metadata.resourceVersion, signal };
  for await (const event of client.watch(tenants, own)) {
    if (event.type !== 'BOOKMARK' && hasTenantCondition(event.object, 'Ready')) return;
  }
  throw new Error(`Tenant ${name} did not become Ready.`);
}

const isReady = (object: WithConditions | undefined) => isConditionTrue(object?.status?.conditions, 'Ready');

/** A tenant with quotas and an empty pool. Each of its functions has a Package and a route of its own. */
async function addTenant(client: KubeClient, index: number, count: number): Promise<void> {
  const namespace = PREFIX + index;
  const host = index % WITH_HOST === 0 ? `${namespace}.example.com` : undefined;
  const quotas = { functions: 100, instances: 10, callsPerMinute: 6000, storedBytes: '1Gi' };
  await onboard(client, namespace, { quotas, hosts: host ? [host] : [] });
  const environment = { namespace, name: 'node' };
  const runtime = { image: 'ghcr.io/fission/node-env' };
  await client.create(environments, { metadata: environment, spec: { version: 3, runtime, poolsize: 0 } });
  for (let n = 0; n < count; n++) {
    const metadata = { namespace, name: `fn-${n}` };
    const path = PATHS[n % PATHS.length]?.(`/${namespace}/fn-${n}`);
    await client.create(packages, {
      metadata,
      spec: { environment, deployment: literal(`${HELLO} // ${index} ${n}`) },
    });
    await client.create(functions, {
      metadata,
      spec: { environment, package: { packageref: metadata }, InvokeStrategy: {} },
    });
    await client.create(httpTriggers, {
      metadata,
      spec: { ...path, host, methods: ['GET'], functionref: { type: 'name', name: metadata.name } },
    });
  }
  // Otherwise the writes of statuses would fall ever further behind.
  await eventually(async () => {
    const last = await client.get(functions, { namespace, name: `fn-${count - 1}` });
    if (!isReady(last as WithConditions)) throw new Error(`The functions of ${namespace} are not Ready.`);
  }, GIVE_UP_MS);
}

export async function addTenants(client: KubeClient, from: number, to: number, functionsEach: number): Promise<void> {
  let next = from;
  const work = async () => {
    while (next < to) await addTenant(client, next++, functionsEach);
  };
  await Promise.all(Array.from({ length: TENANTS_AT_ONCE }, work));
}

interface Standing {
  version: string;
  storedBytes: number | undefined;
  isReady: boolean;
}

/** Of the tenants that `addTenants` made, and their Packages, Functions and triggers. */
export async function census(client: KubeClient): Promise<Map<string, Standing>> {
  const found = new Map<string, Standing>();
  for (const kind of KINDS) {
    await client.forEach(kind, {}, (object) => {
      const { metadata, status } = object;
      if (!(metadata.namespace ?? metadata.name).startsWith(PREFIX)) return;
      const standing = { version: metadata.resourceVersion, storedBytes: status?.usage?.storedBytes };
      found.set(`${kind.kind} ${objectKey(object)}`, { ...standing, isReady: isReady(object) });
    });
  }
  return found;
}
