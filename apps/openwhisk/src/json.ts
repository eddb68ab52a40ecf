/** `JSON.parse` takes any depth, but `JSON.stringify` runs out of stack. */
export const MAX_DEPTH = 1000;

export function isTooDeep(value: unknown, levelsLeft = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1));
}

/** Undefined for what is not JSON. A parser's message would quote the text, which may hold a key. */
export function parseJson(text: Buffer | string | undefined): unknown {
  try {
    return JSON.parse(text?.toString() ?? '');
  } catch {
    return undefined;
  }
}
