import { z } from 'zod';
import { dnsLabel, dnsLabelOrEmpty, flag, int64, quantity, setOf, timestamp } from './fields.ts';
import { fissionObject, observedStatus } from './metadata.ts';

const count = (description: string) => z.int().min(1).describe(description).optional();

const quotas = z.object({
  callsPerMinute: count('Of all its functions, through all routers.'),
  concurrentCalls: count('Calls that may be waiting or running.'),
  instances: count('Pods or processes, spare ones included.'),
  functions: count('The most Functions.'),
  memoryPerFunction: quantity.describe('The highest memory limit that a function may have.').optional(),
  storedBytes: quantity.describe('Of its code, keyed state, topics and asynchronous calls.').optional(),
});

const host = z
  .string()
  .max(253)
  .regex(
    /^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
    'must be a host name in lower case with no port, such as "api.example.com" or "*.example.com"',
  );

const budget = z.object({
  amount: z
    .string()
    .regex(/^\d{1,12}(\.\d{1,4})?$/, 'must be a sum of money in quotes, such as "100" or "49.90"')
    .describe("For each period, in its plan's currency."),
  alertAt: setOf(z.int().min(1).max(1000)).max(10).describe('Percentages. The default is 80 and 100.').optional(),
  suspend: flag('Suspends the tenant from when the amount is reached until the next period.'),
});

const billing = z.object({
  plan: dnsLabel.describe('The default is the plan named "default".').optional(),
  customerReference: z.string().max(200).describe('Printed on its invoices.').optional(),
  budget: budget.optional(),
});

const spec = z.object({
  namespace: dnsLabel.min(1).describe('The namespace to serve.'),
  functionNamespace: dnsLabelOrEmpty.describe('Not used.').optional(),
  builderNamespace: dnsLabelOrEmpty.describe('Not used.').optional(),
  suspended: flag('Stops its functions, triggers and queues. Nothing is deleted.'),
  trusted: flag("The operator's own: no default memory limit, and no limits on its routes or outgoing traffic."),
  requireApiKey: flag('Every call from outside needs one of its API keys.'),
  hosts: setOf(host).max(100).describe('The hosts that its routes may name, and no other namespace may.').optional(),
  quotas: quotas.describe('Each one that is left out is no limit.').optional(),
  billing: billing.optional(),
});

const status = observedStatus.extend({
  keyGeneration: z.int().min(0).describe('Of the keys that it was admitted with.').optional(),
  usage: z
    .object({ storedBytes: int64, countedAt: timestamp })
    .describe('What it has stored, as last counted.')
    .optional(),
  budget: z
    .object({
      period: z.string(),
      amount: z.string().describe('The budget that this was judged against.'),
      alertedAt: z.int().describe('The highest percentage of `alertAt` that it has reached, or 0.'),
      exhausted: z.boolean(),
    })
    .describe('Where it stands against its budget.')
    .optional(),
});

export const tenant = fissionObject('FissionTenant', spec, status);
export type Tenant = z.input<typeof tenant>;
