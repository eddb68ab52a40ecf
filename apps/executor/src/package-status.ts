import { type Package, packages, type Stored } from '@isomer/api';
import { type KubeClient, writeConditions } from '@isomer/controller';
import { hasPayload } from './revisions/package-code.ts';

const OUTCOMES = {
  none: { built: 'True', ready: 'True', reason: 'NoBuildRequired', message: 'The package needs no build.' },
  pending: {
    built: 'Unknown',
    ready: 'False',
    reason: 'BuildPending',
    message: 'There is no builder to build the source.',
  },
  failed: { built: 'False', ready: 'False', reason: 'BuildFailed', message: 'Give the package a deployment archive.' },
} as const;

/** Undefined where the status is a builder's to write. */
export function buildStatusFor({ spec, status }: Package): keyof typeof OUTCOMES | undefined {
  const current = status?.buildstatus;
  if (!hasPayload(spec.source)) return hasPayload(spec.deployment) ? 'none' : 'failed';
  if (current && current !== 'none' && current !== 'pending') return undefined;
  return hasPayload(spec.deployment) && current !== 'pending' ? 'none' : 'pending';
}

export async function writePackageStatus(client: KubeClient, pkg: Stored<Package>): Promise<void> {
  const buildstatus = buildStatusFor(pkg);
  if (!buildstatus) return;
  const { built, ready, reason, message } = OUTCOMES[buildstatus];
  const conditions = [
    { type: 'BuildSucceeded', status: built, reason, message },
    { type: 'Ready', status: ready, reason, message },
  ];
  await writeConditions(client, packages, pkg, conditions, { buildstatus });
}
