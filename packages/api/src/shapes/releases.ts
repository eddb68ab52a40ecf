import { z } from 'zod';
import { int64, integer, sha256Digest, text, timestamp } from './fields.ts';
import { functionSpec } from './function.ts';
import { API_VERSION, conditions, fissionObject, kubeObject } from './metadata.ts';

const functionName = z.string().max(63).describe('The Function that this belongs to.');

const versionSpec = z.object({
  functionName,
  functionUID: z.string().describe("The Function's uid when this was published."),
  functionGeneration: int64.describe("The Function's generation when this was published."),
  sequence: int64.min(1).describe('The number of the version.'),
  snapshot: functionSpec.describe("The Function's spec when this was published."),
  packageDigest: z.string().describe('Identifies the code.'),
  envObservedGeneration: int64.describe("The Environment's generation then. A record, not a pin.").optional(),
  envRuntimeImage: text("The Environment's image then. A record, not a pin."),
  publishedAt: timestamp,
});

const aliasSpec = z.object({
  functionName,
  version: text('The FunctionVersion to call.'),
  packageDigest: sha256Digest.describe('Call the newest version that has this code.').optional(),
  weight: z.int().min(0).max(100).describe('The percentage of calls for the primary target.').optional(),
  secondaryVersion: text('The FunctionVersion that gets the other calls.'),
});

const aliasStatus = z.object({
  resolvedVersion: text('The version that the alias stands for now.'),
  history: z
    .array(z.object({ version: z.string(), packageDigest: z.string().optional(), switchedAt: timestamp }))
    .describe('Earlier targets, oldest first.')
    .optional(),
  conditions,
});

const canarySpec = z.object({
  trigger: z.string().describe('The HTTPTrigger whose traffic moves.'),
  newfunction: z.string().describe('The Function or FunctionVersion that gains traffic.'),
  oldfunction: z.string().describe('The Function or FunctionVersion that loses it.'),
  weightincrement: integer('Percentage points moved in each step.'),
  duration: text('The time between steps, such as 2m.'),
  failurethreshold: integer('Roll back when more than this percentage of calls fail.'),
  failureType: text('Always status-code.'),
});

const routerReading = z.object({ epoch: z.string(), calls: int64, errors: int64 });

const canaryProgress = z.object({
  trigger: z.string().describe('This and the next two are from the spec that the rollout began with.'),
  oldfunction: z.string(),
  newfunction: z.string(),
  alias: z.string().describe("The FunctionAlias that moves. Empty if the trigger's weights do."),
  step: z.int().describe('Counts from 1.'),
  weight: z.int().describe("The new side's percentage of calls in this step."),
  previousWeight: z.int().describe('Its percentage before this step.'),
  phase: z.enum(['moving', 'observing', 'ended']).describe('moving: the weight may not have been set yet.'),
  outcome: z.enum(['', 'succeeded', 'failed', 'aborted']).describe('Set when this move is the last.'),
  since: timestamp.describe('When the step began.'),
  calls: int64.describe("The new side's calls in this step."),
  failures: int64.describe('Those of them that failed.'),
  routers: z.array(routerReading).describe("Each router's own counts when they were last read."),
});

const canaryStatus = z.object({
  status: text('pending, succeeded, failed or aborted.'),
  progress: canaryProgress.describe('How far the rollout has come.').optional(),
  conditions,
});

export const functionVersion = kubeObject(API_VERSION, 'FunctionVersion', { spec: versionSpec });
export const functionAlias = fissionObject('FunctionAlias', aliasSpec, aliasStatus);
export const canaryConfig = fissionObject('CanaryConfig', canarySpec, canaryStatus);

export type FunctionVersion = z.input<typeof functionVersion>;
export type FunctionAlias = z.input<typeof functionAlias>;
export type CanaryConfig = z.input<typeof canaryConfig>;
export type CanaryProgress = z.input<typeof canaryProgress>;
