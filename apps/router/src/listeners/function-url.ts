import type { RequestTarget } from '../proxy/paths.ts';
import { withoutPrefix } from '../proxy/paths.ts';
import type { FunctionTable, Target } from '../routes/function-table.ts';

export const FUNCTION_PREFIX = '/fission-function/';

export interface FunctionUrl {
  target: Target;
  /** What follows the function's name, or `/`. */
  path: string;
}

/** Reads `<prefix><namespace>/<name>/…` or, for the default namespace, `<prefix><name>/…`. The longer reading wins. */
export function resolveFunctionUrl(
  functions: FunctionTable,
  requested: RequestTarget,
  prefix: string,
): FunctionUrl | undefined {
  const [first = '', second] = requested.path.slice(prefix.length).split('/', 2);
  const inNamespace = second && first !== 'default' ? functions.get(first, second) : undefined;
  const target = inNamespace ?? functions.get('default', first);
  return (
    target && { target, path: withoutPrefix(requested, inNamespace ? `${prefix}${first}/${second}` : prefix + first) }
  );
}
