import { z } from 'zod';
import { flag, int64, text } from './fields.ts';
import { fissionObject, observedStatus } from './metadata.ts';
import { container, podSpec, resourceRequirements } from './pod.ts';

const overrides = {
  container: container.describe('Merged over the generated container.').optional(),
  podspec: podSpec.describe('Merged over the generated pod.').optional(),
};

const spec = z.object({
  version: z.int().min(1).max(3).describe('1: single files. 2: archives and builders too. 3: poolsize counts too.'),
  runtime: z.object({ image: z.string().describe('The image that runs functions.'), ...overrides }),
  builder: z
    .object({
      image: text('The image that builds source archives. Empty: no builder.'),
      command: text('The build command for Packages that name none.'),
      ...overrides,
    })
    .optional(),
  poolsize: z.int().min(0).describe('Warm instances to keep ready, in version 3.').optional(),
  allowedFunctionsPerContainer: z
    .enum(['single', 'infinite'])
    .describe('Whether an instance serves one function or all of them.')
    .optional(),
  allowAccessToExternalNetwork: flag('Leave the Istio sidecar out of the pods.'),
  resources: resourceRequirements.describe('CPU and memory of each instance.').optional(),
  terminationGracePeriod: int64.min(0).default(90).describe('Seconds that an instance gets to finish its calls.'),
  keeparchive: flag('Hand the runtime the archive itself, not its unpacked files.'),
  imagepullsecret: text('The Secret with which both images are pulled.'),
});

export const environment = fissionObject('Environment', spec, observedStatus);
export type Environment = z.input<typeof environment>;
