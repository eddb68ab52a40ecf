import type { HttpTrigger, Stored, TenantSettings } from '@isomer/api';
import type { MatchResult } from '@isomer/http-mux';
import { HostRules, normalHost } from '@isomer/protocol/host-rules';
import { MultiMap } from '@isomer/service';
import type { FunctionTable } from './function-table.ts';
import { type PathClaim, pathClaimOf } from './path-claim.ts';
import { compileRoute, functionKeysOf, isTallied, orderOf, type Rejection, type Route, revisionOf } from './route.ts';
import { RouteMatcher } from './route-matcher.ts';
import { RouteTally } from './route-tally.ts';
import { SharedPaths } from './shared-paths.ts';
import { WorkflowTable } from './workflow-table.ts';

export type ApplyResult = 'no_change' | 'handler_swapped' | 'shape_changed' | 'rejected';

export interface RouteTableListener {
  /** What `rejectionOf` says of this trigger may have changed. */
  onVerdict(key: string): void;
  onApplied(result: ApplyResult): void;
  /** No route has this pattern any more. */
  onPatternGone(pattern: string): void;
}

interface Entry {
  trigger: Stored<HttpTrigger>;
  claim?: PathClaim | undefined;
  outcome?: Route | Rejection;
  tally?: RouteTally | undefined;
}

const isRoute = (outcome: Route | Rejection | undefined): outcome is Route => outcome !== undefined && 'key' in outcome;

/** Routes with the same address compete for its methods. */
const addressOf = (route: Route) => `${route.kind} ${route.host ?? ''} ${route.pattern}`;

/** The public listener's routes. A change touches only the routes that it concerns. */
export class RouteTable {
  /** Change it only through `setTenant`. */
  readonly tenants = new HostRules();
  readonly #paths: SharedPaths;
  readonly #matcher: RouteMatcher;
  readonly #callees: { functions: FunctionTable; workflows: WorkflowTable };
  readonly #listener: RouteTableListener;
  readonly #random: () => number;
  readonly #entries = new Map<string, Entry>();
  readonly #triggersByFunction = new MultiMap<string>();
  readonly #triggersByNamespace = new MultiMap<string>();
  /** All that name a wildcard are under `*`. */
  readonly #triggersByHost = new MultiMap<string>();
  readonly #routesByAddress = new MultiMap<Route>();
  readonly #routesByPattern = new MultiMap<Route>();
  #size = 0;

  constructor(
    functions: FunctionTable,
    listener: RouteTableListener,
    random = Math.random,
    loginPath = '/auth/login',
    workflows = new WorkflowTable(false),
  ) {
    this.#callees = { functions, workflows };
    this.#listener = listener;
    this.#random = random;
    this.#paths = new SharedPaths(this.tenants, loginPath);
    this.#matcher = new RouteMatcher(this.tenants, this.#paths);
  }

  /** How many routes are served. */
  get size(): number {
    return this.#size;
  }

  match(method: string, host: string, path: string): MatchResult<Route> {
    return this.#matcher.match(method, host, path);
  }

  set(key: string, trigger: Stored<HttpTrigger> | undefined): void {
    const entry = this.#entries.get(key) ?? (trigger && { trigger });
    if (!entry) return;
    const isSame = entry.outcome && trigger && revisionOf(trigger) === revisionOf(entry.trigger);
    if (!isSame) {
      this.#index('delete', key, entry.trigger);
      if (trigger) this.#index('add', key, trigger);
    }
    if (trigger) this.#entries.set(key, Object.assign(entry, { trigger }));
    else this.#entries.delete(key);
    // A change of status alone can move its claim.
    const shifted = this.#reclaim(entry, trigger);
    if (isSame) {
      this.#listener.onApplied('no_change');
      this.#listener.onVerdict(key);
    } else this.#replace(key, entry.outcome);
    this.#replaceAll(this.#triggersIn(shifted));
  }

  /** A function or workflow was created or deleted, or a release stands for something else. */
  onFunction(functionKey: string): void {
    this.#replaceAll(this.#triggersByFunction.get(functionKey));
  }

