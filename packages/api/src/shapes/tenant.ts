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

const spec = z.object({
  namespace: dnsLabel.min(1).describe('The namespace to serve.'),
  functionNamespace: dnsLabelOrEmpty.describe('Not used.').optional(),
  builderNamespace: dnsLabelOrEmpty.describe('Not used.').optional(),
  suspended: flag('Stops its functions, triggers and queues. Nothing is deleted.'),
  trusted: flag("The operator's own: no default memory limit, and no limits on its routes or outgoing traffic."),
  requireApiKey: flag('Every call from outside needs one of its API keys.'),
  hosts: setOf(host).max(100).describe('The hosts that its routes may name, and no other namespace may.').optional(),
  quotas: quotas.describe('Each one that is left out is no limit.').optional(),
});

const status = observedStatus.extend({
  usage: z
    .object({ storedBytes: int64, countedAt: timestamp })
    .describe('What it has stored, as last counted.')
    .optional(),
});

export const tenant = fissionObject('FissionTenant', spec, status);
export type Tenant = z.input<typeof tenant>;
