import { type Package, packages, type Stored } from '@isomer/api';
import { type KubeClient, writeConditions } from '@isomer/controller';
import {
  archiveFingerprint,
  BUILD_RECORDED,
  type BuildObstacle,
  type BuildRecord,
  type BuildStatus,
  buildConditions,
  formatRecord,
  recordOf,
  sourceFingerprint,
} from '@isomer/protocol/builds';
import type { Clock } from '@isomer/service';
import { statedDigest } from './produce.ts';

const MAX_MESSAGE_LENGTH = 1000;

export interface Report {
  status: BuildStatus;
  message: string;
  obstacle?: BuildObstacle;
  /** Without it the log stays as it is. */
  log?: string | null;
  record: Pick<BuildRecord, 'builder' | 'madeFrom' | 'starts' | 'fresh'>;
}

/** Writes nothing if the status says so already, and fails with CONFLICT if `pkg` is stale. */
export function writeStatus(deps: { client: KubeClient; clock: Clock }, pkg: Stored<Package>, report: Report) {
  const { status, message, obstacle, log } = report;
  const deployment = archiveFingerprint(pkg.spec.deployment);
  const earlier = recordOf(pkg);
  const madeFrom = earlier?.deployment === deployment ? earlier.madeFrom : undefined;
  const record = formatRecord({ source: sourceFingerprint(pkg), deployment, madeFrom, ...report.record });
  const digest = statedDigest(pkg);
  const conditions = [
    ...buildConditions(status, message.slice(0, MAX_MESSAGE_LENGTH).toWellFormed(), obstacle),
    { type: BUILD_RECORDED, status: 'True', reason: 'Recorded', message: record } as const,
  ];
  const now = new Date(deps.clock.now()).toISOString().replace(/\.\d+/, '');
  return writeConditions(deps.client, packages, pkg, conditions, {
    buildstatus: status,
    buildlog: log,
    contentHash: digest ? `sha256:${digest}` : null,
    lastUpdateTimestamp: status === pkg.status?.buildstatus ? undefined : now,
  });
}
