import { HTTP_METHODS, quote, type Stored, type TimeTrigger } from '@isomer/api';
import { parseSchedule, type Schedule } from '@isomer/cron';
import { EVENT_ANNOTATIONS, isRunId, MISSED_TICK_POLICIES } from '@isomer/protocol/event-triggers';
import { describeError } from '@isomer/service';
import { annotationOf, type Binding, bindingOf, invalidAnnotation, invalidSpec } from '../binding.ts';
import { isTrouble, type Trouble } from '../context.ts';

const MAX_SUBPATH_LENGTH = 2048;
const METHODS: readonly string[] = HTTP_METHODS.filter((method) => method !== 'CONNECT');
export const INVALID_CRON = 'InvalidCron';

export interface Timer extends Binding {
  schedule: Schedule;
  missedTicks: (typeof MISSED_TICK_POLICIES)[number];
  allowsOverlap: boolean;
  /** The last manual run that was asked for. */
  runId: string | undefined;
}

/** It follows the function's own path in a signed call, so it must not be able to name another function. */
function subpathOf(written: string): string | Trouble {
  const escaped = written.toWellFormed().replace(/[^!-~]+|[#\\]|%(?![\da-f]{2})/gi, encodeURIComponent);
  const subpath = escaped.startsWith('/') ? escaped : `/${escaped}`;
  if (subpath.length > MAX_SUBPATH_LENGTH)
    return invalidSpec(`spec.subpath may have ${MAX_SUBPATH_LENGTH} bytes at most.`);
  const [path = ''] = subpath.split('?');
  const climbs = path.split(/\/|%2f|%5c/i).some((segment) => /^(\.|%2e){1,2}$/i.test(segment));
  return climbs ? invalidSpec('spec.subpath must not have a "." or ".." segment. Remove it.') : subpath;
}

function scheduleOf({ metadata, spec }: Stored<TimeTrigger>, zone: string): Schedule | Trouble {
  try {
    // From the object itself, so that `@every` keeps its beat whatever restarts, and even if the store is lost.
    return parseSchedule(spec.cron, { anchor: Date.parse(metadata.creationTimestamp), zone });
  } catch (error) {
    return { reason: INVALID_CRON, message: describeError(error) };
  }
}

export function timerOf(trigger: Stored<TimeTrigger>, zone: string): Timer | Trouble {
  const { metadata, spec } = trigger;
  const schedule = scheduleOf(trigger, zone);
  if (isTrouble(schedule)) return schedule;
  const binding = bindingOf(trigger);
  if (isTrouble(binding)) return binding;
  const method = spec.method?.toUpperCase() || 'POST';
  if (!METHODS.includes(method)) return invalidSpec(`spec.method is ${quote(method)}. Use ${METHODS.join(', ')}.`);
  const subpath = subpathOf(spec.subpath ?? '/');
  if (typeof subpath !== 'string') return subpath;

  const policy = annotationOf(trigger, EVENT_ANNOTATIONS.missedTicks) ?? MISSED_TICK_POLICIES[0];
  const missedTicks = MISSED_TICK_POLICIES.find((known) => known === policy);
  if (!missedTicks) return invalidAnnotation(EVENT_ANNOTATIONS.missedTicks, policy, MISSED_TICK_POLICIES.join(' or '));
  const overlap = annotationOf(trigger, EVENT_ANNOTATIONS.overlap) ?? 'false';
  if (!/^(true|false)$/.test(overlap)) return invalidAnnotation(EVENT_ANNOTATIONS.overlap, overlap, 'true or false');
  const run = metadata.annotations?.[EVENT_ANNOTATIONS.run] ?? '';
  const runId = isRunId(metadata.uid, run) ? run : undefined;
  return { ...binding, method, subpath, schedule, missedTicks, allowsOverlap: overlap === 'true', runId };
}
