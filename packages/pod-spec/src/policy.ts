import { describeProblems, isRecord } from '@isomer/api';
import type { FunctionServices } from '@isomer/protocol/runtime';
import { describeError, PlatformError } from '@isomer/service';
import { parseYaml } from '@isomer/service/yaml';
import type { V1LocalObjectReference, V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { z } from 'zod';
import { canonical, setFields } from './json.ts';
import { resourcesShape, shapeProblems, tenantPodShape } from './shapes.ts';

export type OperatorPodSpec = Partial<V1PodSpec>;

/** What the operator decides about the pods that run tenant code. */
export interface PodPolicy {
  fetcher: { image: string; pullPolicy?: string; resources?: V1ResourceRequirements };
  storageUrl: string;
  /** From the executor's settings, and not from the policy's file. */
  services?: FunctionServices;
  runtimePullPolicy?: string;
  imagePullSecrets?: V1LocalObjectReference[];
  runtimePodSpec?: OperatorPodSpec;
  /** Builders get `runtimePodSpec` if this is absent, or a build would be a way out of the functions' sandbox. */
  builderPodSpec?: OperatorPodSpec;
}

const pullPolicy = z.enum(['Always', 'IfNotPresent', 'Never', '']).optional();

// Strict, because a misspelt runtimeClassName must not leave tenants outside their sandbox.
const operatorPodShape = z.strictObject({
  ...tenantPodShape.shape,
  ...z
    .object({
      automountServiceAccountToken: z.literal(false, 'must be false, because functions get no Kubernetes token'),
      securityContext: z.looseObject({}),
      serviceAccountName: z.string(),
      nodeName: z.string(),
      priorityClassName: z.string(),
      priority: z.int(),
      preemptionPolicy: z.string(),
      restartPolicy: z.literal('Always'),
      hostUsers: z.boolean(),
      setHostnameAsFQDN: z.boolean(),
      os: z.looseObject({}),
      resources: resourcesShape,
      readinessGates: z.array(z.looseObject({})),
      resourceClaims: z.array(z.looseObject({})),
    })
    .partial().shape,
});

const policyShape = z.strictObject({
  fetcher: z.strictObject({ image: z.string().min(1), pullPolicy, resources: resourcesShape.optional() }),
  storageUrl: z.url({ protocol: /^https?$/ }),
  runtimePullPolicy: pullPolicy,
  imagePullSecrets: z
    .array(z.union([z.object({ name: z.string() }), z.string().transform((name) => ({ name }))]))
    .optional(),
  runtimePodSpec: operatorPodShape.optional(),
  builderPodSpec: operatorPodShape.optional(),
});

function invalid(reason: string): PlatformError {
  return new PlatformError('InvalidPodPolicy', `The pod policy is not valid.\n${reason}\n`, {
    hint: "Correct the chart's values: docs/isolation.md describes them.",
  });
}

function readYaml(text: string): unknown {
  try {
    return parseYaml(text, { merge: true });
  } catch (error) {
    throw invalid(describeError(error));
  }
}

export function parsePodPolicy(yaml: string): PodPolicy {
  const document = readYaml(yaml);
  if (!isRecord(document)) throw invalid('It must be a YAML map with at least fetcher.image and storageUrl.');
  const result = policyShape.safeParse(canonical(document));
  if (!result.success) throw invalid(describeProblems(shapeProblems('', result.error)));
  return setFields({ ...result.data, fetcher: setFields(result.data.fetcher) }) as PodPolicy;
}
