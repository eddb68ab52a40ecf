import type { Problems } from '../problem.ts';
import type { Tenant } from '../shapes/tenant.ts';
import { immutable } from './common.ts';

export function* tenantRules({ spec }: Tenant, previous: Tenant | undefined): Problems {
  if (previous) yield* immutable('spec.namespace', spec.namespace, previous.spec.namespace);
}
