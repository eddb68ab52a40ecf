import { Lookup } from './lookup.ts';
import type { Entry, Matched, MatchResult, Route, RouteKind } from './route.ts';
import { RouteIndex } from './route-index.ts';
import { shapeOf } from './shape.ts';
import { InvalidTemplate } from './template.ts';

export interface MuxOptions {
  /** Called, at most once per lookup and owner, when that owner's patterns were cut short. */
  onOverBudget?: ((owner: string) => void) | undefined;
}

type HostRoutes<T> = Record<RouteKind, RouteIndex<T>>;

const NOT_FOUND = Object.freeze({ status: 'not-found' });
const METHOD_NOT_ALLOWED = Object.freeze({ status: 'method-not-allowed' });

export class Mux<T> {
  readonly #entries = new Map<string, Entry<T>>();
  readonly #byHost = new Map<string, HostRoutes<T>>();
  readonly #anyHost = noRoutes<T>();
  readonly #onOverBudget: MuxOptions['onOverBudget'];

  constructor({ onOverBudget }: MuxOptions = {}) {
    this.#onOverBudget = onOverBudget;
  }

  get size(): number {
    return this.#entries.size;
  }

  /** Replaces any route with the same id. Throws `InvalidTemplate`, and then changes nothing. */
  add(route: Route<T>): void {
    const entry = entryFor(route);
    this.remove(entry.id);
    if (entry.host && !this.#byHost.has(entry.host)) this.#byHost.set(entry.host, noRoutes());
    this.#routesOf(entry)[entry.kind].add(entry);
    this.#entries.set(entry.id, entry);
  }

  /** Returns whether there was such a route. */
  remove(id: string): boolean {
    const entry = this.#entries.get(id);
    if (!entry) return false;
    const routes = this.#routesOf(entry);
    routes[entry.kind].remove(entry);
    if (routes.exact.isEmpty && routes.prefix.isEmpty) this.#byHost.delete(entry.host);
    return this.#entries.delete(id);
  }

  /** `path` has no query, and is compared as given: nothing is decoded or cleaned. */
  match(method: string, host: string, path: string): MatchResult<T> {
    const lookup = new Lookup<T>(method, path);
    const hosted = this.#byHost.size > 0 ? this.#byHost.get(host) : undefined;
    const result =
      (hosted && search(hosted, lookup)) ??
      search(this.#anyHost, lookup) ??
      (lookup.matchesOtherMethod() ? METHOD_NOT_ALLOWED : NOT_FOUND);
    if (lookup.overBudget) for (const owner of lookup.overBudget) this.#onOverBudget?.(owner);
    return result;
  }

  #routesOf({ host }: Entry<T>): HostRoutes<T> {
    return this.#byHost.get(host) ?? this.#anyHost;
  }
}

/** Why `add` would refuse this path, if it would. */
export function validateTemplate(path: string): string | undefined {
  try {
    shapeOf(path, 'exact');
    return undefined;
  } catch (error) {
    if (error instanceof InvalidTemplate) return error.message;
    throw error;
  }
}

function noRoutes<T>(): HostRoutes<T> {
  return { exact: new RouteIndex(), prefix: new RouteIndex() };
}

function search<T>({ exact, prefix }: HostRoutes<T>, lookup: Lookup<T>): Matched<T> | undefined {
  return exact.search(lookup) ?? prefix.search(lookup);
}

function entryFor<T>({ id, path, kind, host = '', methods, order = '', owner = '', value }: Route<T>): Entry<T> {
  if (kind !== 'exact' && kind !== 'prefix') throw new TypeError(`kind must be "exact" or "prefix", not "${kind}".`);
  return {
    id,
    path,
    kind,
    host,
    methods: methods && [...new Set(methods)],
    order,
    owner,
    prefixLength: kind === 'prefix' ? Buffer.byteLength(path) : 0,
    result: Object.freeze({ status: 'matched', value, params: undefined }),
    ...shapeOf(path, kind),
  };
}
