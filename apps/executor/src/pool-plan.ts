import { type Environment, poolSize, type Stored } from '@isomer/api';
import type { InstanceDriver, Pool } from './drivers/driver.ts';
import { isProblem } from './problem.ts';
import type { Resolution } from './revisions/resolver.ts';
import { hasCode, type Template } from './revisions/revision.ts';

/** One pool for each Environment, and one more for each other template that some function of it needs. */
export function planPools(
  environments: Iterable<Stored<Environment>>,
  resolutions: Iterable<Resolution>,
  driver: Pick<InstanceDriver, 'templateFor'>,
): Pool[] {
  const templates = new Map<string, Template>();
  for (const environment of environments) {
    try {
      const template = driver.templateFor(environment);
      templates.set(template.key, template);
    } catch (error) {
      if (!isProblem(error)) throw error; // The status of each function that uses it says why.
    }
  }
  for (const { outcome } of resolutions) {
    if (isProblem(outcome) || !hasCode(outcome) || templates.has(outcome.template.key)) continue;
    if (outcome.executorType === 'poolmgr') templates.set(outcome.template.key, outcome.template);
  }
  return [...templates.values()].map((template) => ({ template, size: poolSize(template.environment) }));
}
