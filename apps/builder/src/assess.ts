// What a Package with source needs. Nothing here reads or writes.
import type { Environment, Package } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import {
  archiveFingerprint,
  BUILD_SUCCEEDED,
  type BuildObstacle,
  hasBuilder,
  hasPayload,
  isRecordCurrent,
  recordOf,
} from '@isomer/protocol/builds';

/** `afresh` is a build that was asked for though nothing has changed. The last three are statuses that stand. */
export type Need = 'build' | 'afresh' | 'none' | 'succeeded' | 'failed';

/** A Package that is new, was restored from a backup, or was built by Fission. */
function firstSight({ metadata, spec, status }: Package): Need {
  const current = status?.buildstatus;
  const judged = findCondition(status?.conditions, BUILD_SUCCEEDED)?.observedGeneration ?? (current ? undefined : 1);
  // Fission's own write of the result moves the generation on.
  const hasChanged = current !== 'succeeded' && judged !== undefined && judged < (metadata.generation ?? 1);
  if (hasChanged || current === 'pending' || current === 'running') return 'build';
  if (current === 'failed') return current;
  return hasPayload(spec.deployment) ? current || 'none' : 'build';
}

export function assess(pkg: Package, environment: Environment | undefined): Need {
  const record = recordOf(pkg);
  if (!record) return firstSight(pkg);
  const { deployment } = pkg.spec;
  const current = pkg.status?.buildstatus || 'pending';
  if (!isRecordCurrent(pkg, environment) || current === 'running') return 'build';
  if (hasPayload(deployment) && record.deployment !== archiveFingerprint(deployment)) return 'none';
  if (current === 'pending') {
    // A client writes that one field, and leaves the conditions as they were.
    return findCondition(pkg.status?.conditions, BUILD_SUCCEEDED)?.status === 'True' ? 'afresh' : 'build';
  }
  return current === 'failed' || hasPayload(deployment) ? current : 'build';
}

export interface Obstacle {
  obstacle: BuildObstacle;
  message: string;
}

export function obstacleTo(
  pkg: Package,
  environment: Environment | undefined,
  isSuspended = false,
): Obstacle | undefined {
  const { name } = pkg.spec.environment;
  if (isSuspended) {
    return { obstacle: 'TenantSuspended', message: 'The tenant is suspended. The build starts when it is resumed.' };
  }
  if (!environment) {
    const message = `There is no Environment "${name}". The build starts when it is created.`;
    return { obstacle: 'EnvironmentNotFound', message };
  }
  if (hasBuilder(environment)) return undefined;
  const message =
    environment.spec.version === 1
      ? `Environment "${name}" is of version 1, which has no builder. Use one of version 2 or 3.`
      : `Environment "${name}" has no builder. Give it one with "isomer env update --name ${name} --builder IMAGE".`;
  return { obstacle: 'NoBuilder', message };
}