  setTenant(namespace: string, tenant: TenantSettings | undefined): void {
    const hostsBefore = this.tenants.tenantOf(namespace)?.hosts ?? [];
    if (this.tenants.set(namespace, tenant) === 'nothing') return;
    const keys = new Set(this.#triggersByNamespace.get(namespace));
    const segments = new Set([namespace]);
    for (const key of keys) {
      const entry = this.#entries.get(key) as Entry;
      for (const segment of this.#reclaim(entry, entry.trigger)) segments.add(segment);
    }
    this.#paths.review(namespace);
    const claims = [...hostsBefore, ...(this.tenants.tenantOf(namespace)?.hosts ?? [])];
    this.#replaceAll([...keys, ...this.#triggersIn(segments), ...this.#misjudgedHosts(claims)]);
  }

  trigger(key: string): Stored<HttpTrigger> | undefined {
    return this.#entries.get(key)?.trigger;
  }

  tallyOf(key: string): RouteTally | undefined {
    return this.#entries.get(key)?.tally;
  }

  /** Why the trigger is not served, or not on all its methods. */
  rejectionOf(key: string): Rejection | undefined {
    const outcome = this.#entries.get(key)?.outcome;
    return isRoute(outcome) ? this.#conflictOf(outcome) : outcome;
  }

  /** For a tenant's trigger that seeks a segment which is not reserved for it. `since` is its namespace's best. */
  holdingOf(key: string): { segment: string; isHeld: boolean; since: string | undefined } | undefined {
    const claim = this.#entries.get(key)?.claim;
    if (!claim?.isConfined || claim.isTemplate || claim.segment === claim.namespace) return undefined;
    const { segment, namespace } = claim;
    const isHeld = this.#paths.holderAt(`/${segment}`) === namespace;
    return { segment, isHeld, since: this.#paths.claimsOn(segment)[0]?.since };
  }

  #index(change: 'add' | 'delete', key: string, trigger: Stored<HttpTrigger>): void {
    for (const fn of functionKeysOf(trigger)) this.#triggersByFunction[change](fn, key);
    this.#triggersByNamespace[change](trigger.metadata.namespace, key);
    const { host } = trigger.spec;
    if (host) this.#triggersByHost[change](host.startsWith('*') ? '*' : normalHost(host), key);
  }

  /** Returns the segments that have changed hands. */
  #reclaim(entry: Entry, trigger: Stored<HttpTrigger> | undefined): string[] {
    const before = entry.claim;
    entry.claim = trigger && pathClaimOf(trigger, this.tenants.isConfined(trigger.metadata.namespace));
    return this.#paths.replace(before, entry.claim);
  }

  #triggersIn(segments: Iterable<string>): string[] {
    return [...segments].flatMap((segment) => this.#paths.claimsOn(segment).map(({ key }) => key));
  }

  /** The triggers whose host has changed hands with these claims. Only a wildcard's needs a look at all. */
  *#misjudgedHosts(claims: readonly string[]): Iterable<string> {
    if (claims.length === 0) return;
    const keys = claims.some((claim) => claim.startsWith('.'))
      ? this.#entries.keys()
      : ['*', ...claims].flatMap((host) => [...this.#triggersByHost.get(host)]);
    for (const key of keys) {
      const entry = this.#entries.get(key) as Entry;
      const { outcome, trigger } = entry;
      const said = !isRoute(outcome) && outcome?.reason === 'HostNotAllowed' ? outcome.message : undefined;
      if (trigger.spec.host && said !== this.#refusalOf(entry)?.message) yield key;
    }
  }

  #refusalOf({ trigger, claim }: Entry): Rejection | undefined {
    if (claim) return this.#paths.refusalOf(claim, orderOf(trigger));
    const message = this.tenants.problemWith(trigger.metadata.namespace, trigger.spec.host ?? '');
    return message ? { reason: 'HostNotAllowed', message } : undefined;
  }

  #replaceAll(keys: Iterable<string>): void {
    for (const key of new Set(keys)) this.#replace(key, this.#entries.get(key)?.outcome);
  }

  #replace(key: string, before: Entry['outcome']): void {
    const entry = this.#entries.get(key);
    if (entry) {
      entry.tally = isTallied(entry.trigger) ? (entry.tally ?? new RouteTally()) : undefined;
      entry.outcome = this.#refusalOf(entry) ?? compileRoute(entry.trigger, this.#callees, this.#random, entry.tally);
    }
    const outcome = entry?.outcome;

    if (isRoute(before)) this.#unregister(before);
    if (isRoute(outcome)) this.#register(outcome);
    if (isRoute(before)) this.#forgetSeries(before);
    const sameAddress = isRoute(before) && isRoute(outcome) && addressOf(before) === addressOf(outcome);
    if (outcome && !isRoute(outcome)) this.#listener.onApplied('rejected');
    else this.#listener.onApplied(sameAddress ? 'handler_swapped' : 'shape_changed');
    if (entry) this.#listener.onVerdict(key);
  }

  #register(route: Route): void {
    this.#matcher.add(route);
    this.#size++;
    this.#judgeRivals(route);
    this.#routesByAddress.add(addressOf(route), route);
    this.#routesByPattern.add(route.pattern, route);
  }

  #unregister(route: Route): void {
    this.#matcher.remove(route);
    this.#size--;
    this.#routesByAddress.delete(addressOf(route), route);
    this.#routesByPattern.delete(route.pattern, route);
    this.#judgeRivals(route);
  }

  /** Drops the metrics that only this departed route fed. */
  #forgetSeries({ pattern, targets }: Route): void {
    const remaining = this.#routesByPattern.get(pattern);
    if (remaining.size === 0) this.#listener.onPatternGone(pattern);
    for (const target of targets) {
      if (!remaining.values().some((route) => route.targets.includes(target))) target.series.delete(pattern);
    }
  }

  #judgeRivals(route: Route): void {
    for (const rival of this.#routesByAddress.get(addressOf(route))) this.#listener.onVerdict(rival.key);
  }

  #conflictOf(route: Route): Rejection | undefined {
    const shared = (rival: Route) => route.methods.filter((method) => rival.methods.includes(method));
    // In a tenant's reserved segment, what the operator had there before it goes first.
    const rank = ({ namespace, order }: Route) => `${this.tenants.isConfined(namespace) ? 1 : 0}${order}`;
    const [winner] = [...this.#routesByAddress.get(addressOf(route))]
      .filter((rival) => rank(rival) < rank(route) && shared(rival).length > 0)
      .sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
    if (!winner) return undefined;
    // Another namespace's names are not this one's to know.
    const [, name] = winner.key.split('/');
    const holder =
      winner.namespace === route.namespace ? `The older trigger "${name}"` : 'A trigger in another namespace';
    return {
      reason: 'RouteConflict',
      message: `${holder} already serves ${shared(winner).join(', ')} ${route.pattern}. Choose another path, host or method.`,
    };
  }
}
