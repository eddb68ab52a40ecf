// Parsed, JSON of many tiny values takes twenty times its bytes. So values are counted, in the text.

export const MAX_DOCUMENT_VALUES = 500_000;
/** In the documents of all branches of a Parallel or Map. */
export const MAX_BRANCH_VALUES = 4 * MAX_DOCUMENT_VALUES;
/** What an empty object takes. */
const VALUE_BYTES = 64;
/** Shorter text cannot weigh much, and is not worth a scan. */
const SCANNED_BYTES = 4096;

const [SPACE, QUOTE, COMMA, BACKSLASH] = [0x20, 0x22, 0x2c, 0x5c];
const opens = (byte: number | undefined) => byte === 0x5b || byte === 0x7b;
const closes = (byte: number) => byte === 0x5d || byte === 0x7d;

/** Objects, arrays and scalars, but not keys. Text that begins as no object or array is one value. */
export function countValues(json: Uint8Array): number {
  let at = json[0] === 0xef && json[1] === 0xbb && json[2] === 0xbf ? 3 : 0;
  while ((json[at] ?? QUOTE) <= SPACE) at++;
  if (!opens(json[at])) return 1;
  let count = 1;
  for (let previous = 0; at < json.length; at++) {
    const byte = json[at] ?? SPACE;
    if (byte <= SPACE) continue;
    if (byte === COMMA || (opens(previous) && !closes(byte))) count++;
    if (byte === QUOTE) for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    previous = byte;
  }
  return count;
}

export const estimateValues = (json: Uint8Array) =>
  json.length < SCANNED_BYTES ? json.length >> 3 : countValues(json);

/** About how much memory JSON takes once parsed. */
export const weightOf = (bytes: number, values: number) => bytes + values * VALUE_BYTES;

/** Of a run's state, when only the size of its log is known. */
export const worstWeightOf = (bytes: number) => weightOf(bytes, Math.min(bytes / 3, MAX_BRANCH_VALUES));
