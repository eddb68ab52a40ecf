// The structure that merging relies on. What is inside the other fields is for the API server to judge.
import { fieldName, isDeeperThan, type Problem } from '@isomer/api';
import type { V1Container, V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { z } from 'zod';
import { canonical } from './json.ts';
import { UnsafePod } from './unsafe-pod.ts';

/** Kubernetes' deepest field is 10 levels into a pod. */
const MAX_DEPTH = 20;

/** A kubelet rejects a pod with any other, and its Deployment then makes another, without end. */
const SAFE_SYSCTLS = [
  'kernel.shm_rmid_forced',
  'net.ipv4.ip_local_port_range',
  'net.ipv4.ip_local_reserved_ports',
  'net.ipv4.ip_unprivileged_port_start',
  'net.ipv4.ping_group_range',
  ...['fin_timeout', 'keepalive_intvl', 'keepalive_probes', 'keepalive_time', 'rmem', 'syncookies', 'wmem'].map(
    (name) => `net.ipv4.tcp_${name}`,
  ),
];

const sysctl = z.looseObject({ name: z.enum(SAFE_SYSCTLS, "must be one of Kubernetes' safe sysctls; remove it") });
const anyObject = z.looseObject({});
const named = z.looseObject({ name: z.string() });
const quantities = z.record(z.string(), z.union([z.string(), z.number().transform(String)]));

export const resourcesShape = z.object({ limits: quantities.optional(), requests: quantities.optional() });

const containerShape = z
  .looseObject({
    image: z.string(),
    command: z.array(z.string()),
    args: z.array(z.string()),
    env: z.array(named),
    envFrom: z.array(anyObject),
    ports: z.array(z.looseObject({ containerPort: z.int().min(1).max(65_535), protocol: z.string().optional() })),
    volumeMounts: z.array(named.extend({ mountPath: z.string() })),
    volumeDevices: z.array(named),
    resources: resourcesShape,
    lifecycle: anyObject,
    securityContext: z.looseObject({
      capabilities: z
        .object({ add: z.array(z.string()), drop: z.array(z.string()) })
        .partial()
        .optional(),
    }),
  })
  .partial()
  .extend({ name: z.string().default('') });

/** The fields that a tenant may set. Any other, such as one that a later Kubernetes adds, is left out of the pod. */
export const tenantPodShape = z
  .object({
    containers: z.array(containerShape),
    initContainers: z.array(containerShape),
    volumes: z.array(named),
    imagePullSecrets: z.array(z.object({ name: z.string().default('') })),
    securityContext: z.looseObject({ sysctls: z.array(sysctl).optional() }),
    terminationGracePeriodSeconds: z.int(),
    nodeSelector: z.record(z.string(), z.string()),
    affinity: anyObject,
    tolerations: z.array(anyObject),
    topologySpreadConstraints: z.array(anyObject),
    runtimeClassName: z.string(),
    schedulerName: z.string(),
    hostname: z.string(),
    subdomain: z.string(),
    hostAliases: z.array(anyObject),
    dnsPolicy: z.string(),
    dnsConfig: anyObject,
    enableServiceLinks: z.boolean(),
    shareProcessNamespace: z.boolean(),
  })
  .partial();

export function shapeProblems(field: string, error: z.ZodError): Problem[] {
  return error.issues.map(({ path, message }) => ({
    field: [field, fieldName(path)].filter(Boolean).join('.'),
    message,
  }));
}

function reader<T>(shape: z.ZodType) {
  return (subject: string, field: string, value: unknown): T => {
    if (isDeeperThan(value, MAX_DEPTH)) {
      throw new UnsafePod(subject, [{ field, message: `is nested over ${MAX_DEPTH} levels deep; no pod's field is` }]);
    }
    const result = shape.safeParse(canonical(value ?? {}));
    if (!result.success) throw new UnsafePod(subject, shapeProblems(field, result.error));
    return result.data as T;
  };
}

export const readResources = reader<V1ResourceRequirements>(resourcesShape);
export const readContainer = reader<V1Container>(containerShape);
export const readPod = reader<Partial<V1PodSpec>>(tenantPodShape);
