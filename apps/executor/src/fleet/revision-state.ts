import { backoffDelay } from '@isomer/retry-transport';
import { isProblem, type Problem } from '../problem.ts';
import type { ContainerRevision, Revision } from '../revisions/revision.ts';

/** While callers get errors, try again soon. While older code serves them, there is no hurry. */
const RETRY_WITHOUT_FALLBACK = { baseMs: 1000, capMs: 10_000, random: () => 1 };
const RETRY_WITH_FALLBACK = { baseMs: 10_000, capMs: 300_000, random: () => 1 };

interface Failure {
  problem: Problem;
  count: number;
  retryAt: number;
}

/** Which revision a function should run, which it is known to be able to run, and how their starts have failed. */
export class RevisionState<R extends Revision | ContainerRevision = Revision | ContainerRevision> {
  /** What the spec asks for. */
  wanted: R | Problem | undefined;
  /** The last revision that loaded. It goes on serving until a newer one does. */
  proven: R | undefined;
  readonly #failures = new Map<string, Failure>();
  readonly #inputExists: (uid: string) => boolean;

  constructor(inputExists: (uid: string) => boolean) {
    this.#inputExists = inputExists;
  }

  /** The wanted revision, while it has yet to load. */
  get candidate(): R | undefined {
    return this.target?.id === this.proven?.id ? undefined : this.target;
  }

  /** The wanted revision, if the spec makes one. */
  get target(): R | undefined {
    return isProblem(this.wanted) ? undefined : this.wanted;
  }

  /** Whether the spec as it stands has loaded. */
  get isProven(): boolean {
    return this.target !== undefined && !this.candidate;
  }

  /** Whether older code may be started instead. Deleting a Secret, or anything else that it was made from, ends that. */
  get hasFallback(): boolean {
    return !this.isProven && this.proven?.madeFrom.every(this.#inputExists) === true;
  }

  /** Why the spec as it stands cannot be served. */
  get problem(): Problem | undefined {
    return isProblem(this.wanted) ? this.wanted : this.failureOf(this.wanted);
  }

  want(outcome: R | Problem): void {
    this.wanted = outcome;
    // The same code may now be stored elsewhere.
    if (this.isProven) this.proven = this.target;
    for (const id of this.#failures.keys()) if (!this.isCurrent(id)) this.#failures.delete(id);
  }

  isCurrent(revisionId: string): boolean {
    return revisionId === this.target?.id || revisionId === this.proven?.id;
  }

  current(): R[] {
    return [this.target, this.proven].flatMap((revision) => revision ?? []);
  }

  loaded(revision: R): void {
    this.proven = revision;
    this.#failures.delete(revision.id);
  }

  failed(revision: R, problem: Problem, now: number): void {
    if (!this.isCurrent(revision.id)) return;
    // Starts that were made together, and fail together, count once.
    if (!this.mayStart(revision, now)) return;
    const count = (this.#failures.get(revision.id)?.count ?? 0) + 1;
    const hasFallback = this.hasFallback && this.proven?.id !== revision.id;
    const retryAt = now + backoffDelay(count, hasFallback ? RETRY_WITH_FALLBACK : RETRY_WITHOUT_FALLBACK);
    this.#failures.set(revision.id, { problem, count, retryAt });
  }

  failureOf(revision: R | undefined): Problem | undefined {
    return revision && this.#failures.get(revision.id)?.problem;
  }

  mayStart(revision: R, now: number): boolean {
    return (this.#failures.get(revision.id)?.retryAt ?? 0) <= now;
  }
}
