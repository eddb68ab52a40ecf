import type { HttpTrigger } from '@isomer/api';

export function pathOf({ spec }: HttpTrigger): string {
  return spec.prefix || spec.relativeurl || '';
}

/** The names of the functions that a route calls. */
export function targetsOf({ spec: { functionref } }: HttpTrigger): string[] {
  if (functionref.type === 'workflow') return [];
  return functionref.type === 'name' ? [functionref.name] : Object.keys(functionref.functionweights ?? {});
}
