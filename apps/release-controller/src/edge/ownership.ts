// The objects of all namespaces' triggers share the router's namespace, which owner references cannot leave.
// So names and labels say whose an object is.
import { createHash } from 'node:crypto';
import { type KubeObject, objectKey } from '@isomer/api';

export interface TriggerRef {
  namespace: string;
  name: string;
}

const MAX_NAME = 253;
const MAX_LABEL = 63;
const HASH_LENGTH = 10;
/** The trigger's name in full, which may be too long for its label. */
export const TRIGGER_NAME_ANNOTATION = 'isomer.dev/trigger-name';

function withHash(text: string, of: string, maxLength: number): string {
  const hash = createHash('sha256').update(of).digest('hex').slice(0, HASH_LENGTH);
  return `${text.slice(0, maxLength - HASH_LENGTH - 1).replace(/\.$/, '')}-${hash}`;
}

export function labelValue(name: string): string {
  return name.length <= MAX_LABEL ? name : withHash(name, name, MAX_LABEL);
}

/** In order of preference: the trigger's own name, then one that also depends on its namespace. */
export function namesFor(trigger: TriggerRef): string[] {
  return [trigger.name, withHash(trigger.name, objectKey(trigger), MAX_NAME)];
}

export function ownerLabels({ namespace, name }: TriggerRef): Record<string, string> {
  return { triggerName: labelValue(name), triggerNamespace: namespace };
}

/**
 * The key of the trigger that an object was made for, by us or by Fission. A copy under another name is nobody's, and
 * neither is an object that another controller has claimed.
 */
export function ownerOf({ metadata }: KubeObject): string | undefined {
  const { triggerName, triggerNamespace: namespace } = metadata.labels ?? {};
  if (!triggerName || !namespace || metadata.ownerReferences?.some((owner) => owner.controller)) return undefined;
  // Fission copied any annotation that a trigger asked for, so ours counts only if the label agrees.
  const fullName = metadata.annotations?.[TRIGGER_NAME_ANNOTATION];
  const trigger = { namespace, name: fullName && labelValue(fullName) === triggerName ? fullName : triggerName };
  return namesFor(trigger).includes(metadata.name) ? objectKey(trigger) : undefined;
}
