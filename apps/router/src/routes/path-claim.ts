import { type HttpTrigger, objectKey, type Stored } from '@isomer/api';
import type { ConditionUpdate } from '@isomer/controller';
import { firstSegmentOf, orderOf, patternOf } from './route.ts';

/** What a trigger without a host asks of the paths that all namespaces share. */
export interface PathClaim {
  key: string;
  namespace: string;
  isConfined: boolean;
  /** Its first segment or, for a template, the text before the variable. */
  segment: string;
  isTemplate: boolean;
  /** Undefined for a claim that goes after all that have a time. */
  since: string | undefined;
  order: string;
}

const PATH_HELD = 'PathHeld';
/** This message is read back, so rewording it would cost every tenant its seniority. */
const HELD = /^This namespace has held \/(\S+) since (\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)\.$/;

export const heldCondition = (segment: string, since: string): ConditionUpdate => ({
  type: PATH_HELD,
  status: 'True',
  reason: 'FirstToUse',
  message: `This namespace has held /${segment} since ${since}.`,
});

export const NOT_HELD: ConditionUpdate = {
  type: PATH_HELD,
  status: 'False',
  reason: 'NotHeld',
  message: 'This trigger holds no shared path.',
};

export const recordOf = ({ status }: HttpTrigger) => status?.conditions?.find(({ type }) => type === PATH_HELD);

/**
 * A tenant's trigger cannot go by its creation time alone: an old one could be edited onto another's path, or be left
 * waiting there until the holder replaces its routes. So its status, which a tenant cannot write, has the last word.
 */
function tenantsSince(trigger: Stored<HttpTrigger>, segment: string): string | undefined {
  const { generation, creationTimestamp } = trigger.metadata;
  const record = recordOf(trigger);
  if (!record) return generation === 1 ? creationTimestamp : undefined;
  const [, held, since] = (record.status === 'True' && HELD.exec(record.message ?? '')) || [];
  return held === segment ? since : undefined;
}

/** It does not depend on the trigger's function, so that replacing a function gives no path away. */
export function pathClaimOf(trigger: Stored<HttpTrigger>, isConfined: boolean): PathClaim | undefined {
  if (trigger.spec.host) return undefined;
  const { namespace, creationTimestamp } = trigger.metadata;
  const { segment, isTemplate } = firstSegmentOf(patternOf(trigger));
  const since = isConfined ? tenantsSince(trigger, segment) : creationTimestamp;
  const order = `${since ?? '~'} ${orderOf(trigger)}`;
  return { key: objectKey(trigger), namespace, isConfined, segment, isTemplate, since, order };
}
