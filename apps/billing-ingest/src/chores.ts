import { collect, describeError, type ServiceContext } from '@isomer/service';
import type { Part } from './parts.ts';

type Chore = NonNullable<Part['chores']>[number];

/** After a failure, if that is sooner than the chore's own turn. */
const RETRY_MS = 30_000;

/** Runs each chore at once, and then again and again, until the signal aborts. */
export class Chores {
  readonly #context: ServiceContext;
  /** Why each failed, if its last run did. */
  readonly #failures = new Map<string, string>();
  #running: Promise<void>[] = [];

  constructor(context: ServiceContext) {
    this.#context = context;
  }

  start(chores: readonly Chore[], signal: AbortSignal): void {
    const family = { name: 'isomer_billing_chore_failing', help: '1 if its last run failed', type: 'gauge' } as const;
    collect(this.#context.registry, family, () =>
      chores.map(({ name }) => ({ labels: { chore: name }, value: this.#failures.has(name) ? 1 : 0 })),
    );
    this.#running = chores.map((chore) => this.#repeat(chore, signal));
  }

  problems(): string[] {
    return [...this.#failures].map(([name, cause]) => `The task "${name}" is failing: ${cause}`);
  }

  async ended(): Promise<void> {
    await Promise.all(this.#running);
  }

  async #repeat({ name, everyMs, run }: Chore, signal: AbortSignal): Promise<void> {
    const { clock, log } = this.#context;
    while (!signal.aborted) {
      try {
        await run(signal);
        if (this.#failures.delete(name)) log.info({ chore: name }, 'a task works again');
      } catch (error) {
        if (signal.aborted) return;
        const cause = describeError(error);
        if (!this.#failures.has(name)) log.warn({ chore: name, cause }, 'a task failed, and will be tried again');
        this.#failures.set(name, cause);
      }
      await clock.sleep(this.#failures.has(name) ? Math.min(everyMs, RETRY_MS) : everyMs, signal).catch(() => {});
    }
  }
}
