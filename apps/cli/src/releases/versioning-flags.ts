import type { FunctionSpec } from '@isomer/api';
import { choice, integer, type Values } from '../framework/flags.ts';
import { assignGiven, usageError } from '../resources/shared-flags.ts';

export const versioningFlags = {
  versioning: choice(
    ['auto', 'manual', 'off'],
    'auto publishes a version at each change; auto and manual prune old ones',
  ),
  'retain-versions': integer('count', 'the newest versions that pruning keeps (default: 10)', { min: 1 }),
};

export function applyVersioning(spec: FunctionSpec, flags: Values<typeof versioningFlags>): void {
  const { versioning: mode, 'retain-versions': retain } = flags;
  if (retain !== undefined && (mode === 'off' || !(mode || spec.versioning))) {
    throw usageError('--retain-versions needs versioning.', 'Add --versioning auto or --versioning manual.');
  }
  if (mode === 'off') delete spec.versioning;
  else if (mode || retain) spec.versioning = assignGiven(spec.versioning ?? {}, { mode, retain });
}
