import type { FunctionSpec } from '@isomer/api';
import { anyGiven, choice, integer, text, toggle, type Values } from '../framework/flags.ts';
import { assignGiven, durationText, usageError } from './shared-flags.ts';

const stateTuningFlags = {
  'state-keyspace': text('name', "where the keys are kept, which functions may share (default: the function's name)"),
  'state-max-keys': integer('count', 'the most keys (default: 10000)'),
  'state-max-value-bytes': integer('bytes', 'the largest value (default: 262144)'),
  'state-ttl': durationText('how long a key lives unless its write says; 0 for ever (default: 0)'),
  'state-sticky-name': text('name', 'calls that agree in this header or parameter prefer one instance; empty for none'),
  'state-sticky-source': {
    ...choice(['header', 'queryparam'], 'what --state-sticky-name names: header (default) or queryparam'),
    placeholder: 'kind',
  },
};

export const stateFlags = {
  state: toggle('give it a key-value store, as any --state-… flag does; --state=false undoes that and keeps the data'),
  ...stateTuningFlags,
};

function applySticky(state: NonNullable<FunctionSpec['state']>, flags: Values<typeof stateFlags>): void {
  const { 'state-sticky-source': source, 'state-sticky-name': name = state.sticky?.name } = flags;
  if (name) state.sticky = { source: source ?? state.sticky?.source ?? 'header', name };
  else if (source) throw usageError('--state-sticky-source has nothing to look for.', 'Give --state-sticky-name too.');
  else delete state.sticky;
}

/** Changes only what the flags name. */
export function applyState(spec: FunctionSpec, flags: Values<typeof stateFlags>): void {
  const tuned = anyGiven(stateTuningFlags, flags);
  if (flags.state === false) {
    if (tuned) throw usageError('--state=false does not go with the other --state-… flags.', 'Leave one side out.');
    delete spec.state;
  }
  if (!flags.state && !tuned) return;
  spec.state = assignGiven(spec.state ?? {}, {
    keyspace: flags['state-keyspace'],
    maxKeys: flags['state-max-keys'],
    maxValueBytes: flags['state-max-value-bytes'],
    defaultTTL: flags['state-ttl'],
  });
  if (spec.state.keyspace === '') delete spec.state.keyspace;
  applySticky(spec.state, flags);
}
