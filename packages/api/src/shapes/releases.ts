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

const canaryStatus = z.object({ status: text('pending, succeeded, failed or aborted.'), conditions });

export const functionVersion = kubeObject(API_VERSION, 'FunctionVersion', { spec: versionSpec });
export const functionAlias = fissionObject('FunctionAlias', aliasSpec, aliasStatus);
export const canaryConfig = fissionObject('CanaryConfig', canarySpec, canaryStatus);

export type FunctionVersion = z.input<typeof functionVersion>;
export type FunctionAlias = z.input<typeof functionAlias>;
export type CanaryConfig = z.input<typeof canaryConfig>;
