import type { RequestTarget } from '../proxy/paths.ts';
import { withoutPrefix } from '../proxy/paths.ts';
import type { FunctionTable, Target } from '../routes/function-table.ts';

export const FUNCTION_PREFIX = '/fission-function/';

export interface FunctionUrl {
  target: Target;
  /** What follows the function's name, or `/`. */
  path: string;
}

/**
 * Reads `<prefix><namespace>/<name>/…` or, for the default namespace, `<prefix><name>/…`. The longer reading wins,
 * unless the caller has said which namespace it means.
 */
export function resolveFunctionUrl(
  functions: FunctionTable,
  requested: RequestTarget,
  prefix: string,
  meant?: string,
): FunctionUrl | undefined {
  const [first = '', second] = requested.path.slice(prefix.length).split('/', 2);
  const find = (namespace: string, name: string) =>
    (meant ?? namespace) === namespace ? functions.get(namespace, name) : undefined;
  const inNamespace = second && first !== 'default' ? find(first, second) : undefined;
  const target = inNamespace ?? find('default', first);
  return (
    target && { target, path: withoutPrefix(requested, inNamespace ? `${prefix}${first}/${second}` : prefix + first) }
  );
}
