/** One trigger's part of a `ByteBudget`. */
export interface Allowance {
  /** Whether it may take on more, of any size. */
  readonly hasRoom: boolean;
  /** Resolves when it has room, which another may have taken again by then. Rejects if `signal` aborts. */
  room(signal: AbortSignal): Promise<void>;
  /** Counts bytes that are held, whether there was room or not. A negative number gives them back. */
  add(bytes: number): void;
}

export interface Account extends Allowance {
  /** It waits for room though it holds nothing, so the cause is other triggers. */
  readonly isStarved: boolean;
  /** Gives back whatever is still counted. Nothing is counted after it. */
  close(): void;
}

/**
 * Shares memory among namespaces, and each one's part among its triggers. As with the store's `FairShares`, none may
 * take more once it holds as much as is left for the others, so a newcomer finds room beside triggers that are stuck.
 */
export class ByteBudget {
  #free: number;
  readonly #byNamespace = new Map<string, number>();
  /** Each ends its wait if there is room for it. */
  readonly #waiters = new Set<() => void>();

  constructor(bytes: number) {
    this.#free = bytes;
  }

  /** `onChange` hears when `isStarved` may have changed. */
  open(namespace: string, onChange: () => void = () => {}): Account {
    let [held, waits, isClosed] = [0, 0, false];
    const hasRoom = () => held < this.#free - (this.#byNamespace.get(namespace) ?? 0);
    const add = (bytes: number) => {
      if (isClosed) return;
      held += bytes;
      this.#change(namespace, bytes);
      if (waits > 0 && !hasRoom()) onChange();
    };
    return {
      get hasRoom() {
        return hasRoom();
      },
      get isStarved() {
        return waits > 0 && held === 0;
      },
      room: async (signal) => {
        signal.throwIfAborted();
        if (hasRoom()) return;
        if (waits++ === 0) onChange();
        try {
          await this.#until(hasRoom, signal);
        } finally {
          if (--waits === 0) onChange();
        }
      },
      add,
      close() {
        add(-held);
        isClosed = true;
      },
    };
  }

  #change(namespace: string, bytes: number): void {
    const held = (this.#byNamespace.get(namespace) ?? 0) + bytes;
    if (held === 0) this.#byNamespace.delete(namespace);
    else this.#byNamespace.set(namespace, held);
    this.#free -= bytes;
    if (bytes < 0) for (const look of this.#waiters) look();
  }

  #until(isTrue: () => boolean, signal: AbortSignal): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const look = () => (isTrue() ? resolve() : undefined);
    const abort = () => reject(signal.reason);
    this.#waiters.add(look);
    signal.addEventListener('abort', abort);
    return promise.finally(() => {
      this.#waiters.delete(look);
      signal.removeEventListener('abort', abort);
    });
  }
}

/** Apart, since a message stays in hand until its reply is published: one budget could fill with messages and stop. */
export interface Budgets {
  messages: ByteBudget;
  replies: ByteBudget;
}

export const budgetsOf = (bytes: number): Budgets => ({
  messages: new ByteBudget(bytes / 2),
  replies: new ByteBudget(bytes / 2),
});
