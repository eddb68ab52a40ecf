// The flag by which a trigger starts a workflow in place of calling a function.
import { type FunctionReference, workflows } from '@isomer/api';
import { text } from '../framework/flags.ts';
import type { Target } from '../target/target.ts';
import { atMostOneOf, usageError } from './shared-flags.ts';
import { find } from './store.ts';

export const workflowFlag = { workflow: text('name', 'start a run of this workflow, in place of --function') };

interface CalleeFlags {
  function: string | string[] | undefined;
  workflow: string | undefined;
}

export function requireCallee(flags: CalleeFlags): void {
  if ((flags.function ?? flags.workflow) !== undefined) return;
  throw usageError('The trigger has nothing to call.', 'Give --function or --workflow.');
}

export function workflowFrom({ function: fn, workflow }: CalleeFlags): FunctionReference | undefined {
  atMostOneOf({ function: fn, workflow }, 'function', 'workflow');
  return workflow === undefined ? undefined : { type: 'workflow', name: workflow };
}

/** Objects may be created in any order, so this is no failure. */
export async function warnOfMissingWorkflow(target: Target, reference: FunctionReference | undefined): Promise<void> {
  if (reference?.type !== 'workflow' || (await find(target, workflows, reference.name))) return;
  target.terminal.warn(`There is no workflow "${reference.name}" yet. The trigger waits until you create it.`);
}
