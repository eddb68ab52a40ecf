// Kubernetes' own types, embedded in ours. Only the fields that we read are typed; the rest are kept as they come.
import { z } from 'zod';
import { flag, quantity, stringMap, text } from './fields.ts';

const objectName = z.string().default('').describe('An object in the same namespace.');
const optional = flag('Carry on if it does not exist.');
const keySelector = z.object({ name: objectName, key: z.string(), optional });
const objectSelector = z.object({ name: objectName, optional });

export const localObjectReference = z.object({ name: objectName });

export const envVar = z.object({
  name: z.string(),
  value: text('A literal value.'),
  valueFrom: z
    .looseObject({ secretKeyRef: keySelector.optional(), configMapKeyRef: keySelector.optional() })
    .describe('Takes the value from one key of a Secret or ConfigMap.')
    .optional(),
});

export const envFromSource = z.object({
  prefix: text('Put before each key to make the name of its variable.'),
  secretRef: objectSelector.optional(),
  configMapRef: objectSelector.optional(),
});

const quantities = z.record(z.string(), quantity);

export const resourceRequirements = z.looseObject({
  limits: quantities.describe('The most that may be used, by resource: cpu, memory.').optional(),
  requests: quantities.describe('What is set aside, by resource.').optional(),
});

export const container = z.looseObject({
  name: z.string(),
  image: z.string().optional(),
  command: z.array(z.string()).optional(),
  args: z.array(z.string()).optional(),
  env: z.array(envVar).optional(),
  envFrom: z.array(envFromSource).optional(),
  ports: z.array(z.looseObject({ name: z.string().optional(), containerPort: z.int32() })).optional(),
  resources: resourceRequirements.optional(),
  securityContext: z
    .looseObject({
      privileged: z.boolean().optional(),
      allowPrivilegeEscalation: z.boolean().optional(),
      capabilities: z.looseObject({ add: z.array(z.string()).optional() }).optional(),
    })
    .optional(),
});

export const podSpec = z.looseObject({
  containers: z.array(container),
  initContainers: z.array(container).optional(),
  volumes: z
    .array(z.looseObject({ name: z.string(), hostPath: z.looseObject({ path: z.string() }).optional() }))
    .optional(),
  nodeSelector: stringMap.optional(),
  hostNetwork: z.boolean().optional(),
  hostPID: z.boolean().optional(),
  hostIPC: z.boolean().optional(),
  serviceAccountName: z.string().optional(),
  serviceAccount: z.string().optional(),
});

export const hpaMetric = z.looseObject({ type: z.string() });
export const hpaBehavior = z.looseObject({});

export type EnvVar = z.input<typeof envVar>;
export type EnvFromSource = z.input<typeof envFromSource>;
export type ResourceRequirements = z.input<typeof resourceRequirements>;
export type Container = z.input<typeof container>;
export type PodSpec = z.input<typeof podSpec>;
