import { SPECIALIZE_V1_PATH, SPECIALIZE_V2_PATH } from '@isomer/protocol/runtime';

export interface RequestTarget {
  /** As the caller sent it. */
  rawPath: string;
  /** As the caller sent it, with its `?`; or empty. */
  query: string;
  /** What routes are matched against. */
  path: string;
}

const ABSOLUTE_FORM = /^https?:\/\/[^/?]*/i;
const BAD_ESCAPE = /%(?![0-9a-f]{2})/i;

function unescapeBytes(text: string): string {
  return text.replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Splits a request line's target. Undefined if it is no path, or has a `%` that starts no escape. */
export function parseTarget(url: string, matchEncoded: boolean): RequestTarget | undefined {
  const origin = url[0] === '/' ? url : url.replace(ABSOLUTE_FORM, '').replace(/^(?=\?|$)/, '/');
  if (origin[0] !== '/') return undefined;
  const mark = origin.indexOf('?');
  const rawPath = mark < 0 ? origin : origin.slice(0, mark);
  const query = mark < 0 ? '' : origin.slice(mark);
  if (!rawPath.includes('%')) return { rawPath, query, path: rawPath };
  if (BAD_ESCAPE.test(rawPath)) return undefined;
  return { rawPath, query, path: matchEncoded ? rawPath : Buffer.from(unescapeBytes(rawPath), 'latin1').toString() };
}

/** The raw path without the part that `prefix` matched, escapes intact. A templated prefix is not removed. */
export function withoutPrefix({ rawPath, path }: RequestTarget, prefix: string): string {
  if (!path.startsWith(prefix)) return rawPath;
  let cut = prefix.length;
  if (rawPath !== path) {
    cut = 0;
    for (let bytes = Buffer.byteLength(prefix); bytes > 0; bytes--) cut += rawPath[cut] === '%' ? 3 : 1;
  }
  const rest = rawPath.slice(cut);
  return rest[0] === '/' ? rest : `/${rest}`;
}

/** Resolves `.` and `..`. Parsers disagree on whether `..` undoes an empty segment. */
function resolveSegments(segments: string[], countEmpty: boolean): string {
  const kept: string[] = [];
  for (const segment of segments) {
    const name = segment.split(';', 1)[0]?.trim() ?? '';
    if (name === '..') kept.pop();
    else if (name !== '.' && (name || countEmpty)) kept.push(name);
  }
  return `/${kept.filter(Boolean).join('/')}`;
}

function normalisations(path: string): string[] {
  const segments = path.toLowerCase().split(/[/\\]/);
  // A URL parser takes the start of `//a/specialize` for a host.
  const afterHost = segments[1] === '' ? segments.slice(segments.findIndex(Boolean) + 1) : segments;
  return [segments, afterHost].flatMap((list) => [resolveSegments(list, false), resolveSegments(list, true)]);
}

/** Whether any runtime's framework might read this path as the endpoint that loads code. */
export function looksLikeSpecialize(rawPath: string): boolean {
  if (rawPath.length < SPECIALIZE_V1_PATH.length) return false;
  const decoded = rawPath.includes('%') ? unescapeBytes(rawPath) : rawPath;
  if (!/specialize|%/i.test(decoded)) return false;
  return [rawPath, decoded, unescapeBytes(decoded)]
    .flatMap((reading) => [reading, reading.replace(/[?#\0].*/s, '')])
    .flatMap(normalisations)
    .some((path) => path === SPECIALIZE_V1_PATH || path === SPECIALIZE_V2_PATH);
}
