import { type Environment, poolSize, type Stored } from '@isomer/api';
import type { InstanceDriver, Pool } from './drivers/driver.ts';
import { isProblem } from './problem.ts';
import type { Resolution } from './revisions/resolver.ts';
import { hasCode, type NamespaceTerms, type Template } from './revisions/revision.ts';

/** A shared pod loads every function, and never leaves its pool. */
const fullSize = ({ environment, pod }: Template) => (pod?.mode === 'shared' ? 1 : poolSize(environment));

/** One pool for each Environment. Each other template that its functions need has a spare for each, up to that size. */
export function planPools(
  environments: Iterable<Stored<Environment>>,
  resolutions: Iterable<Resolution>,
  driver: Pick<InstanceDriver, 'templateFor'>,
  terms?: NamespaceTerms,
): Pool[] {
  const pools = new Map<string, Pool>();
  for (const environment of environments) {
    try {
      const template = driver.templateFor(environment, undefined, terms);
      if (!template.isIncomplete) pools.set(template.key, { template, size: fullSize(template) });
    } catch (error) {
      if (!isProblem(error)) throw error; // The status of each function that uses it says why.
    }
  }
  for (const { outcome } of resolutions) {
    if (isProblem(outcome) || !hasCode(outcome) || outcome.executorType !== 'poolmgr') continue;
    const { template, size } = pools.get(outcome.template.key) ?? { template: outcome.template, size: 0 };
    const most = fullSize(template);
    pools.set(template.key, { template, size: template.isCommon ? most : Math.min(size + 1, most) });
  }
  return [...pools.values()];
}
