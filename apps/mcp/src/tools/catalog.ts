import { hash } from 'node:crypto';
import { type FissionFunction, namespaceOf, objectKey, type Stored } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { nameOfferedIn, TOOL_CONDITION } from '@isomer/protocol/tools';
import { MultiMap } from '@isomer/service';
import { type Offer, offerOf, type Releases, type Tool } from './tool.ts';

const MAX_REMEMBERED_SCOPES = 10_000;

/** The namespaces whose tools a caller sees. */
export type Scope = '*' | readonly string[];

export const covers = (scope: Scope, namespace: string) => scope === '*' || scope.includes(namespace);

interface Entry {
  fn: Stored<FissionFunction>;
  offer: Offer;
}

/** What is worked out for one namespace when first asked for. */
interface Shelf {
  /** By the function's key. */
  standings: Map<string, Offer>;
  byName: Map<string, Tool>;
}

const keyOf = ({ namespace, functionName: name }: Tool) => objectKey({ namespace, name });
const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** Every namespace's tools. A name belongs to its namespace, so what one tenant does changes nothing for another. */
export class Catalog {
  readonly #releases: Releases;
  readonly #maxTools: number;
  readonly #entries = new Map<string, Entry>();
  readonly #keysByNamespace = new MultiMap<string>();
  readonly #keysByName = new MultiMap<string>();
  readonly #shelves = new Map<string, Shelf>();
  readonly #digests = new Map<string, string>();
  readonly #listeners: ((namespace: string) => void)[] = [];

  constructor(releases: Releases, maxTools: number) {
    this.#releases = releases;
    this.#maxTools = maxTools;
  }

  /** Hears of each namespace in which something may have changed. */
  onChange(listener: (namespace: string) => void): void {
    this.#listeners.push(listener);
  }

  /** After a change to the function or, with `isRelease`, to one of its aliases or versions. */
  set(key: string, fn: Stored<FissionFunction> | undefined, isRelease = false): void {
    const before = this.#entries.get(key);
    const spec = fn?.metadata.deletionTimestamp ? undefined : fn?.spec.tool;
    if ((!before && !spec) || (isRelease && !spec?.alias)) return;
    const namespace = namespaceOf(key);
    if (before && 'tool' in before.offer) this.#keysByName.delete(before.offer.tool.name, key);
    if (fn && spec) {
      // A function that was made anew may have the same generation.
      const last = before?.fn.metadata.uid === fn.metadata.uid ? before : undefined;
      const isSame = !isRelease && last?.fn.metadata.generation === fn.metadata.generation;
      const offer = last && isSame ? last.offer : offerOf(fn, spec, this.#releases, last?.offer);
      this.#entries.set(key, { fn, offer });
      this.#keysByNamespace.add(namespace, key);
      if ('tool' in offer) this.#keysByName.add(offer.tool.name, key);
    } else {
      this.#entries.delete(key);
      this.#keysByNamespace.delete(namespace, key);
    }
    this.#shelves.delete(namespace);
    this.#digests.clear();
    for (const listener of this.#listeners) listener(namespace);
  }

  /** Of the functions that have `spec.tool`. */
  keysIn(namespace: string): ReadonlySet<string> {
    return this.#keysByNamespace.get(namespace);
  }

  standingOf(key: string): Offer | undefined {
    return this.#shelfOf(namespaceOf(key)).standings.get(key);
  }

  /** Of several namespaces in the scope that have the name, the one that has offered it longest. */
  find(scope: Scope, name: string): Tool | undefined {
    const namespaces = new Set([...this.#keysByName.get(name)].map(namespaceOf));
    const tools = [...namespaces].flatMap(
      (namespace) => (covers(scope, namespace) && this.#shelfOf(namespace).byName.get(name)) || [],
    );
    return tools.sort((a, b) => compare(this.#seniorityOf(a), this.#seniorityOf(b)))[0];
  }

  /** In the order of their names. */
  list(scope: Scope): Tool[] {
    const namespaces =
      scope === '*' ? new Set([...this.#entries.values()].map(({ fn }) => fn.metadata.namespace)) : scope;
    const byName = new Map<string, Tool>();
    for (const namespace of namespaces) {
      for (const [name, tool] of this.#shelfOf(namespace).byName) {
        const rival = byName.get(name);
        if (!rival || this.#seniorityOf(tool) < this.#seniorityOf(rival)) byName.set(name, tool);
      }
    }
    return [...byName.values()].sort((a, b) => compare(a.name, b.name));
  }

  /** The same on every replica, and it changes only with what `list` shows. */
  digestOf(scope: Scope): string {
    const key = JSON.stringify(scope);
    const known = this.#digests.get(key);
    if (known) return known;
    const digests = this.list(scope).map(({ digest }) => digest);
    const digest = hash('sha256', digests.join()).slice(0, 16);
    if (this.#digests.size >= MAX_REMEMBERED_SCOPES) this.#digests.clear();
    this.#digests.set(key, digest);
    return digest;
  }

  /** The condition records since when the function has had the name, so this outlasts a restart. */
  #seniorityOf(tool: Tool): string {
    const fn = this.#entries.get(keyOf(tool))?.fn;
    const condition = findCondition(fn?.status?.conditions, TOOL_CONDITION);
    const isHeld = condition?.status === 'True' && nameOfferedIn(condition.message) === tool.name;
    return `${isHeld ? condition.lastTransitionTime : '~'} ${fn?.metadata.creationTimestamp} ${keyOf(tool)}`;
  }

  #shelfOf(namespace: string): Shelf {
    const known = this.#shelves.get(namespace);
    if (known) return known;
    const shelf: Shelf = { standings: new Map(), byName: new Map() };
    const ageOf = ({ fn: { metadata } }: Entry) => `${metadata.creationTimestamp} ${metadata.name}`;
    const entries = [...this.keysIn(namespace)].flatMap((key) => this.#entries.get(key) ?? []);
    entries.sort((a, b) => compare(ageOf(a), ageOf(b)));
    for (const { fn } of entries.splice(this.#maxTools)) {
      const message = `A namespace may have ${this.#maxTools} tools. Withdraw an older one, or ask the operator for more.`;
      shelf.standings.set(objectKey(fn), { reason: 'TooManyTools', message });
    }
    // As in Fission, the function whose name sorts first wins.
    for (const { fn, offer } of entries.sort((a, b) => compare(a.fn.metadata.name, b.fn.metadata.name))) {
      const holder = 'tool' in offer && shelf.byName.get(offer.tool.name);
      if ('tool' in offer && !holder) shelf.byName.set(offer.tool.name, offer.tool);
      shelf.standings.set(objectKey(fn), holder ? conflictWith(holder) : offer);
    }
    if (shelf.standings.size > 0) this.#shelves.set(namespace, shelf);
    return shelf;
  }
}

function conflictWith({ name, functionName }: Tool): Offer {
  const message = `Function "${functionName}" has the tool name "${name}". Give one of them another spec.tool.toolName.`;
  return { reason: 'ToolNameConflict', message };
}
