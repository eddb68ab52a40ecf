import { quote, type Stored, type TimeTrigger, type WatchTrigger } from '@isomer/api';
import { DEFAULT_EVENT_RETRIES, EVENT_ANNOTATIONS, MAX_EVENT_RETRIES } from '@isomer/protocol/event-triggers';
import { type Callee, calleeOf, NO_CALLEE } from '@isomer/router-client';
import type { Trouble } from './context.ts';

export type Trigger = TimeTrigger | WatchTrigger;

/** A trigger whose spec has been checked. */
export interface Binding extends Callee {
  namespace: string;
  name: string;
  uid: string;
  maxRetries: number;
  method?: string;
  subpath?: string;
}

export const invalidSpec = (message: string): Trouble => ({ reason: 'InvalidSpec', message });

export const invalidAnnotation = (name: string, value: string, expected: string) =>
  invalidSpec(`The annotation ${name} is ${quote(value)}. Make it ${expected}, or remove it.`);

/** An empty one counts as absent. */
export function annotationOf({ metadata }: Trigger, name: string): string | undefined {
  return metadata.annotations?.[name]?.trim().toLowerCase() || undefined;
}

export function bindingOf(trigger: Stored<TimeTrigger> | Stored<WatchTrigger>): Binding | Trouble {
  const { namespace, name, uid } = trigger.metadata;
  const callee = calleeOf(trigger.spec.functionref);
  if (!callee) return invalidSpec(NO_CALLEE);
  const retries = annotationOf(trigger, EVENT_ANNOTATIONS.maxRetries) ?? String(DEFAULT_EVENT_RETRIES);
  if (!/^\d+$/.test(retries) || Number(retries) > MAX_EVENT_RETRIES) {
    return invalidAnnotation(EVENT_ANNOTATIONS.maxRetries, retries, `a whole number from 0 to ${MAX_EVENT_RETRIES}`);
  }
  return { namespace, name, uid, ...callee, maxRetries: Number(retries) };
}
