import { z } from 'zod';
import { anyJson, dnsLabel, dnsLabelOrEmpty, flag, int64, integer, keyedList, text } from './fields.ts';
import { fissionObject, observedStatus } from './metadata.ts';
import { envFromSource, envVar, hpaBehavior, hpaMetric, podSpec, resourceRequirements } from './pod.ts';
import { environmentReference, functionReference, retryPolicy } from './references.ts';

const mountedObject = z.object({
  name: dnsLabel,
  namespace: z.string().describe("The Function's own namespace."),
  mountPath: text('The folder for its files, under /secrets or /configs. By default <namespace>/<name>.'),
});

const packageUse = z.object({
  packageref: z
    .object({
      name: dnsLabelOrEmpty.optional(),
      namespace: text("Empty, or the Function's own namespace."),
      resourceversion: text('Changing this reloads the function. The current Package is always the one used.'),
    })
    .describe('The Package that holds the code.')
    .optional(),
  functionName: text('The entry point, in the form that the runtime expects.'),
});

const executionStrategy = z.object({
  ExecutorType: text('poolmgr (the default), newdeploy or container.'),
  MinScale: integer('newdeploy and container: instances kept when idle.'),
  MaxScale: integer('newdeploy and container: the most instances.'),
  TargetCPUPercent: integer('Deprecated: use hpaMetrics.'),
  SpecializationTimeout: integer('Seconds allowed for loading the code; never less than 120.'),
  hpaMetrics: z.array(hpaMetric).describe('What the autoscaler follows.').optional(),
  hpaBehavior: hpaBehavior.describe('How fast the autoscaler moves.').optional(),
});

const streaming = z.object({
  protocol: z.enum(['auto', 'sse', 'chunked', 'websocket']).default('auto'),
  idleTimeoutSeconds: z.int().min(0).describe('The longest silence; 60 by default.').optional(),
  maxDurationSeconds: z.int().min(0).describe('The longest life of a stream; 0 is no limit.').optional(),
});

const tool = z.object({
  description: text('Tells a model what the tool does.'),
  inputSchema: anyJson.describe('The JSON Schema of the arguments.').optional(),
  toolName: z
    .string()
    .regex(/^[a-zA-Z0-9_-]{1,64}$/, 'must be 1 to 64 letters, digits, "_" and "-"')
    .describe('By default <namespace>-<function>.')
    .optional(),
  alias: z.string().max(63).describe('Serve the tool from this FunctionAlias.').optional(),
});

const state = z.object({
  keyspace: z
    .string()
    .max(63)
    .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be lower-case letters, digits, "-" and ".", such as "carts"')
    .describe("Functions that name the same keyspace share it. By default the function's name.")
    .optional(),
  defaultTTL: text('How long a key lives when its write does not say.'),
  maxValueBytes: int64.min(0).describe('The largest value; 0 means 256 KiB.').optional(),
  maxKeys: int64.min(0).describe('The most keys; 0 means 10,000.').optional(),
  backend: text('Not used.'),
  sticky: z
    .object({ source: z.enum(['header', 'queryparam']), name: z.string() })
    .describe('Calls that agree in this value prefer the same instance.')
    .optional(),
});

const destination = z.object({
  function: functionReference.optional(),
  topic: z
    .object({
      messageQueueType: z.string().describe('statestore or kafka.'),
      topic: z
        .string()
        .max(249)
        .regex(/^[a-zA-Z0-9._-]+$/, 'must be letters, digits, ".", "_" and "-"'),
    })
    .describe('The topic to publish to.')
    .optional(),
});

const invocation = z.object({
  retry: retryPolicy.optional(),
  maxAge: text('A call still undelivered after this long is given up; 6h by default.'),
  onSuccess: destination.describe('Gets the result of a call that worked.').optional(),
  onFailure: destination.describe('Gets a call that was given up.').optional(),
});

const provisionedWindow = z.object({
  name: z.string().min(1).max(63),
  start: z.string().min(1).describe('A cron expression for when the window opens.'),
  duration: z
    .string()
    .regex(/^[0-9]+(ns|us|µs|ms|s|m|h)$/, 'must be a whole number and one unit, such as "90m"')
    .describe('How long it stays open.'),
  target: z.int().min(0).describe('Replaces the usual target while it is open.'),
});

const provisionedConcurrency = z.object({
  target: z.int().min(1).describe('Instances kept loaded.'),
  windows: keyedList(provisionedWindow, 'name').max(32).optional(),
});

const versioning = z.object({
  mode: z.enum(['auto', 'manual']).default('auto').describe('Whether each change publishes a version.'),
  retain: z.int().min(1).describe('Versions to keep; 10 by default.').optional(),
});

export const functionSpec = z.object({
  environment: environmentReference,
  package: packageUse,
  secrets: keyedList(mountedObject, 'name').describe('Secrets given to the function as files.').nullish(),
  configmaps: keyedList(mountedObject, 'name').describe('ConfigMaps given to the function as files.').nullish(),
  env: z.array(envVar).describe("The function's environment variables.").nullish(),
  envFrom: z.array(envFromSource).describe('Secrets and ConfigMaps whose keys all become variables.').nullish(),
  resources: resourceRequirements.describe("Overrides the Environment's CPU and memory.").optional(),
  InvokeStrategy: z.object({
    StrategyType: text('Empty or "execution".'),
    ExecutionStrategy: executionStrategy.describe('How instances are made and scaled.').optional(),
  }),
  functionTimeout: integer('Seconds allowed for a call; 60 by default.'),
  idletimeout: integer('Seconds before an idle instance ends; 120 by default.'),
  concurrency: integer('poolmgr: the most instances; 500 by default.'),
  requestsPerPod: integer('poolmgr: calls that one instance runs at once; 1 by default.'),
  onceOnly: flag('poolmgr: a fresh instance for every call.'),
  retainPods: integer('poolmgr: instances kept however long they idle.'),
  podspec: podSpec.describe('container: the pod to run.').optional(),
  streaming: streaming.describe('Present, even empty: replies stream, under these limits.').optional(),
  tool: tool.describe('Offers the function as an MCP tool.').optional(),
  state: state.describe('Gives the function a key-value store.').optional(),
  invocation: invocation.describe('How asynchronous calls are retried and reported.').optional(),
  provisionedConcurrency: provisionedConcurrency.describe('poolmgr: loads instances ahead of calls.').optional(),
  versioning: versioning.describe('Publishes and prunes FunctionVersions.').optional(),
});

const status = observedStatus.extend({
  provisionedReady: integer('Provisioned instances that are ready.'),
  provisionedTarget: integer('Provisioned instances wanted now.'),
  provisionedSpecTarget: integer('Provisioned instances wanted outside any window.'),
});

export const fissionFunction = fissionObject('Function', functionSpec, status);
export type FissionFunction = z.input<typeof fissionFunction>;
export type FunctionSpec = z.input<typeof functionSpec>;
export type MountedObject = z.input<typeof mountedObject>;
export type Destination = z.input<typeof destination>;
