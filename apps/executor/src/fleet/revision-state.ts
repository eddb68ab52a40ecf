import { backoffDelay } from '@isomer/retry-transport';
import { isProblem, type Problem } from '../problem.ts';
import type { Revision } from '../revisions/revision.ts';

/** While callers get errors, try again soon. While older code serves them, there is no hurry. */
const RETRY_WITHOUT_FALLBACK = { baseMs: 1000, capMs: 10_000, random: () => 1 };
const RETRY_WITH_FALLBACK = { baseMs: 10_000, capMs: 300_000, random: () => 1 };

interface Failure {
  problem: Problem;
  count: number;
  retryAt: number;
}

/** Which revision a function should run, which it is known to be able to run, and how their starts have failed. */
export class RevisionState {
  /** What the spec asks for. */
  wanted: Revision | Problem | undefined;
  /** The last revision that loaded. It goes on serving until a newer one does. */
  proven: Revision | undefined;
  readonly #failures = new Map<string, Failure>();

  /** The wanted revision, while it has yet to load. */
  get candidate(): Revision | undefined {
    return this.#target?.id === this.proven?.id ? undefined : this.#target;
  }

  get #target(): Revision | undefined {
    return isProblem(this.wanted) ? undefined : this.wanted;
  }

  /** Why the spec as it stands cannot be served. */
  get problem(): Problem | undefined {
    return isProblem(this.wanted) ? this.wanted : this.failureOf(this.wanted);
  }

  want(outcome: Revision | Problem): void {
    this.wanted = outcome;
    // The same code may now be stored elsewhere.
    if (this.#target && !this.candidate) this.proven = this.#target;
    for (const id of this.#failures.keys()) if (!this.isCurrent(id)) this.#failures.delete(id);
  }

  isCurrent(revisionId: string): boolean {
    return revisionId === this.#target?.id || revisionId === this.proven?.id;
  }

  current(): Revision[] {
    return [this.#target, this.proven].flatMap((revision) => revision ?? []);
  }

  loaded(revision: Revision): void {
    this.proven = revision;
    this.#failures.delete(revision.id);
  }

  failed(revision: Revision, problem: Problem, now: number): void {
    if (!this.isCurrent(revision.id)) return;
    const count = (this.#failures.get(revision.id)?.count ?? 0) + 1;
    const hasFallback = this.proven !== undefined && this.proven.id !== revision.id;
    const retryAt = now + backoffDelay(count, hasFallback ? RETRY_WITH_FALLBACK : RETRY_WITHOUT_FALLBACK);
    this.#failures.set(revision.id, { problem, count, retryAt });
  }

  failureOf(revision: Revision | undefined): Problem | undefined {
    return revision && this.#failures.get(revision.id)?.problem;
  }

  mayStart(revision: Revision, now: number): boolean {
    return (this.#failures.get(revision.id)?.retryAt ?? 0) <= now;
  }

  /** Deleting a Secret, or anything else that a revision was made from, revokes it: it must not be started again. */
  get isRevoked(): boolean {
    const missing = isProblem(this.wanted) ? this.wanted.missing : undefined;
    return missing !== undefined && this.proven?.madeFrom.includes(missing) === true;
  }
}
