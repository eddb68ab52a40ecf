import type { Lane } from '../queues.ts';

/** The most messages that one lease takes. */
const MAX_BATCH = 128;
const PLACE_BYTES = 128 * 1024;

/** A large message takes several places, so that one number bounds both work and memory. */
export const placesFor = (bytes: number) => Math.max(1, Math.ceil(bytes / PLACE_BYTES));

interface LaneShare {
  messages: number;
  places: number;
  /** What its messages have taken lately. */
  placesEach: number;
  isLeasing: boolean;
}

interface NamespaceShare {
  places: number;
  lanes: Map<string, LaneShare>;
}

interface Ready {
  lane: Lane;
  /** The value of `marks` when it was last marked. */
  mark: number;
}

export interface Turn {
  lane: Lane;
  /** How many to lease. */
  max: number;
  /** Set aside until `endTurn`. */
  places: number;
}

function moveToEnd<Key, Value>(map: Map<Key, Value>, key: Key): void {
  const value = map.get(key) as Value;
  map.delete(key);
  map.set(key, value);
}

/**
 * Decides which lane is leased from next. Namespaces take turns, and so do the lanes of each. None may hold more places
 * than are left for the others, so a newcomer finds room even while every running job is a long one.
 */
export class FairShares {
  readonly #capacityOf: (lane: Lane) => number;
  readonly #held = new Map<string, NamespaceShare>();
  /** The lanes that may have messages due, by namespace, in the order of their turns. */
  readonly #ready = new Map<string, Map<string, Ready>>();
  #marks = 0;
  #free: number;

  constructor(places: number, capacityOf: (lane: Lane) => number) {
    this.#free = places;
    this.#capacityOf = capacityOf;
  }

  /** How many times a lane has been marked. */
  get marks(): number {
    return this.#marks;
  }

  markReady(lane: Lane): void {
    const lanes = this.#ready.get(lane.namespace) ?? new Map<string, Ready>();
    this.#ready.set(lane.namespace, lanes.set(lane.lane, { lane, mark: ++this.#marks }));
  }

  /** A lane without capacity never has its turn, so it would stay ready after its messages had been erased. */
  keepMarkedSince(marks: number): void {
    for (const [namespace, lanes] of this.#ready) {
      for (const [name, { mark }] of lanes) if (mark <= marks) lanes.delete(name);
      if (lanes.size === 0) this.#ready.delete(namespace);
    }
  }

  /** The lane is then no longer ready, until it is marked again. */
  nextTurn(): Turn | undefined {
    for (const [namespace, lanes] of this.#ready) {
      const held = this.#held.get(namespace);
      const room = Math.ceil((this.#free - (held?.places ?? 0)) / 2);
      if (room <= 0) continue;
      for (const { lane } of lanes.values()) {
        const turn = this.#turnFor(lane, room, held?.lanes.get(lane.lane));
        if (!turn) continue;
        lanes.delete(lane.lane);
        if (lanes.size === 0) this.#ready.delete(namespace);
        else moveToEnd(this.#ready, namespace);
        this.#change(lane, turn.places, { isLeasing: true });
        return turn;
      }
    }
    return undefined;
  }

  /** Takes places for the leased messages, by their sizes. Returns how many fit: the rest are to be handed back. */
  endTurn({ lane, places: reserved }: Turn, sizes: readonly number[]): number {
    let fitting = 0;
    let places = 0;
    while (fitting < sizes.length && places < reserved) places += placesFor(sizes[fitting++] as number);
    const lately = fitting > 0 && { placesEach: Math.ceil(places / fitting) };
    this.#change(lane, places - reserved, { isLeasing: false, ...lately }, fitting);
    return fitting;
  }

  onFinished(lane: Lane, size: number): void {
    this.#change(lane, -placesFor(size), {}, -1);
  }

  #turnFor(lane: Lane, namespaceRoom: number, share: LaneShare | undefined): Turn | undefined {
    const { messages = 0, places = 0, placesEach = 1, isLeasing = false } = share ?? {};
    if (isLeasing) return undefined;
    const room = Math.ceil((namespaceRoom - places) / 2);
    const max = Math.min(Math.ceil(room / placesEach), this.#capacityOf(lane) - messages, MAX_BATCH);
    return max >= 1 ? { lane, max: Math.floor(max), places: Math.min(room, MAX_BATCH * placesEach) } : undefined;
  }

  #change(lane: Lane, places: number, changes: Partial<LaneShare>, messages = 0): void {
    const namespace = this.#held.get(lane.namespace) ?? { places: 0, lanes: new Map<string, LaneShare>() };
    const share = namespace.lanes.get(lane.lane) ?? { messages: 0, places: 0, placesEach: 1, isLeasing: false };
    Object.assign(share, changes);
    share.messages += messages;
    share.places += places;
    namespace.places += places;
    this.#free -= places;
    if (share.places > 0) namespace.lanes.set(lane.lane, share);
    else namespace.lanes.delete(lane.lane);
    if (namespace.places > 0) this.#held.set(lane.namespace, namespace);
    else this.#held.delete(lane.namespace);
  }
}
