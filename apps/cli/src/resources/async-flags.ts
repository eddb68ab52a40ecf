// The settings of asynchronous calls. Each function here changes only what the flags name.
import { ANNOTATIONS, type FunctionSpec, type HttpTrigger, type KubeObject, parseDuration } from '@isomer/api';
import { anyGiven, choice, type Flag, integer, text, toggle, type Values } from '../framework/flags.ts';
import { assignGiven, durationText, usageError } from './shared-flags.ts';

/** The type of the built-in topics, where a broker's would stand. */
export const BUILT_IN_TOPICS = 'statestore';

export const syncOnlyFlag = {
  'sync-only': toggle('do not let callers from outside ask for an asynchronous call; --sync-only=false undoes that'),
};

const policyFlags = {
  'async-retry-max-attempts': integer('count', 'tries of an asynchronous call, the first included (default: 3)', {
    min: 1,
  }),
  'async-max-age': durationText('how long after it was queued a call is given up (default: 6h)'),
  'async-on-success': text('function', 'a function that gets the outcome of each call that worked; empty for none'),
  'async-on-success-topic': text('topic', 'a topic that gets it instead'),
  'async-on-failure': text('function', 'a function that gets the outcome of each call given up; empty for none'),
  'async-on-failure-topic': text('topic', 'a topic that gets it instead'),
};

export const asyncFlags = { ...policyFlags, ...syncOnlyFlag };

const mode = choice(['sync', 'async'], 'async queues each call and answers 202 with its id (default: sync)');

/** Fission spells the default as an empty value. */
export const invocationModeFlag: { 'invocation-mode': Flag<'sync' | 'async'> } = {
  'invocation-mode': { ...mode, parse: (value) => mode.parse(value || 'sync', undefined) },
};

export function applyInvocationMode({ spec }: HttpTrigger, flags: Values<typeof invocationModeFlag>): void {
  if (flags['invocation-mode'] === 'async') spec.invocationMode = 'async';
  if (flags['invocation-mode'] === 'sync') delete spec.invocationMode;
}

export function applySyncOnly({ metadata }: KubeObject, { 'sync-only': on }: Values<typeof syncOnlyFlag>): void {
  if (on) metadata.annotations = { ...metadata.annotations, [ANNOTATIONS.syncOnly]: 'true' };
  if (on === false) delete metadata.annotations?.[ANNOTATIONS.syncOnly];
}

const DESTINATIONS = [
  ['onSuccess', 'async-on-success'],
  ['onFailure', 'async-on-failure'],
] as const;

export function applyInvocation(spec: FunctionSpec, flags: Values<typeof policyFlags>): void {
  if (!anyGiven(policyFlags, flags)) return;
  const { 'async-retry-max-attempts': maxAttempts, 'async-max-age': maxAge } = flags;
  const invocation = assignGiven(spec.invocation ?? {}, { maxAge });
  if (maxAge && parseDuration(maxAge) === 0) delete invocation.maxAge;
  if (maxAttempts) invocation.retry = { ...invocation.retry, maxAttempts };
  for (const [field, flag] of DESTINATIONS) {
    const [name, topic] = [flags[flag], flags[`${flag}-topic`]];
    if (name && topic) throw usageError(`--${flag} and --${flag}-topic do not go together.`, 'Give only one of them.');
    if (name) invocation[field] = { function: { type: 'name', name } };
    else if (topic) invocation[field] = { topic: { messageQueueType: BUILT_IN_TOPICS, topic } };
    else if (name === '' || topic === '') delete invocation[field];
  }
  if (Object.keys(invocation).length > 0) spec.invocation = invocation;
  else delete spec.invocation;
}
