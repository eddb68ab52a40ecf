import type { Pattern } from './pattern.ts';

export type RouteKind = 'exact' | 'prefix';

export interface Route<T> {
  id: string;
  /** Literal text, with any `{name}` and `{name:pattern}`. */
  path: string;
  kind: RouteKind;
  /** Must equal the request's host, port and letter case included. Absent or empty: every host. */
  host?: string | undefined;
  /** Absent: every method. */
  methods?: readonly string[] | undefined;
  /** Among routes of equal precedence the lowest wins, and then the lowest id. */
  order?: string | undefined;
  /** Whose allowance of pattern work this route draws on. Routes that name none share one. */
  owner?: string | undefined;
  value: T;
}

/** It has no prototype, so any name is safe. */
export type Params = Record<string, string>;

export interface Matched<T> {
  readonly status: 'matched';
  readonly value: T;
  /** Undefined for a route without variables. */
  readonly params: Params | undefined;
}

export type MatchResult<T> = Matched<T> | { readonly status: 'method-not-allowed' } | { readonly status: 'not-found' };

/** What may follow a route's indexed segments: no further segment, at least one, or either. */
export type Remainder = 'none' | 'some' | 'any';

/** Literal text at a known place, by which a pattern is told from others with the same segments. */
export interface Landmark {
  /** Undefined: the whole path. */
  segment: number | undefined;
  side: 'start' | 'end';
  text: string;
}

/** How a route's path is indexed and matched. */
export interface Shape {
  /** The leading segments: their text, or undefined where it varies. */
  segments: (string | undefined)[];
  remainder: Remainder;
  /** Where each variable is, if each fills one segment. */
  slots: { name: string; segment: number }[];
  /** Set if they do not. */
  pattern: Pattern | undefined;
  landmarks: Landmark[];
}

/** A route as it is stored. */
export interface Entry<T> extends Shape {
  id: string;
  path: string;
  kind: RouteKind;
  host: string;
  methods: readonly string[] | undefined;
  order: string;
  owner: string;
  /** In bytes; 0 for an exact route, where length gives no precedence. */
  prefixLength: number;
  /** Made once, so that matching a route without variables allocates no result. */
  result: Matched<T>;
}

/** For two routes of one kind and host. */
export function outranks<T>(entry: Entry<T>, rival: Entry<T> | undefined): boolean {
  if (!rival) return true;
  if (entry.prefixLength !== rival.prefixLength) return entry.prefixLength > rival.prefixLength;
  return entry.order === rival.order ? entry.id < rival.id : entry.order < rival.order;
}

/** Where `entry` is, or belongs, in a list that is sorted best first. */
export function rankIn<T>(sorted: readonly Entry<T>[], entry: Entry<T>): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (outranks(sorted[middle] as Entry<T>, entry)) low = middle + 1;
    else high = middle;
  }
  return low;
}
