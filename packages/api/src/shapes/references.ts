import { z } from 'zod';
import { dnsLabelOrEmpty, flag, integer, text } from './fields.ts';

export const environmentReference = z
  .object({
    name: dnsLabelOrEmpty.optional(),
    namespace: z.string().describe("Empty, or this object's own namespace."),
  })
  .describe('The Environment that runs the code.');

export const functionReference = z
  .object({
    type: z.enum(['name', 'function-weights']).describe('One function, or a weighted choice among several.'),
    name: z.string().max(63).describe('A Function in the same namespace. Empty when weights are given.'),
    functionweights: z.record(z.string(), z.int()).describe('The share of calls for each Function.').nullish(),
    alias: z.string().max(63).describe('Call this FunctionAlias of the function.').optional(),
    version: z.string().max(63).describe('Call this FunctionVersion of the function.').optional(),
  })
  .describe('The function to call.');

/** A trigger's `functionref`, which alone can name a Workflow. */
export const triggerTarget = functionReference
  .extend({
    type: z
      .enum([...functionReference.shape.type.options, 'workflow'])
      .describe('One function, a weighted choice among several, or a Workflow to start.'),
    name: z.string().max(63).describe('A Function or Workflow in the same namespace. Empty when weights are given.'),
  })
  .describe('The function to call, or the Workflow to start.');

export const retryPolicy = z.object({
  maxAttempts: integer('How many tries, the first included.'),
  backoffBase: text('The wait after the first failure, such as 1s. It doubles each time.'),
  backoffCap: text('The longest wait between tries.'),
  jitter: flag('Shorten each wait by a random amount. On unless false.'),
});

export type FunctionReference = z.input<typeof triggerTarget>;
export type RetryPolicy = z.input<typeof retryPolicy>;
