import { functions } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { keyspaceOf } from '@isomer/protocol/state-token';
import type { Scope } from '@isomer/statestore';
import { awaitsCleanup, isLive, type Member, type Quota, type Terms, termsOf } from './claims.ts';
import { unavailable } from './failures.ts';

export interface Standing {
  /** A Function that is not being deleted names it. */
  inUse: boolean;
  /** Some replica may be emptying it, so a key written now might be lost. */
  closing: boolean;
  terms: Terms;
}

export interface KeyspacesOptions {
  client: KubeClient;
  ceiling: Quota;
  servesNamespace(namespace: string): boolean;
}

/** How many namespaces the API server is asked about at once. */
const MAX_LOOKUPS = 32;

const idOf = (namespace: string | undefined, keyspace: string) => `${namespace}/${keyspace}`;

/** Which keyspaces are in use, and on what terms. */
export class Keyspaces {
  readonly #options: KeyspacesOptions;
  readonly #known = new Map<string, Standing & { members: Map<string, Member> }>();
  readonly #lookups = new Map<string, { running: Promise<Member[]>; next?: Promise<Member[]> }>();

  constructor(options: KeyspacesOptions) {
    this.#options = options;
  }

  /** Takes each change that the watch reports, in order. */
  notice(current: Member | undefined, previous: Member | undefined): void {
    const [before, now] = [previous && keyspaceOf(previous), current && keyspaceOf(current)];
    if (previous && before && before !== now) this.#update(previous, before, 'left');
    if (current && now) this.#update(current, now, 'present');
  }

  /** As far as the watch has told. */
  cached({ namespace, keyspace }: Scope): Standing | undefined {
    return this.#known.get(idOf(namespace, keyspace));
  }

  /** The watch may be a moment behind, so anything but good news from it is checked with the API server. */
  async standingOf(scope: Scope): Promise<Standing> {
    const cached = this.cached(scope);
    if (cached?.inUse && !cached.closing) return cached;
    const all = this.#options.servesNamespace(scope.namespace) ? await this.#lookUp(scope.namespace) : [];
    return this.#assess(all.filter((fn) => keyspaceOf(fn) === scope.keyspace));
  }

  #assess(members: readonly Member[]): Standing {
    const live = members.filter(isLive);
    return {
      inUse: live.length > 0,
      closing: members.some(awaitsCleanup),
      terms: termsOf(live, this.#options.ceiling),
    };
  }

  #update(fn: Member, keyspace: string, change: 'present' | 'left'): void {
    const { namespace, uid } = fn.metadata;
    const id = idOf(namespace, keyspace);
    const before = this.#known.get(id);
    const members = before?.members ?? new Map<string, Member>();
    const missedItsDeletion = !members.has(uid) && awaitsCleanup(fn);
    if (change === 'left') members.delete(uid);
    else members.set(uid, fn);
    if (members.size === 0) return void this.#known.delete(id);

    const { inUse, closing, terms } = this.#assess([...members.values()]);
    // Nobody empties a keyspace that has been in use throughout, so one sharer's deletion does not disturb the rest.
    const wasDeserted = !inUse || missedItsDeletion || before?.closing === true;
    this.#known.set(id, { members, inUse, terms, closing: closing && wasDeserted });
  }

  /** A list that began before the question could miss the answer, so those who ask meanwhile share the next one. */
  #lookUp(namespace: string): Promise<Member[]> {
    const lookup = this.#lookups.get(namespace);
    if (lookup) {
      const again = () => this.#lookups.get(namespace)?.running ?? this.#lookUp(namespace);
      lookup.next ??= lookup.running.then(again, again);
      return lookup.next;
    }
    if (this.#lookups.size >= MAX_LOOKUPS) throw unavailable('Too many keyspaces are being looked up.');
    const running = this.#options.client
      .list(functions, { namespace })
      .catch((cause: unknown) => {
        throw unavailable('The Kubernetes API cannot be asked which functions use this keyspace.', cause);
      })
      .finally(() => this.#lookups.delete(namespace));
    this.#lookups.set(namespace, { running });
    return running;
  }
}
