import { type Environment, functionSettings, poolSize, type Stored } from '@isomer/api';
import type { InstanceDriver, Pool } from './drivers/driver.ts';
import { isProblem } from './problem.ts';
import type { Resolution } from './revisions/resolver.ts';
import { type Template, templateFor } from './revisions/revision.ts';

function canRun(driver: Pick<InstanceDriver, 'check'>, template: Template): boolean {
  try {
    driver.check(template);
    return true;
  } catch {
    return false; // The status of each function that uses it says why.
  }
}

/** One pool for each Environment, and one more for each memory limit that some function of it has. */
export function planPools(
  environments: Iterable<Stored<Environment>>,
  resolutions: Iterable<Resolution>,
  driver: Pick<InstanceDriver, 'check'>,
): Pool[] {
  const templates = new Map<string, Template>();
  for (const environment of environments) {
    const template = templateFor(environment);
    if (canRun(driver, template)) templates.set(template.key, template);
  }
  for (const { fn, outcome } of resolutions) {
    if (isProblem(outcome) || templates.has(outcome.template.key)) continue;
    if (functionSettings(fn).executorType === 'poolmgr') templates.set(outcome.template.key, outcome.template);
  }
  return [...templates.values()].map((template) => ({ template, size: poolSize(template.environment) }));
}
