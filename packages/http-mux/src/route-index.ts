import type { Lookup } from './lookup.ts';
import { PatternRoutes } from './pattern-routes.ts';
import { PlainRoutes } from './plain-routes.ts';
import type { Entry, Matched } from './route.ts';

/** The routes that share their indexed segments and what may follow those. */
class Leaf<T> {
  plain: PlainRoutes<T> | undefined;
  patterns: PatternRoutes<T> | undefined;

  add(entry: Entry<T>): void {
    if (entry.pattern) this.patterns ??= new PatternRoutes();
    else this.plain ??= new PlainRoutes();
    (entry.pattern ? this.patterns : this.plain)?.add(entry);
  }

  /** Returns whether any route is left. */
  remove(entry: Entry<T>): boolean {
    (entry.pattern ? this.patterns : this.plain)?.remove(entry);
    if (this.patterns?.isEmpty) this.patterns = undefined;
    if (this.plain?.isEmpty) this.plain = undefined;
    return Boolean(this.patterns ?? this.plain);
  }

  /** `filled`: whether every varying segment had text, which a plain `{name}` needs. */
  offerTo(lookup: Lookup<T>, filled: boolean): void {
    if (this.plain && filled) lookup.offer(this.plain);
    this.patterns?.collect(lookup, lookup.candidates);
  }
}

/** A trie of path segments. */
class Node<T> {
  byText: Map<string, Node<T>> | undefined;
  varying: Node<T> | undefined;
  // One leaf for each `Remainder`.
  none: Leaf<T> | undefined;
  some: Leaf<T> | undefined;
  any: Leaf<T> | undefined;

  child(segment: string | undefined): Node<T> {
    if (segment === undefined) {
      this.varying ??= new Node();
      return this.varying;
    }
    this.byText ??= new Map();
    const child = this.byText.get(segment) ?? new Node<T>();
    this.byText.set(segment, child);
    return child;
  }

  /** Returns whether anything is left at or below this node. */
  remove(entry: Entry<T>, depth: number): boolean {
    const segment = entry.segments[depth];
    if (depth === entry.segments.length) {
      if (!this[entry.remainder]?.remove(entry)) this[entry.remainder] = undefined;
    } else if (!this.child(segment).remove(entry, depth + 1)) {
      if (segment === undefined) this.varying = undefined;
      else this.byText?.delete(segment);
      if (this.byText?.size === 0) this.byText = undefined;
    }
    return Boolean(this.byText ?? this.varying ?? this.none ?? this.some ?? this.any);
  }

  /** `start` is where the next segment begins: past the path's end if there is none. */
  walk(lookup: Lookup<T>, start: number, filled: boolean): void {
    const { path } = lookup;
    const ended = start > path.length;
    this.any?.offerTo(lookup, filled);
    (ended ? this.none : this.some)?.offerTo(lookup, filled);
    if (ended || !(this.byText ?? this.varying)) return;
    const slash = path.indexOf('/', start);
    const end = slash === -1 ? path.length : slash;
    this.byText?.get(path.slice(start, end))?.walk(lookup, end + 1, filled);
    this.varying?.walk(lookup, end + 1, filled && end > start);
  }
}

/** The routes of one class of precedence: one host (or none) and one kind. */
export class RouteIndex<T> {
  /** Exact paths without variables, which need no walk. */
  #literals: Map<string, PlainRoutes<T>> | undefined;
  #root: Node<T> | undefined;

  get isEmpty(): boolean {
    return !this.#literals?.size && !this.#root;
  }

  add(entry: Entry<T>): void {
    if (isLiteral(entry)) {
      this.#literals ??= new Map();
      const routes = this.#literals.get(entry.path) ?? new PlainRoutes<T>();
      this.#literals.set(entry.path, routes);
      routes.add(entry);
      return;
    }
    this.#root ??= new Node();
    const node = entry.segments.reduce((parent, segment) => parent.child(segment), this.#root);
    const leaf = node[entry.remainder] ?? new Leaf<T>();
    node[entry.remainder] = leaf;
    leaf.add(entry);
  }

  remove(entry: Entry<T>): void {
    if (isLiteral(entry)) {
      const routes = this.#literals?.get(entry.path);
      routes?.remove(entry);
      if (routes?.isEmpty) this.#literals?.delete(entry.path);
    } else if (!this.#root?.remove(entry, 0)) {
      this.#root = undefined;
    }
  }

  search(lookup: Lookup<T>): Matched<T> | undefined {
    const literal = this.#literals?.get(lookup.path);
    if (literal) lookup.offer(literal);
    this.#root?.walk(lookup, 0, true);
    return lookup.decide();
  }
}

function isLiteral<T>({ kind, pattern, slots }: Entry<T>): boolean {
  return kind === 'exact' && !pattern && slots.length === 0;
}
