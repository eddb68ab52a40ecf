import { useEffect, useState } from 'preact/hooks';
import { useQueryParam } from '../../lib/router.tsx';

const TYPING_PAUSE_MS = 300;

export interface Filters<Name extends string> {
  values: Record<Name, string>;
  /** Any change leads back to the first page. */
  set(changes: Partial<Record<Name, string>>): void;
  clear(): void;
  isFiltered: boolean;
  cursor: string;
  setCursor(cursor: string): void;
}

/** A list's filters and its page, kept in the address. `names` must be the same in every render. */
export function useFilters<Name extends string>(names: readonly Name[]): Filters<Name> {
  const [cursor, setCursor] = useQueryParam('cursor');
  const params = names.map((name) => [name, ...useQueryParam(name)] as const);
  const update = (next: (name: Name) => string | undefined) => {
    for (const [name, value, setValue] of params) setValue(next(name) ?? value);
    setCursor('');
  };
  return {
    values: Object.fromEntries(params.map(([name, value]) => [name, value])) as Record<Name, string>,
    set: (changes) => update((name) => changes[name]),
    clear: () => update(() => ''),
    isFiltered: params.some(([, value]) => value),
    cursor,
    setCursor,
  };
}

/** The text, once typing has paused. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return text && settled;
}
