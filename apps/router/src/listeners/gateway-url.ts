import type { RequestTarget } from '../proxy/paths.ts';
import type { FunctionTable } from '../routes/function-table.ts';
import { orderOf } from '../routes/route.ts';
import type { RouteTable } from '../routes/route-table.ts';
import { FUNCTION_PREFIX, type FunctionUrl, resolveFunctionUrl } from './function-url.ts';

const GATEWAY_PREFIX = '/v1/';
const KEPT_FOR_OPENWHISK = /^\/v1\/(namespaces|web)(\/|$)/;

interface Tables {
  functions: FunctionTable;
  routes: RouteTable;
}

/**
 * `shop/pay` is the function `pay` of the namespace `shop`, or a path of the default function `shop`. Where a confined
 * tenant is involved, all of `shop/…` has one meaning, so that making or deleting a function moves nobody's calls.
 */
function namespaceMeant(first: string, { functions, routes: { tenants } }: Tables): string | undefined {
  const tenant = tenants.tenantOf(first);
  if (!tenant || first === 'default') return undefined;
  if (tenants.isConfined('default')) return first;
  if (tenant.isTrusted) return undefined;
  const rival = functions.get('default', first);
  return rival && !rival.isPrivate && orderOf(rival.resource) < tenant.order ? 'default' : first;
}

/** The function that an outsider's URL names, in gateway mode. */
export function publicFunctionAt(
  requested: RequestTarget,
  method: string,
  host: string,
  tables: Tables,
): FunctionUrl | undefined {
  const { path } = requested;
  const prefix = [FUNCTION_PREFIX, GATEWAY_PREFIX].find((candidate) => path.startsWith(candidate));
  if (!prefix || KEPT_FOR_OPENWHISK.test(path)) return undefined;
  const { functions, routes } = tables;
  const owner = routes.tenants.ownerOf(host);
  const [first = ''] = path.slice(prefix.length).split('/', 1);
  const found = resolveFunctionUrl(functions, requested, prefix, owner ?? namespaceMeant(first, tables));
  if (!found || found.target.isPrivate) return undefined;

  const tenant = routes.tenants.tenantOf(found.target.resource.metadata.namespace);
  if (owner || prefix !== GATEWAY_PREFIX || !tenant || tenant.isTrusted) return found;
  // The tenant `users` must not take the operator's older `/v1/users/{id}` by naming its functions to suit.
  const rival = routes.match(method, host, path);
  return rival.status === 'matched' && rival.value.isSpecific && rival.value.order < tenant.order ? undefined : found;
}
