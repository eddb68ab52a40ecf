import type { HttpTrigger, Stored } from '@isomer/api';
import { Mux } from '@isomer/http-mux';
import { MultiMap } from '@isomer/service';
import type { FunctionTable } from './function-table.ts';
import { compileRoute, functionKeysOf, modeOf, type Rejection, type Route } from './route.ts';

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
  outcome: Route | Rejection;
}

const isRoute = (outcome: Route | Rejection | undefined): outcome is Route => outcome !== undefined && 'key' in outcome;

/** Routes with the same address compete for its methods. */
const addressOf = (route: Route) => `${route.kind} ${route.host ?? ''} ${route.pattern}`;

/** The public listener's routes. A change touches only the routes that it concerns. */
export class RouteTable {
  readonly mux = new Mux<Route>();
  readonly #functions: FunctionTable;
  readonly #listener: RouteTableListener;
  readonly #random: () => number;
  readonly #entries = new Map<string, Entry>();
  readonly #triggersByFunction = new MultiMap<string>();
  readonly #routesByAddress = new MultiMap<Route>();
  readonly #routesByPattern = new MultiMap<Route>();

  constructor(functions: FunctionTable, listener: RouteTableListener, random: () => number = Math.random) {
    this.#functions = functions;
    this.#listener = listener;
    this.#random = random;
  }

  set(key: string, trigger: Stored<HttpTrigger> | undefined): void {
    const entry = this.#entries.get(key);
    const { uid, generation } = entry?.trigger.metadata ?? {};
    const hasSameSpec = entry && trigger && trigger.metadata.uid === uid && trigger.metadata.generation === generation;
    if (hasSameSpec && modeOf(trigger) === modeOf(entry.trigger)) {
      entry.trigger = trigger;
      this.#listener.onApplied('no_change');
      this.#listener.onVerdict(key);
      return;
    }
    for (const fn of entry ? functionKeysOf(entry.trigger) : []) this.#triggersByFunction.delete(fn, key);
    for (const fn of trigger ? functionKeysOf(trigger) : []) this.#triggersByFunction.add(fn, key);
    this.#replace(key, trigger);
  }

  /** A function was created or deleted. */
  onFunction(functionKey: string): void {
    for (const key of this.#triggersByFunction.get(functionKey)) this.#replace(key, this.#entries.get(key)?.trigger);
  }

  trigger(key: string): Stored<HttpTrigger> | undefined {
    return this.#entries.get(key)?.trigger;
  }

  /** Why the trigger is not served, or not on all its methods. */
  rejectionOf(key: string): Rejection | undefined {
    const outcome = this.#entries.get(key)?.outcome;
    return isRoute(outcome) ? this.#conflictOf(outcome) : outcome;
  }

  #replace(key: string, trigger: Stored<HttpTrigger> | undefined): void {
    const before = this.#entries.get(key)?.outcome;
    const outcome = trigger && compileRoute(trigger, this.#functions, this.#random);
    if (trigger && outcome) this.#entries.set(key, { trigger, outcome });
    else this.#entries.delete(key);

    if (isRoute(before)) this.#unregister(before);
    if (isRoute(outcome)) this.#register(outcome);
    if (isRoute(before)) this.#forgetSeries(before);
    const sameAddress = isRoute(before) && isRoute(outcome) && addressOf(before) === addressOf(outcome);
    if (outcome && !isRoute(outcome)) this.#listener.onApplied('rejected');
    else this.#listener.onApplied(sameAddress ? 'handler_swapped' : 'shape_changed');
    if (trigger) this.#listener.onVerdict(key);
  }

  #register(route: Route): void {
    const { key, namespace, pattern, kind, host, order, cors } = route;
    const methods = cors ? [...route.methods, 'OPTIONS'] : route.methods;
    this.mux.add({ id: key, path: pattern, kind, host, methods, order, owner: namespace, value: route });
    this.#judgeRivals(route);
    this.#routesByAddress.add(addressOf(route), route);
    this.#routesByPattern.add(pattern, route);
  }

  #unregister(route: Route): void {
    this.mux.remove(route.key);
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
    const [winner] = [...this.#routesByAddress.get(addressOf(route))]
      .filter((rival) => rival.order < route.order && shared(rival).length > 0)
      .sort((a, b) => (a.order < b.order ? -1 : 1));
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
