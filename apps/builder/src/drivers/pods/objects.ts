// The objects that keep a pod ready for an Environment's next build.
import { hash } from 'node:crypto';
import type { Environment, KubeObject, Secret, Stored, TenantSettings } from '@isomer/api';
import { environments, ownedBy } from '@isomer/api';
import type { Deployment, Service } from '@isomer/controller/cluster-kinds';
import { builderPod, type PodPolicy } from '@isomer/pod-spec';
import { BUILD_PORT, BUILDER_KEYS, BUILDER_KEYS_SECRET, BUILDER_LABEL } from '@isomer/protocol/builder-pod';
import { labelValue } from '@isomer/protocol/endpoint-slices';
import { keyDigest } from '@isomer/protocol/fetcher';

/** `"true"` until a build has the pod. */
export const SPARE_LABEL = 'isomer.dev/spare';
/** A digest of all that makes the pod what it is. */
export const TEMPLATE_LABEL = 'isomer.dev/template';
/** Stock tools select builders by this. */
export const OWNER_LABEL = { owner: 'buildermgr' };

/** For a tenant that has no `memoryPerFunction`. Compilers need more than most functions do. */
const TENANT_MEMORY_BYTES = 2 ** 30;
/** npm does not start in less, and a tenant's LimitRange allows at least this. */
const LEAST_MEMORY_BYTES = 256 * 2 ** 20;

export type PodKeys = Record<keyof typeof BUILDER_KEYS, Buffer>;

export interface Terms {
  policy: PodPolicy;
  diskBytes: number;
  keys: PodKeys;
  tenant: TenantSettings | undefined;
}

export interface BuilderObjects {
  template: string;
  secret: Secret;
  deployment: Deployment;
  service: Service;
}

/** It begins with the Environment's name, as Fission's does, if a Service's name can. */
function builderName(environmentName: string): string {
  const start = environmentName
    .replaceAll('.', '-')
    .replace(/^(?=\d)/, 'env-')
    .slice(0, 32);
  return `${start.replace(/-+$/, '')}-builder-${hash('sha256', environmentName).slice(0, 6)}`;
}

/** The key of an Environment's builder, and that of the builder to which an object belongs. */
export const keyFor = ({ metadata }: Stored<Environment>) => `${metadata.namespace}/${builderName(metadata.name)}`;
export const keyOf = ({ metadata }: KubeObject) => `${metadata.namespace}/${metadata.labels?.[BUILDER_LABEL]}`;

function memoryFor(tenant: TenantSettings | undefined) {
  const quota = tenant?.quotas.memoryPerFunction;
  if (quota === undefined) return { defaultMemoryBytes: tenant?.defaultMemoryBytes && TENANT_MEMORY_BYTES };
  const bytes = Math.max(quota, LEAST_MEMORY_BYTES);
  return { defaultMemoryBytes: bytes, maxMemoryBytes: bytes };
}

/** Throws `UnsafePod` if the Environment asks for what it may not have. */
export function builderObjects(environment: Stored<Environment>, { keys, tenant, ...terms }: Terms): BuilderObjects {
  const { namespace, uid } = environment.metadata;
  const name = builderName(environment.metadata.name);
  const selector = { [BUILDER_LABEL]: name, [SPARE_LABEL]: 'true' };
  const known = { ...OWNER_LABEL, envName: labelValue(environment.metadata.name), envNamespace: namespace };
  const pod = builderPod({ ...terms, ...memoryFor(tenant), environment, labels: { ...known, ...selector } });
  const template = hash('sha256', JSON.stringify([pod, uid, keyDigest(keys.builder)])).slice(0, 16);
  const labels = { ...known, [BUILDER_LABEL]: name, [TEMPLATE_LABEL]: template };
  const metadata = { namespace, name, labels, ownerReferences: ownedBy(environments, environment.metadata) };
  const stored = (key: Buffer) => Buffer.from(key.toString('hex')).toString('base64');
  return {
    template,
    secret: {
      metadata: { namespace, name: BUILDER_KEYS_SECRET, labels: { [BUILDER_LABEL]: '' } },
      data: { [BUILDER_KEYS.builder.key]: stored(keys.builder), [BUILDER_KEYS.fetcher.key]: stored(keys.fetcher) },
    },
    deployment: {
      metadata,
      spec: {
        replicas: 1,
        revisionHistoryLimit: 0,
        strategy: { type: 'Recreate' },
        selector: { matchLabels: selector },
        template: { ...pod, metadata: { ...pod.metadata, labels: { ...pod.metadata.labels, ...labels } } },
      },
    },
    // Only stock tools look at it: a build is sent to its own pod.
    service: { metadata, spec: { clusterIP: 'None', selector, ports: [{ name: 'builder-port', port: BUILD_PORT }] } },
  };
}
