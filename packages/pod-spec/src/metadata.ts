// Which of a tenant's labels and annotations reach its pods. Runtimes, network plugins and policies act on both.
import { type Environment, LABELS } from '@isomer/api';
import { filterKeys } from './json.ts';

const PLATFORM_KEYS = new Set<string>([
  ...Object.values(LABELS),
  ...['managed', 'svc', 'application', 'pod-template-hash', 'executorInstanceId'],
]);

const DESCRIPTIVE = /^([^./]+$|app\.kubernetes\.io\/|prometheus\.io\/)/;
const RESERVED_DOMAIN =
  /^([^/]*\.)?(isomer\.dev|kubernetes\.io|k8s\.io|cni\.cncf\.io|projectcalico\.org|cilium\.io|gardener\.cloud)\//;
/** The platform selects pods by such labels, but reads no such annotation from one. */
const FISSION_DOMAIN = /^([^/]*\.)?fission\.io\//;
const RUNTIME_SETTING =
  /^(io\.(katacontainers|kubernetes|containerd)|dev\.gvisor|run\.oci|org\.(opencontainers|systemd))\./;

type Entries = Record<string, string> | null | undefined;

/** No list names every key that some part of a cluster obeys, so a sandboxed pod gets only those that describe it. */
export function tenantAnnotations(entries: Entries, sandboxed: boolean) {
  return filterKeys(entries ?? {}, (key) => {
    if (PLATFORM_KEYS.has(key)) return false;
    return DESCRIPTIVE.test(key) || !(sandboxed || RESERVED_DOMAIN.test(key) || RUNTIME_SETTING.test(key));
  }) as Record<string, string>;
}

export function tenantLabels(entries: Entries, sandboxed: boolean) {
  return filterKeys(tenantAnnotations(entries, sandboxed), (key) => !FISSION_DOMAIN.test(key)) as Record<
    string,
    string
  >;
}

/** What an Environment asks for on its runtime's pods and its builder's. */
export function environmentMetadata({ metadata, spec }: Environment): { labels: Entries; annotations: Entries } {
  const meshOptOut = spec.allowAccessToExternalNetwork ? { 'sidecar.istio.io/inject': 'false' } : undefined;
  return { labels: metadata.labels, annotations: { ...metadata.annotations, ...meshOptOut } };
}
