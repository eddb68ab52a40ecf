import { isRecord } from '@isomer/api';

/** Of a broken entry, no more than this is searched. */
const MAX_SALVAGE_CHARS = 16_384;

export function parseStrictly(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Control characters that a logger left unescaped are no reason to lose an entry. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  if (text[0] !== '{') return undefined;
  return parseStrictly(text) ?? parseStrictly(text.replace(/\p{Cc}/gu, ' '));
}

/**
 * The members of a broken object that come before the damage. Being an object, the result goes through the same
 * allow-list as any entry, which a search of the text for likely fields would not.
 */
export function salvage(text: string): Record<string, unknown> {
  if (text[0] !== '{') return {};
  const cuts: { at: number; closers: string }[] = [];
  let closers = '';
  for (const { 0: token, index } of text.slice(0, MAX_SALVAGE_CHARS).matchAll(/"(?:[^"\\]|\\.?)*"?|[{}[\],]/gs)) {
    if (token === ',') cuts.push({ at: index, closers });
    else if (token === '{') closers = `}${closers}`;
    else if (token === '[') closers = `]${closers}`;
    else if (token[0] !== '"') closers = closers.slice(1);
  }
  let best = {};
  while (cuts.length > 0) {
    const middle = cuts.length >> 1;
    const found = parseStrictly(text.slice(0, cuts[middle]?.at) + cuts[middle]?.closers);
    if (found) cuts.splice(0, middle + 1);
    else cuts.length = middle;
    best = found ?? best;
  }
  return best;
}
