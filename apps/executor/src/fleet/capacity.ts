import { MultiMap, Totals } from '@isomer/service';
import { Problem } from '../problem.ts';

export interface Occupant {
  readonly namespace: string;
  /** When its longest-idle instance was last used; undefined if it has none to give up. */
  idleSince(): number | undefined;
  giveUpIdleInstance(): void;
}

export interface InstanceLimit {
  most: number;
  shortage(): Problem;
}

export interface TenantRoom {
  limitOf(namespace: string): InstanceLimit | undefined;
  /** What a namespace with a limit is using may have changed. */
  onUsage(namespace: string): void;
}

interface Holding {
  instances: number;
  /** Of its Deployment, which has them whether or not they have become instances. */
  replicas: number;
}

const NO_TENANTS: TenantRoom = { limitOf: () => undefined, onUsage() {} };
/** With successors and predecessors side by side, a tenant may have this many times its limit. */
const OVERLAP_FACTOR = 2;
/** An instance counts as idle only some time after its last call. A call waits this long for that. */
const IDLE_PATIENCE_MS = 1000;
/** The same for instances that are on their way out. */
const LEAVING_PATIENCE_MS = 10_000;

const sizeOf = ({ instances, replicas }: Holding) => Math.max(instances, replicas);

export function idlestOf<T extends Occupant>(occupants: Iterable<T>, except?: Occupant): T | undefined {
  let idlest: { occupant: T; since: number } | undefined;
  for (const occupant of occupants) {
    const since = occupant === except ? undefined : occupant.idleSince();
    if (since !== undefined && (!idlest || since < idlest.since)) idlest = { occupant, since };
  }
  return idlest?.occupant;
}

/** The bounds on functions' instances: of all together, and of each tenant. Spares get what a tenant has left. */
export class Capacity {
  readonly #limit: number;
  readonly #tenants: TenantRoom;
  readonly #holdings = new Map<Occupant, Holding>();
  readonly #occupants = new MultiMap<Occupant>();
  readonly #usedBy = new Totals();
  #used = 0;

  constructor(limit: number, tenants = NO_TENANTS) {
    this.#limit = limit;
    this.#tenants = tenants;
  }

  /** Why `makeRoom` fails. */
  shortageFor(asker: Occupant): Problem {
    const message = `All ${this.#limit} of the platform's instances are busy or retained. Raise EXECUTOR_MAX_INSTANCES, or lower other functions' MinScale, retainPods or concurrency.`;
    return this.tenantShortage(asker) ?? new Problem('AtCapacity', message);
  }

  tenantShortage({ namespace }: Occupant): Problem | undefined {
    return this.freeIn(namespace) === 0 ? this.#tenants.limitOf(namespace)?.shortage() : undefined;
  }

  /** What to tell calls that have found no room for so long. Undefined if they should wait on. */
  refusalAfter(asker: Occupant, waitedMs: number): Problem | undefined {
    if (waitedMs < IDLE_PATIENCE_MS) return undefined;
    return this.isOverfull(asker.namespace) && waitedMs < LEAVING_PATIENCE_MS ? undefined : this.tenantShortage(asker);
  }

  /** Some of its instances are then on their way out. */
  isOverfull(namespace: string): boolean {
    return this.usageOf(namespace) > this.#mostFor(namespace);
  }

  /** Infinite for a namespace without a limit. */
  freeIn(namespace: string): number {
    return Math.max(0, this.#mostFor(namespace) - this.usageOf(namespace));
  }

  /** At a bound, the instance that has been idle longest makes way. It may overlap with its successor. */
  makeRoom(asker: Occupant): boolean {
    if (this.freeIn(asker.namespace) === 0) return this.makeRoomInTenant(asker);
    return this.#used < this.#limit || this.#evict(this.#holdings.keys(), asker);
  }

  /** The same for the tenant's bound alone, which only its own instances make way for. */
  makeRoomInTenant(asker: Occupant): boolean {
    if (this.freeIn(asker.namespace) > 0) return true;
    return this.mayOverlap(asker) && this.#evict(this.#occupants.get(asker.namespace), asker);
  }

  /** Whether an instance may start before the one that it replaces has gone. A run of updates must not pile them up. */
  mayOverlap({ namespace }: Occupant): boolean {
    return this.usageOf(namespace) < this.#mostFor(namespace) * OVERLAP_FACTOR;
  }

  take(occupant: Occupant): void {
    this.#change(occupant, (holding) => holding.instances++);
  }

  give(occupant: Occupant): void {
    this.#change(occupant, (holding) => holding.instances--);
  }

  reserve(occupant: Occupant, replicas: number): void {
    if (replicas !== (this.#holdings.get(occupant)?.replicas ?? 0))
      this.#change(occupant, (holding) => Object.assign(holding, { replicas }));
  }

  usageOf(namespace: string): number {
    return this.#usedBy.of(namespace);
  }

  #mostFor(namespace: string): number {
    return this.#tenants.limitOf(namespace)?.most ?? Number.POSITIVE_INFINITY;
  }

  #evict(occupants: Iterable<Occupant>, asker: Occupant): boolean {
    const idlest = idlestOf(occupants, asker);
    idlest?.giveUpIdleInstance();
    return idlest !== undefined;
  }

  #change(occupant: Occupant, change: (holding: Holding) => void): void {
    const { namespace } = occupant;
    const before = this.#holdings.get(occupant) ?? { instances: 0, replicas: 0 };
    const after = { ...before };
    change(after);
    this.#used += after.instances - before.instances;
    this.#usedBy.add(namespace, sizeOf(after) - sizeOf(before));
    if (sizeOf(after) > 0) {
      this.#holdings.set(occupant, after);
      this.#occupants.add(namespace, occupant);
    } else {
      this.#holdings.delete(occupant);
      this.#occupants.delete(namespace, occupant);
    }
    if (this.#tenants.limitOf(namespace)) this.#tenants.onUsage(namespace);
  }
}
