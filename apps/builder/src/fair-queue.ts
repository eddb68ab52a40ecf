export interface QueueLimits {
  running: number;
  runningPerNamespace: number;
  waitingPerNamespace: number;
}

export interface Turn {
  namespace: string;
  /** Two that share it never run together, so that the second can reuse what the first makes. */
  likeness: string;
  /** Called when it is its turn. The place is held until `remove`. */
  begin(): void;
}

interface Lane {
  waiting: Set<Turn>;
  running: Set<Turn>;
  /** When it last had a turn, counted in turns. */
  servedAt: number;
}

/** A free place goes to the namespace that runs the fewest builds, and among those to the one that has waited longest. */
export class FairQueue {
  readonly #limits: QueueLimits;
  readonly #lanes = new Map<string, Lane>();
  #turns = 0;

  constructor(limits: QueueLimits) {
    this.#limits = limits;
  }

  count(state: 'waiting' | 'running'): number {
    return this.#lanes.values().reduce((sum, lane) => sum + lane[state].size, 0);
  }

  hasRoomIn(namespace: string): boolean {
    return (this.#lanes.get(namespace)?.waiting.size ?? 0) < this.#limits.waitingPerNamespace;
  }

  add(turn: Turn): void {
    // A newcomer goes ahead of the namespace that was served last, and behind all others.
    const servedAt = this.#turns - 0.5;
    const lane = this.#lanes.get(turn.namespace) ?? { waiting: new Set(), running: new Set(), servedAt };
    this.#lanes.set(turn.namespace, lane);
    lane.waiting.add(turn);
    this.#dispatch();
  }

  remove(turn: Turn): void {
    const lane = this.#lanes.get(turn.namespace);
    if (!lane) return;
    lane.waiting.delete(turn);
    lane.running.delete(turn);
    if (lane.waiting.size + lane.running.size === 0) this.#lanes.delete(turn.namespace);
    this.#dispatch();
  }

  #nextIn({ waiting, running }: Lane): Turn | undefined {
    if (running.size >= this.#limits.runningPerNamespace) return undefined;
    return waiting.values().find(({ likeness }) => running.values().every((other) => other.likeness !== likeness));
  }

  #dispatch(): void {
    while (this.count('running') < this.#limits.running) {
      const lane = [...this.#lanes.values()]
        .sort((a, b) => a.running.size - b.running.size || a.servedAt - b.servedAt)
        .find((candidate) => this.#nextIn(candidate));
      const turn = lane && this.#nextIn(lane);
      if (!lane || !turn) return;
      lane.waiting.delete(turn);
      lane.running.add(turn);
      lane.servedAt = ++this.#turns;
      turn.begin();
    }
  }
}
