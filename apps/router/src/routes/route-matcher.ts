import { type MatchResult, Mux } from '@isomer/http-mux';
import { type HostRules, normalHost } from '@isomer/protocol/host-rules';
import type { Route } from './route.ts';
import type { SharedPaths } from './shared-paths.ts';

const NOT_FOUND = { status: 'not-found' } as const;

/**
 * The admitted routes. A tenant's are kept apart, and a request meets them only on that tenant's hosts or in its
 * segments, so no pattern of theirs can match, or spend time, anywhere else.
 */
export class RouteMatcher {
  readonly #tenants: HostRules;
  readonly #paths: SharedPaths;
  readonly #operators = new Mux<Route>();
  /** Of each namespace that is confined or claims a host. */
  readonly #own = new Map<string, Mux<Route>>();

  constructor(tenants: HostRules, paths: SharedPaths) {
    this.#tenants = tenants;
    this.#paths = paths;
  }

  add(route: Route): void {
    const { key, namespace, pattern, kind, host, order, cors } = route;
    const methods = cors ? [...route.methods, 'OPTIONS'] : route.methods;
    const entry = { id: key, path: pattern, kind, host, methods, order, owner: namespace, value: route };
    const isConfined = this.#tenants.isConfined(namespace);
    if (!isConfined) this.#operators.add(entry);
    if (!isConfined && !this.#tenants.tenantOf(namespace)?.hosts.length) return;
    const own = this.#own.get(namespace) ?? new Mux<Route>();
    own.add({ ...entry, host: host && normalHost(host) });
    this.#own.set(namespace, own);
  }

  remove({ key, namespace }: Route): void {
    this.#operators.remove(key);
    const own = this.#own.get(namespace);
    if (own?.remove(key) && own.size === 0) this.#own.delete(namespace);
  }

  match(method: string, host: string, path: string): MatchResult<Route> {
    const owner = this.#tenants.ownerOf(host);
    if (owner) return this.#own.get(owner)?.match(method, normalHost(host), path) ?? NOT_FOUND;

    const operators = this.#operators.match(method, host, path);
    const holder = this.#paths.holderAt(path);
    // The operator's route here either names this host or is older than the tenant. Only a template gives way.
    if (!holder || (operators.status === 'matched' && operators.value.isSpecific)) return operators;
    const tenants = this.#own.get(holder)?.match(method, '', path) ?? NOT_FOUND;
    if (tenants.status === 'matched') return tenants;
    return operators.status === 'not-found' ? tenants : operators;
  }
}
