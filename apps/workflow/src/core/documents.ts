import type { WorkflowState } from '@isomer/api';
import { ERRORS } from '@isomer/protocol/workflow-api';
import { describeError } from '@isomer/service';
import { readPath, writePath } from '@isomer/workflow-language';
import type { Failure } from './events.ts';
import { estimateValues, MAX_DOCUMENT_VALUES } from './values.ts';

export const MAX_DOCUMENT_BYTES = 4 * 1024 * 1024;
export const MAX_DOCUMENT_DEPTH = 100;
/** A larger output is left out of a status, and of a history unless that asks for it. */
export const MAX_INLINE_BYTES = 64 * 1024;

export type Computed = { value: unknown } | Failure;

export function isTooDeep(value: unknown, levels = MAX_DOCUMENT_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isTooDeep(child, levels - 1));
}

export const sizeOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value ?? null));

/** Text that is not JSON is a string, and none is null. */
export function parseDocument(bytes: Uint8Array): unknown {
  // The decoder drops a byte order mark.
  const text = new TextDecoder().decode(bytes);
  try {
    return text.trim() === '' ? null : JSON.parse(text);
  } catch {
    return text;
  }
}

/** What is read back from the log, where 1e999 has become null: every replica must go on from the same value. */
function bounded(value: unknown): Computed {
  const refusal = (problem: string) => ({
    errorType: ERRORS.permanent,
    cause: `The document would ${problem}. Pass a reference to the data, or select less with outputPath.`,
  });
  if (isTooDeep(value)) return refusal(`be nested more than ${MAX_DOCUMENT_DEPTH} deep`);
  const text = JSON.stringify(value ?? null);
  if (Buffer.byteLength(text) > MAX_DOCUMENT_BYTES) return refusal(`be over ${MAX_DOCUMENT_BYTES} bytes`);
  if (text.length > MAX_DOCUMENT_VALUES && estimateValues(Buffer.from(text)) > MAX_DOCUMENT_VALUES)
    return refusal(`have over ${MAX_DOCUMENT_VALUES} values`);
  return { value: JSON.parse(text) };
}

export const select = (path: string | undefined, document: unknown): unknown =>
  path ? (readPath(path, document).value ?? null) : document;

/** Runs path expressions, which can refuse a document. */
export function evaluate(compute: () => unknown): Computed {
  try {
    return { value: compute() };
  } catch (error) {
    return { errorType: ERRORS.invalidPath, cause: describeError(error) };
  }
}

/** The document that follows a state, from its unfiltered input and its result. */
export function documentAfter(
  { resultPath, outputPath }: Pick<WorkflowState, 'resultPath' | 'outputPath'>,
  input: unknown,
  result: unknown,
): Computed {
  const computed = evaluate(() => select(outputPath, resultPath ? writePath(resultPath, input, result) : result));
  return 'value' in computed ? bounded(computed.value) : computed;
}
