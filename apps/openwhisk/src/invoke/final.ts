import { finalNames, type Parameters } from '@isomer/protocol/openwhisk';
import { isTruthy } from '../entities/action-function.ts';
import type { ResolvedAction } from '../entities/catalog.ts';
import { annotationOf } from '../entities/entity.ts';

export const finalNamesOf = ({ action, parameters }: ResolvedAction) =>
  isTruthy(annotationOf(action, 'final')) ? finalNames(parameters) : [];

/** Why the payload may not be given to the action, if it may not. */
export function finalRefusal(resolved: ResolvedAction, payload: Parameters): string | undefined {
  const taken = finalNamesOf(resolved).filter((name) => Object.hasOwn(payload, name));
  if (taken.length === 0) return undefined;
  return `Request defines parameters that are not allowed (e.g., reserved properties): ${taken.join(', ')}.`;
}
