import { isDnsSubdomain } from '../names.ts';
import { type Problems, problem, quote } from '../problem.ts';
import type { HttpTrigger } from '../shapes/http-trigger.ts';
import { functionReferenceRules } from './common.ts';

export const ROUTER_PATHS = new Set(['/router-healthz', '/readyz', '/_version', '/auth/login']);

function* absolutePath(field: string, path: string | undefined): Problems {
  if (path && !path.startsWith('/')) yield problem(field, `must start with "/", as in ${quote(`/${path}`)}`);
}

function* routePath(field: string, path: string | undefined): Problems {
  if (!path) return;
  yield* absolutePath(field, path);
  if (path === '/') yield problem(field, 'must not be "/" alone; choose a longer path, such as "/app"');
  if (path.split('/').includes('..')) yield problem(field, 'must not have a ".." segment; remove it');
  if (ROUTER_PATHS.has(path) || path.startsWith('/fission-function/')) {
    yield problem(field, `${quote(path)} belongs to the router itself; choose another path`);
  }
}

function* exposureRules({ ingressconfig, routeConfig }: HttpTrigger['spec']): Problems {
  yield* absolutePath('spec.ingressconfig.path', ingressconfig?.path);
  const host = ingressconfig?.host;
  if (host && host !== '*' && !isDnsSubdomain(host.replace(/^\*\./, ''))) {
    yield problem('spec.ingressconfig.host', 'must be "*" or a lower-case host name, such as "api.example.com"');
  }
  yield* absolutePath('spec.routeConfig.path', routeConfig?.path);
  if (routeConfig?.provider !== 'gateway') return;
  if (!routeConfig.gateway?.parentRefs?.length) {
    yield problem('spec.routeConfig.gateway.parentRefs', 'must name at least one Gateway');
  }
  if (routeConfig.tls)
    yield problem('spec.routeConfig.tls', "is for ingress only; put the certificate on the Gateway's listener");
}

/** Templates and CORS origins are left to the router, which reports a bad one in the trigger's conditions. */
export function* httpTriggerRules({ spec }: HttpTrigger): Problems {
  if (!spec.relativeurl && !spec.prefix)
    yield problem('spec.relativeurl', 'is required; set it, or prefix, to a path such as "/hello"');
  yield* routePath('spec.relativeurl', spec.relativeurl);
  yield* routePath('spec.prefix', spec.prefix);
  yield* functionReferenceRules('spec.functionref', spec.functionref);
  if (spec.corsConfig?.allowCredentials && spec.corsConfig.allowOrigins?.includes('*')) {
    yield problem('spec.corsConfig.allowOrigins', 'cannot hold "*" when allowCredentials is true; list the origins');
  }
  yield* exposureRules(spec);
}
