import { parseQuantity, type WorkflowChoice, type WorkflowComparison, type WorkflowState } from '@isomer/api';
import { Reader } from './paths/read.ts';

function compares(comparison: WorkflowComparison, reader: Reader): boolean {
  const { found, value } = reader.read(comparison.variable);
  const { isPresent, isNull, stringEquals, booleanEquals } = comparison;
  if (isPresent !== undefined) return found === isPresent;
  if (isNull !== undefined) return (found && value === null) === isNull;
  if (typeof value !== 'number') return value === (stringEquals ?? booleanEquals);
  // No number is equal to, above or below NaN.
  const bound = (quantity: string | number = '') => parseQuantity(quantity) ?? Number.NaN;
  return (
    value === bound(comparison.numericEquals) ||
    value > bound(comparison.numericGreaterThan) ||
    value < bound(comparison.numericLessThan)
  );
}

function matches(choice: WorkflowChoice, reader: Reader): boolean {
  if (choice.and?.length) return choice.and.every((part) => compares(part, reader));
  if (choice.or?.length) return choice.or.some((part) => compares(part, reader));
  return choice.not ? !compares(choice.not, reader) : compares(choice, reader);
}

type ChoiceState = Pick<WorkflowState, 'choices' | 'default'>;

/**
 * Where each of a chain of Choices leads: by its first rule that matches, else by its default. They share one budget of
 * steps, and throw as `readPath` does.
 */
export function chooserFor(document: unknown): (state: ChoiceState) => string | undefined {
  const reader = new Reader(document);
  return (state) => state.choices?.find((choice) => matches(choice, reader))?.next ?? (state.default || undefined);
}
