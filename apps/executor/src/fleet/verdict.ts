import type { Problem } from '../problem.ts';
import type { RevisionState } from './revision-state.ts';

/** What the Function's `Ready` condition should say. */
export interface Verdict {
  ready: boolean;
  reason: string;
  message: string;
}

export const FALLBACK_NOTE = '\nThe previous code keeps serving.';

export interface Situation {
  revisions: RevisionState;
  isServing: boolean;
  /** New code is loading, or is about to. */
  isChanging: boolean;
  /** What keeps the function from its instances, other than a failure to load. */
  obstacle: Problem | undefined;
}

/** Undefined until the last change has been rolled out or has failed. */
export function verdictOn({ revisions, isServing, isChanging, obstacle }: Situation): Verdict | undefined {
  const { problem, isProven, hasFallback } = revisions;
  if (problem && !(isProven && isServing)) {
    const note = !isProven && (isServing || hasFallback) ? FALLBACK_NOTE : '';
    return { ready: false, reason: problem.code, message: problem.message + note };
  }
  if (obstacle) return { ready: false, reason: obstacle.code, message: obstacle.message };
  if (isChanging) return undefined;
  if (isProven) return { ready: true, reason: 'Available', message: 'The code has loaded.' };
  return { ready: true, reason: 'PackageReady', message: 'The code will be loaded by the first call.' };
}
