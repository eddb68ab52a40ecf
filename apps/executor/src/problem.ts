import { describeError, errorCode, PlatformError } from '@isomer/service';

const REASONS = [
  'LoadFailed',
  'EnvironmentNotFound',
  'PackageNotFound',
  'PackageNotBuilt',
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
] as const;
export type ProblemReason = (typeof REASONS)[number];

/** Why a function cannot run. Its code becomes the reason of the Function's `Ready` condition. */
export class Problem extends PlatformError {
  declare readonly code: ProblemReason;

  constructor(reason: ProblemReason, message: string) {
    super(reason, message);
  }
}

export function isProblem(error: unknown): error is Problem {
  return REASONS.some((reason) => reason === errorCode(error));
}

export function asProblem(error: unknown, otherwise: ProblemReason): Problem {
  if (isProblem(error)) return error;
  return new Problem(errorCode(error) === 'CHECKSUM_MISMATCH' ? 'ChecksumMismatch' : otherwise, describeError(error));
}
