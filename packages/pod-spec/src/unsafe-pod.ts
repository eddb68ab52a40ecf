import { describeProblems, type Problem } from '@isomer/api';
import { PlatformError } from '@isomer/service';

/** The message goes into a status condition, which is no place for hundreds. */
const MAX_PROBLEMS_NAMED = 5;

/** No pod may be made from this object until its owner changes it. */
export class UnsafePod extends PlatformError {
  /** `subject` is such as `Environment "node"`. */
  constructor(subject: string, problems: readonly Problem[]) {
    const named = problems.slice(0, MAX_PROBLEMS_NAMED).map((problem) => `${describeProblems([problem])}.`);
    const rest = problems.length - named.length;
    super('UnsafePod', `${subject} cannot have a pod. ${named.join(' ')}${rest > 0 ? ` There are ${rest} more.` : ''}`);
  }
}

export function refuse(subject: string, problems: Iterable<Problem>): void {
  const all = [...problems];
  if (all.length > 0) throw new UnsafePod(subject, all);
}
