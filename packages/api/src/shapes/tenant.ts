import { z } from 'zod';
import { dnsLabel, dnsLabelOrEmpty } from './fields.ts';
import { fissionObject, observedStatus } from './metadata.ts';

const spec = z.object({
  namespace: dnsLabel.min(1).describe('The namespace to serve.'),
  functionNamespace: dnsLabelOrEmpty.describe('Not used.').optional(),
  builderNamespace: dnsLabelOrEmpty.describe('Not used.').optional(),
});

export const tenant = fissionObject('FissionTenant', spec, observedStatus);
export type Tenant = z.input<typeof tenant>;
