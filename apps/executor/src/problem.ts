import { describeError, errorCode, PlatformError } from '@isomer/service';
import { redactText, secretsIn, spellingsOf } from '@isomer/service/redact';
import type { Revision } from './revisions/revision.ts';

const REASONS = [
  'LoadFailed',
  'EnvironmentNotFound',
  'PackageNotFound',
  'PackageNotBuilt',
  'PackageBuildFailed',
  'PackageUnavailable',
  'ChecksumMismatch',
  'SecretNotFound',
  'ConfigMapNotFound',
  'KeyNotFound',
  'RuntimeUnavailable',
  'NeedsCluster',
  'InvalidVariable',
  'MountConflict',
  'CrashLoop',
  'AtCapacity',
  'InvalidSpec',
  'TenantSuspended',
  'QuotaExceeded',
] as const;
export type ProblemReason = (typeof REASONS)[number];

type Quota = 'instances' | 'functions' | 'memoryPerFunction';

/** Why a function cannot run. Its code becomes the reason of the Function's `Ready` condition. */
export class Problem extends PlatformError {
  declare readonly code: ProblemReason;
  readonly quota: Quota | undefined;

  constructor(reason: ProblemReason, message: string, quota?: Quota) {
    super(reason, message);
    this.quota = quota;
  }

  /** Whether older code may not serve either. */
  get stopsFunction(): boolean {
    return this.code === 'TenantSuspended' || this.quota === 'functions';
  }
}

export function overQuota(quota: Quota, message: string): Problem {
  return new Problem('QuotaExceeded', message, quota);
}

export function isProblem(error: unknown): error is Problem {
  return REASONS.some((reason) => reason === errorCode(error));
}

export function asProblem(error: unknown, otherwise: ProblemReason): Problem {
  if (isProblem(error)) return error;
  return new Problem(errorCode(error) === 'CHECKSUM_MISMATCH' ? 'ChecksumMismatch' : otherwise, describeError(error));
}

/** What code throws as it loads may quote its Secrets, and goes on to a status, to logs and to history. */
export function withoutSecrets(problem: Problem, { secretValues = [], variables }: Revision): Problem {
  if (problem.code !== 'LoadFailed') return problem;
  const known = spellingsOf([
    ...secretValues.map((value) => Buffer.from(value, 'base64').toString()),
    ...secretsIn(variables),
  ]);
  return new Problem(problem.code, redactText(problem.message, known));
}
