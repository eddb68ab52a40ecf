import { type HttpMethod, type HttpTrigger, httpTriggers, objectKey, triggerMethods } from '@isomer/api';
import { pathOf, targetsOf } from '@isomer/platform-client/routes';
import { PlatformError } from '@isomer/service/errors';
import { text, toggle, type Values } from '../framework/flags.ts';
import { unlessForbidden } from '../target/refusals.ts';
import type { Target } from '../target/target.ts';
import { atMostOneOf, commaList, methodFlag } from './shared-flags.ts';
import { listAll } from './store.ts';

export function pathFlags(defaultMethods: string) {
  return {
    url: text('path', 'serve exactly this path, which may have variables: /items/{id}'),
    prefix: text('path', 'serve this path and all below it'),
    method: commaList(methodFlag(`an HTTP method to serve; by default ${defaultMethods}`)),
  };
}

export const keepPrefixFlag = { keepprefix: toggle('leave the prefix on the path that the function sees') };

export type PathValues = Values<ReturnType<typeof pathFlags>>;

export function newRoute(name: string, namespace: string, functionName: string, methods: HttpMethod[]): HttpTrigger {
  return {
    metadata: { name, namespace },
    spec: { relativeurl: '', methods, functionref: { type: 'name', name: functionName } },
  };
}

const withLeadingSlash = (path: string) => path.replace(/^\/?/, '/');

export function applyPath({ spec }: HttpTrigger, flags: PathValues): void {
  atMostOneOf(flags, 'url', 'prefix');
  if (flags.url !== undefined) {
    spec.relativeurl = withLeadingSlash(flags.url);
    delete spec.prefix;
  }
  if (flags.prefix !== undefined) {
    spec.prefix = withLeadingSlash(flags.prefix);
    spec.relativeurl = '';
  }
  if (flags.method?.length) {
    spec.methods = flags.method;
    delete spec.method;
  }
}

export async function routesTo(target: Target, functionName: string) {
  return (await listAll(target, httpTriggers)).filter((route) => targetsOf(route).includes(functionName));
}

export function overlap(a: HttpTrigger, b: HttpTrigger): boolean {
  const place = (route: HttpTrigger) => JSON.stringify([route.spec.host ?? '', !route.spec.prefix, pathOf(route)]);
  return place(a) === place(b) && triggerMethods(a).some((method) => triggerMethods(b).includes(method));
}

/**
 * Of two routes for one URL the router serves the older. So a new route harms nobody, but moving an old one could
 * take the URL from a younger route, and the mover would see no error.
 */
export async function refuseTakeover(target: Target, before: HttpTrigger, after: HttpTrigger): Promise<void> {
  const routes =
    (await target.client.list(httpTriggers, {}).catch(unlessForbidden)) ?? (await listAll(target, httpTriggers));
  const rival = routes.find(
    (other) => objectKey(other) !== objectKey(after) && overlap(other, after) && !overlap(other, before),
  );
  if (!rival) return;
  throw new PlatformError('ROUTE_CONFLICT', `Route conflict: ${objectKey(rival)} already serves ${pathOf(after)}.`, {
    hint: 'Choose another path or other methods, or delete that route.',
  });
}
