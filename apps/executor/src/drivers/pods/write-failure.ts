import { describeError, errorCode } from '@isomer/service';
import { Problem } from '../../problem.ts';

/** What to tell a function's owner of a write that failed. Undefined if it may well work next time. */
export function problemWithWrite(error: unknown): Problem | undefined {
  const code = errorCode(error);
  if (code === 'INVALID') return new Problem('InvalidSpec', `Kubernetes refused it: ${describeError(error)}`);
  if (code !== 'FORBIDDEN') return undefined;
  return new Problem('RuntimeUnavailable', `Kubernetes refused it: ${describeError(error)}`);
}
