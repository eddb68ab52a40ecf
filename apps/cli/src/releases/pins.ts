// The flags by which a trigger calls an alias or a version of its function.
import type { FunctionReference } from '@isomer/api';
import { text, type Values } from '../framework/flags.ts';
import { usageError } from '../resources/shared-flags.ts';
import { workflowFrom } from '../resources/workflow-flag.ts';

export const pinFlags = {
  'function-alias': text('name', 'call this alias of the function; empty for its newest code'),
  'function-version': text('version', 'call this version, such as hello-v3 or 3; empty for the newest code'),
};

/** A number, with or without its "v", is short for that version of the function. */
export function versionName(functionName: string, given: string): string {
  const sequence = /^v?(\d+)$/i.exec(given)?.[1];
  return sequence ? `${functionName}-v${Number(sequence)}` : given;
}

/** The reference with the flags' alias or version. Without them it keeps that of `current`, if the function stays. */
export function pinned(
  reference: FunctionReference,
  current: FunctionReference | undefined,
  { 'function-alias': alias, 'function-version': version }: Values<typeof pinFlags>,
): FunctionReference {
  if (alias && version) throw usageError('--function-alias and --function-version do not go together.', 'Give one.');
  if (reference.type !== 'name') {
    if (!alias && !version) return reference;
    if (reference.type === 'workflow') {
      throw usageError('A workflow has no aliases or versions.', "Name them in the functions of the workflow's Tasks.");
    }
    const hint = 'Name one --function. To share calls between versions, use `isomer alias update --weight`.';
    throw usageError('A route with weights cannot call an alias or a version.', hint);
  }
  const { alias: _, version: __, ...bare } = reference;
  const stays = (alias ?? version) === undefined && current?.name === reference.name;
  const pin = stays ? current : { alias, version: version && versionName(reference.name, version) };
  return { ...bare, ...(pin.alias && { alias: pin.alias }), ...(pin.version && { version: pin.version }) };
}

/** For a trigger whose `--function` names one function. */
export function referenceFrom(
  current: FunctionReference | undefined,
  flags: Values<typeof pinFlags> & { function: string | undefined; workflow: string | undefined },
): FunctionReference {
  const named: FunctionReference = { type: 'name', name: flags.function ?? '' };
  return pinned(workflowFrom(flags) ?? (flags.function === undefined ? (current ?? named) : named), current, flags);
}
