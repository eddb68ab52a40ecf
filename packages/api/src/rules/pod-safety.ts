// What a tenant may not ask of a pod. The shapes leave most of Kubernetes' fields untyped, so these rules read any JSON.
import { fieldName, type Problems, problem } from '../problem.ts';
import type { Environment } from '../shapes/environment.ts';

/** Begins the names of the Secrets that hold the master key and each namespace's keys. */
const PLATFORM_SECRET_PREFIX = 'fission-internal-auth';
const FETCHER = 'fetcher';

/** The others are mounted by the node, with its disks, its network and its credentials. */
export const VOLUME_KINDS = [
  'configMap',
  'csi',
  'downwardAPI',
  'emptyDir',
  'ephemeral',
  'image',
  'persistentVolumeClaim',
  'projected',
  'secret',
];

export const ESCAPES = 'is not allowed, because it would open the node to the pod; remove it';
const PLATFORM_CHOOSES = 'is chosen by the platform; remove it';
const NO_IDENTITY = 'is not allowed, because functions get no Kubernetes credentials; remove it';

/** Data, not code, because the cluster's admission policies are compiled from the same tables. */
export interface Check {
  bars: 'anything' | { value: string | number } | { prefix: string } | { itemsBut: string };
  message: string;
}

/** By path, in which `*` is each item of a list and `a|b` is each of those fields. */
export type Checks = Record<string, Check>;

const never = (message: string): Check => ({ bars: 'anything', message });
const not = (value: string | number, message: string): Check => ({ bars: { value }, message });

export function isPlatformSecret(name: string): boolean {
  return name.startsWith(PLATFORM_SECRET_PREFIX);
}

const ownSecret: Check = {
  bars: { prefix: PLATFORM_SECRET_PREFIX },
  message: `is reserved for the platform's keys, as is every "${PLATFORM_SECRET_PREFIX}…"; use a Secret of your own`,
};

function isBarred(value: unknown, { bars }: Check): boolean {
  if (bars === 'anything') return Array.isArray(value) ? value.length > 0 : Boolean(value);
  if ('value' in bars) return value === bars.value;
  if ('prefix' in bars) return typeof value === 'string' && value.startsWith(bars.prefix);
  return [value].flat().some((item) => item !== bars.itemsBut);
}

const SECURITY_CONTEXT: Checks = {
  'securityContext.runAsUser': not(0, 'must not be 0, which is root; choose another user, such as 10001'),
  'securityContext.seccompProfile|appArmorProfile.type': not(
    'Unconfined',
    'must not be "Unconfined"; use "RuntimeDefault"',
  ),
  'securityContext.seLinuxOptions.user|role|type': never(ESCAPES),
  'securityContext.windowsOptions.hostProcess': never(ESCAPES),
};

const VARIABLES: Checks = {
  'env.*.valueFrom.secretKeyRef.name': ownSecret,
  'envFrom.*.secretRef.name': ownSecret,
};

const FROM_THE_NODE = never('is not allowed, because the node would send the request there; remove it');

export const CONTAINER: Checks = {
  'securityContext.privileged|allowPrivilegeEscalation': never(ESCAPES),
  'securityContext.capabilities.add': {
    bars: { itemsBut: 'NET_BIND_SERVICE' },
    message: 'may hold only NET_BIND_SERVICE; remove the others',
  },
  'securityContext.procMount': not('Unmasked', ESCAPES),
  ...SECURITY_CONTEXT,
  'ports.*.hostPort': never(ESCAPES),
  'livenessProbe|readinessProbe|startupProbe.httpGet|tcpSocket.host': FROM_THE_NODE,
  'lifecycle.postStart|preStop.httpGet|tcpSocket.host': FROM_THE_NODE,
  ...VARIABLES,
};

export const POD: Checks = {
  'hostNetwork|hostPID|hostIPC': never(ESCAPES),
  'serviceAccountName|serviceAccount|priorityClassName|priority': never(PLATFORM_CHOOSES),
  nodeName: never('is not allowed, because it bypasses the scheduler; use nodeSelector'),
  ephemeralContainers: never('can be added only to a running pod; remove it'),
  ...SECURITY_CONTEXT,
  'affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.*.namespaces|namespaceSelector': never(
    "is not allowed, because it would keep other namespaces' pods off a node; remove it",
  ),
  'volumes.*.secret.secretName': ownSecret,
  'volumes.*.csi.nodePublishSecretRef.name': ownSecret,
  'volumes.*.projected.sources.*.secret.name': ownSecret,
  'volumes.*.projected.sources.*.serviceAccountToken|podCertificate': never(NO_IDENTITY),
};

const NOT_THE_FETCHER = not(
  FETCHER,
  `must not be "${FETCHER}", which is the platform's own container; choose another name`,
);

export const BESIDE_THE_FETCHER: Checks = {
  'container.name': NOT_THE_FETCHER,
  'podspec.containers|initContainers.*.name': NOT_THE_FETCHER,
  'podspec.shareProcessNamespace': never(
    "is not allowed, because it would show the fetcher's keys to the pod; remove it",
  ),
};

export const INPUTS: Checks = { 'secrets.*.name': ownSecret, ...VARIABLES };

function* valuesAt(field: string, value: unknown, [step, ...rest]: string[]): Iterable<[string, unknown]> {
  if (value === undefined || value === null) return;
  if (step === undefined) yield [field, value];
  else if (step !== '*') {
    for (const key of step.split('|')) yield* valuesAt(`${field}.${key}`, Reflect.get(Object(value), key), rest);
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* valuesAt(`${field}[${index}]`, item, rest);
  }
}

function* run(checks: Checks, field: string, subject: unknown): Problems {
  for (const [path, check] of Object.entries(checks)) {
    for (const [at, value] of valuesAt(field, subject, path.split('.'))) {
      if (isBarred(value, check)) yield problem(at, check.message);
    }
  }
}

function* volumeKindSafety(field: string, volume: unknown): Problems {
  if (typeof volume !== 'object') return;
  for (const [kind, source] of Object.entries(volume ?? {})) {
    if (kind === 'name' || source === null || source === undefined || VOLUME_KINDS.includes(kind)) continue;
    const message = kind === 'hostPath' ? ESCAPES : `is not allowed; use one of ${VOLUME_KINDS.join(', ')}`;
    yield problem(`${field}.${fieldName([kind])}`, message);
  }
}

function containerSafety(field: string, container: unknown): Problems {
  return run(CONTAINER, field, container);
}

export function* podSafety(field: string, pod: unknown): Problems {
  yield* run(POD, field, pod);
  for (const [at, volume] of valuesAt(field, pod, ['volumes', '*'])) yield* volumeKindSafety(at, volume);
  for (const [at, container] of valuesAt(field, pod, ['containers|initContainers', '*'])) {
    yield* containerSafety(at, container);
  }
}

type Overrides = Pick<Environment['spec']['runtime'], 'container' | 'podspec'>;

/** For what is merged into a pod that has a fetcher: an Environment's `runtime` or `builder`. */
export function* overrideSafety(field: string, overrides: Overrides | undefined): Problems {
  yield* containerSafety(`${field}.container`, overrides?.container);
  yield* podSafety(`${field}.podspec`, overrides?.podspec);
  yield* run(BESIDE_THE_FETCHER, field, overrides);
}

/** For the Secrets that a Function is given as files and variables. */
export function inputSafety(field: string, inputs: { secrets?: unknown; env?: unknown; envFrom?: unknown }): Problems {
  return run(INPUTS, field, inputs);
}
