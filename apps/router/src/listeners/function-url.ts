import type { RequestTarget } from '../proxy/paths.ts';
import { withoutPrefix } from '../proxy/paths.ts';
import type { Callee, FunctionTable } from '../routes/function-table.ts';

export const FUNCTION_PREFIX = '/fission-function/';

export interface FunctionUrl extends Callee {
  /** What follows the function's name, or `/`. */
  path: string;
}

/**
 * Reads `<prefix><namespace>/<name>/…` or, for the default namespace, `<prefix><name>/…`. The longer reading wins,
 * unless the caller has said which namespace it means. A name may end in `:<alias>` or `:<version>`.
 */
export function resolveFunctionUrl(
  functions: FunctionTable,
  requested: RequestTarget,
  prefix: string,
  meant?: string,
): FunctionUrl | undefined {
  const [first = '', second] = requested.path.slice(prefix.length).split('/', 2);
  const find = (namespace: string, name: string) =>
    (meant ?? namespace) === namespace ? functions.find(namespace, name) : undefined;
  const inNamespace = second && (first !== 'default' || second.includes(':')) ? find(first, second) : undefined;
  const callee = inNamespace ?? find('default', first);
  if (!callee) return undefined;
  const path = withoutPrefix(requested, inNamespace ? `${prefix}${first}/${second}` : prefix + first);
  return { target: callee.target, release: callee.release, path };
}
