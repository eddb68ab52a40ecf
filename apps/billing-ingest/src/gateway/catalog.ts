import {
  ANNOTATIONS,
  type Environment,
  environments,
  type FissionFunction,
  functions,
  objectKey,
  type Stored,
} from '@isomer/api';
import { Tenancy, WatchCache } from '@isomer/controller';
import { ageOf, HostRules } from '@isomer/protocol/host-rules';
import { type Clock, MultiMap } from '@isomer/service';
import { DAY_MS } from '../calendar.ts';
import type { PartContext } from '../parts.ts';
import { memoryMbOf } from './memory.ts';
import type { GatewaySettings } from './settings.ts';

/** A function during a time in which nothing changed that matters to its bill. */
export interface Span {
  namespace: string;
  name: string;
  memoryMb: number;
  isPrivate: boolean;
  /** See `ageOf`. */
  order: string;
  from: number;
  to: number;
}

/** Longer than a gateway retries. */
const REMEMBER_MS = DAY_MS;
const MAX_DELETED = 100_000;
const MAX_SPANS = 32;
/** By how much a router may hear of a deletion later than we do. */
const ROUTER_LAG_MS = 60_000;

const environmentKey = ({ metadata, spec }: Stored<FissionFunction>) =>
  objectKey({ namespace: spec.environment?.namespace || metadata.namespace, name: spec.environment?.name ?? '' });

/**
 * Every Function, as it is and as it lately was. Logs come late, and by then a tenant may have lowered its limit or
 * deleted its function.
 */
export class Catalog {
  readonly tenants = new HostRules();
  isFilled = false;
  /** Rises when a function appears. */
  arrivals = 0;
  readonly #clock: Clock;
  readonly #isFission: boolean;
  readonly #tenancy: Tenancy;
  readonly #functions: WatchCache<FissionFunction>;
  readonly #environments: WatchCache<Environment>;
  /** By namespace and name, oldest first. */
  readonly #spans = new Map<string, Map<string, Span[]>>();
  /** The last span of each deleted function, in the order in which they went. */
  readonly #deleted = new Map<string, Span>();
  readonly #users = new MultiMap<string>();

  constructor({ client, log, clock, settings }: PartContext & { settings: GatewaySettings }) {
    this.#clock = clock;
    this.#isFission = settings.INGEST_ROUTER === 'fission';
    this.#tenancy = new Tenancy({ client, settings, log, clock });
    this.#functions = new WatchCache(client, functions, { log, clock });
    this.#environments = new WatchCache(client, environments, { log, clock });
    this.#tenancy.onChange((namespace) => {
      this.tenants.set(namespace, this.#tenancy.tenantOf(namespace));
      for (const name of this.namesIn(namespace)) this.#review(objectKey({ namespace, name }));
    });
    this.#environments.onChange((key, current) => {
      // Instances outlast their Environment, with the limit that it gave them.
      if (current) for (const user of this.#users.get(key)) this.#review(user);
    });
    this.#functions.onChange((key, current, previous) => {
      if (previous) this.#users.delete(environmentKey(previous), key);
      if (current) this.#users.add(environmentKey(current), key);
      if (current) this.#review(key);
      else if (previous) this.#noteDeletion(key, previous);
    });
  }

  async start(signal: AbortSignal): Promise<void> {
    await Promise.all([this.#tenancy.start(signal), this.#environments.start(signal)]);
    await this.#functions.start(signal);
    this.isFilled = true;
  }

  namesIn(namespace: string): string[] {
    return [...(this.#spans.get(namespace)?.keys() ?? [])];
  }

  /** Without a name, whether the namespace has any function. */
  knows(namespace: string, name?: string): boolean {
    return name === undefined ? this.#spans.has(namespace) : (this.#spans.get(namespace)?.has(name) ?? false);
  }

  at(namespace: string, name: string, at: number): Span | undefined {
    return this.#spans
      .get(namespace)
      ?.get(name)
      ?.findLast(({ from, to }) => from <= at && at < to);
  }

  /** For a call at a time when we knew of no such function: clocks differ, and a restore makes Functions anew. */
  near(namespace: string, name: string, at: number): Span | undefined {
    const spans = this.#spans.get(namespace)?.get(name) ?? [];
    return (
      spans.findLast(({ from, to }) => from <= at && at < to + ROUTER_LAG_MS) ?? spans.find(({ from }) => from > at)
    );
  }

  forgetOld(): void {
    const before = this.#clock.now() - REMEMBER_MS;
    for (const [key, { namespace, name, to }] of this.#deleted) {
      if (to >= before && this.#deleted.size <= MAX_DELETED) return;
      this.#deleted.delete(key);
      const names = this.#spans.get(namespace);
      if (names?.delete(name) && names.size === 0) this.#spans.delete(namespace);
    }
  }

  #review(key: string): void {
    const fn = this.#functions.get(key);
    if (!fn) return;
    const { namespace, name, creationTimestamp, uid, annotations } = fn.metadata;
    const memoryMb = memoryMbOf(fn, this.#environments.get(environmentKey(fn)), {
      defaultBytes: this.#tenancy.tenantOf(namespace)?.defaultMemoryBytes,
      mayIgnoreFunction: this.#isFission,
    });
    const isPrivate = (annotations?.[ANNOTATIONS.private] ?? 'false').toLowerCase() !== 'false';
    const names = this.#spans.get(namespace) ?? new Map<string, Span[]>();
    const spans = names.get(name) ?? [];
    this.#spans.set(namespace, names.set(name, spans));
    const last = spans.at(-1);
    const now = this.#clock.now();
    let from = Math.max(last?.to ?? 0, Math.min(now, Date.parse(creationTimestamp) || 0));
    if (last?.to === Infinity) {
      if (last.memoryMb === memoryMb && last.isPrivate === isPrivate) return;
      from = now;
      last.to = now;
    } else {
      this.#deleted.delete(key);
      this.arrivals++;
    }
    const order = ageOf(creationTimestamp, uid, key);
    spans.push({ namespace, name, memoryMb, isPrivate, order, from, to: Infinity });
    const [oldest, next] = spans;
    if (spans.length <= MAX_SPANS || !oldest || !next) return;
    // At the higher limit, or a flurry of changes would wipe out what a tenant has used.
    spans.splice(0, 2, { ...next, from: oldest.from, memoryMb: Math.max(oldest.memoryMb, next.memoryMb) });
  }

  #noteDeletion(key: string, { metadata }: Stored<FissionFunction>): void {
    const last = this.#spans.get(metadata.namespace)?.get(metadata.name)?.at(-1);
    if (!last) return;
    last.to = this.#clock.now();
    this.#deleted.set(key, last);
    this.forgetOld();
  }
}
