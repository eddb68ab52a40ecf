import type { FunctionReference } from '@isomer/api';
import { releaseOf } from '@isomer/protocol/versions';

export interface Callee {
  /** Empty for a workflow. */
  functionName: string;
  /** One of its aliases or versions. */
  release?: string | undefined;
  /** A call starts a run of this, with the body as its input. */
  workflow?: string | undefined;
}

export const NO_CALLEE = 'spec.functionref must name one function or workflow: use type "name" or "workflow".';

export function calleeOf(reference: FunctionReference | undefined): Callee | undefined {
  if (!reference?.name) return undefined;
  if (reference.type === 'workflow') return { functionName: '', workflow: reference.name };
  return reference.type === 'name' ? { functionName: reference.name, release: releaseOf(reference) } : undefined;
}
