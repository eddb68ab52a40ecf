// Compiling cannot be interrupted, and a short expression can ask for a million instructions or for the case
// folding of all Unicode. So the work is estimated from the text first.

const TOKEN =
  /\(\?[a-zA-Z-]*\)|\\Q.*?(?:\\E|$)|\\[pPx]\{\w*\}|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|./gs;
// A repeat after one of these applies to whatever came before it.
const TRANSPARENT = /^(?:\(\?[a-zA-Z-]*\)|\\Q\\E|[*+?])$/;
const REPEAT = /^\{(\d+)(?:,(\d*))?\}$/;
const IGNORES_CASE = /\(\?[a-zA-Z]*i/;
const UNICODE_CLASS = /\\[pP]/g;
const RANGE_END = /-(?:\\x\{([0-9a-fA-F]+)\}|(\P{ASCII}))/gu;

const UNICODE_CLASS_COST = 250;
const FOLDED_CHARACTERS_PER_UNIT = 4;

/** Roughly, in instructions. */
export function estimateCompileCost(expression: string): number {
  const unicodeClasses = expression.match(UNICODE_CLASS)?.length ?? 0;
  return expandedLength(expression) + unicodeClasses * UNICODE_CLASS_COST + foldingCost(expression);
}

/** The number of tokens once every `{n,m}` is written out. */
function expandedLength(expression: string): number {
  const groupStarts: number[] = [];
  let length = 0;
  let operand = 0;
  for (const [token] of expression.matchAll(TOKEN)) {
    const repeat = REPEAT.exec(token);
    if (repeat) {
      const added = operand * Math.max(Number(repeat[1]) - 1, Number(repeat[2] ?? 0) - 1, 0);
      length += added;
      operand += added;
      continue;
    }
    if (token === '(') groupStarts.push(length);
    const size = token.startsWith('\\Q') ? token.length : 1;
    length += size;
    if (token === ')') operand = length - (groupStarts.pop() ?? 0);
    else operand = TRANSPARENT.test(token) ? operand + size : size;
  }
  return length;
}

/** Under `(?i)`, every character of a range is looked up. */
function foldingCost(expression: string): number {
  if (!IGNORES_CASE.test(expression)) return 0;
  let characters = 0;
  for (const [, hex, character] of expression.matchAll(RANGE_END)) {
    characters += hex ? Number.parseInt(hex, 16) : (character?.codePointAt(0) ?? 0);
  }
  return characters / FOLDED_CHARACTERS_PER_UNIT;
}
