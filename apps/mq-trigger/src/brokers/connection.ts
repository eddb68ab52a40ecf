import type { Connection } from './driver.ts';

const FROM_ENV = 'fromenv';

type Settings = Readonly<Record<string, string | undefined>>;

const folded = (key: string) => key.toLowerCase().replace(/[_-]/g, '');

/** Later sources win. `NAMEFromEnv` names another of these keys, and never a variable of this process. */
export function connectionOf(sources: readonly Settings[], resolve: Connection['resolve']): Connection {
  const values = new Map<string, string>();
  for (const [key, value] of sources.flatMap((source) => Object.entries(source))) {
    const text = value?.trim();
    if (text) values.set(folded(key), text);
  }
  return {
    get(key) {
      const name = folded(key);
      const pointer = values.get(name + FROM_ENV);
      return values.get(name) ?? (pointer && values.get(folded(pointer)));
    },
    resolve,
  };
}
