import type { WorkflowState } from '@isomer/api';
import { ERRORS } from '@isomer/protocol/workflow-api';
import { chooserFor } from '@isomer/workflow-language';
import { evaluate, select } from './documents.ts';
import type { Failure, StepChange } from './events.ts';
import { durationOr, fatal } from './outcomes.ts';
import { definitionOf, type Position, placeOf } from './state.ts';

const MAX_ITEMS = 100;

/** Follows Choices, which leave no event. They change no document, so one that comes up twice would do so for ever. */
function pastChoices(start: Position): { position: Position; failure?: Failure } {
  const seen = new Set<string>();
  const choose = chooserFor(start.lane.document);
  for (let position = start; ; ) {
    const { machine, lane } = position;
    const definition = definitionOf(machine, lane.state);
    if (definition.type !== 'Choice') return { position };
    if (seen.has(lane.state)) {
      const cause = `Choice "${lane.state}" leads back to itself through Choices alone. Put a Task into the loop.`;
      return { position, failure: { errorType: ERRORS.permanent, cause } };
    }
    seen.add(lane.state);
    const chosen = evaluate(() => choose(definition));
    if (!('value' in chosen)) return { position, failure: chosen };
    if (typeof chosen.value !== 'string') {
      const cause = `No rule of Choice "${lane.state}" matches, and it has no default.`;
      return { position, failure: { errorType: ERRORS.noChoiceMatched, cause } };
    }
    position = { ...position, lane: { ...lane, state: chosen.value } };
  }
}

function fork(position: Position, { type, inputPath, itemsPath }: WorkflowState): StepChange {
  const selected = evaluate(() => select(itemsPath, select(inputPath, position.lane.document)));
  if (!('value' in selected)) return fatal(position, selected);
  const { value } = selected;
  const scheduled = { type: 'StepScheduled', ...placeOf(position) } as const;
  if (type === 'Parallel') return { ...scheduled, input: value };
  if (Array.isArray(value) && value.length <= MAX_ITEMS) return { ...scheduled, items: value };
  const cause = Array.isArray(value)
    ? `itemsPath ${itemsPath} selects ${value.length} items, over the limit of ${MAX_ITEMS}. Group them into batches.`
    : `itemsPath ${itemsPath} selects no array. It is applied after inputPath, and must select the array itself.`;
  return fatal(position, { errorType: ERRORS.permanent, cause });
}

/** The first event of a lane's next state. None if that is a call, and there is no `caller` to claim it. */
export function enter(ready: Position, now: number, caller: string | undefined): StepChange | undefined {
  const { position, failure } = pastChoices(ready);
  if (failure) return fatal(position, failure);
  const { machine, lane } = position;
  const definition = definitionOf(machine, lane.state);
  const place = placeOf(position);
  switch (definition.type) {
    case 'Task': {
      if (definition.function) return caller ? { type: 'StepScheduled', ...place, attempt: 1, by: caller } : undefined;
      return {
        type: 'CallbackAwaited',
        ...place,
        attempt: 1,
        until: now + durationOr(definition.callback?.timeout, 0),
      };
    }
    case 'Wait':
      return { type: 'StepScheduled', ...place, until: now + durationOr(definition.duration, 0) };
    case 'Succeed':
      return { type: 'StepSucceeded', ...place, output: lane.document };
    case 'Fail':
      return fatal(position, { errorType: ERRORS.failed, cause: `The run reached the Fail state "${lane.state}".` });
    default:
      return fork(position, definition);
  }
}
