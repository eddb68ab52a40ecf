import { libraries } from '../libraries.cjs';

/** What Express gives a string that has no type. */
export const HTML = 'text/html; charset=utf-8';

const CHARSET = /;\s*charset\s*=\s*"?([^\s;"]*)"?/i;
const TEXTUAL = /^(?:text\/|application\/(?:json|javascript|manifest\+json)\s*(?:;|$))/i;

export function mediaTypeOf(contentType: string): string {
  const end = contentType.indexOf(';');
  return (end < 0 ? contentType : contentType.slice(0, end)).trim().toLowerCase();
}

export function charsetOf(contentType: string): string | undefined {
  return CHARSET.exec(contentType)?.[1]?.toLowerCase() || undefined;
}

/** A full Content-Type for a type or a file extension. The table of types is slow to load, so only extensions use it. */
export function completeType(type: string): string {
  if (!type.includes('/')) return libraries.mime().contentType(type) || 'application/octet-stream';
  return TEXTUAL.test(type) && !CHARSET.test(type) ? `${type}; charset=utf-8` : type;
}

/** Strings are always sent as UTF-8, whatever the type claimed. */
export function withUtf8(contentType: string): string {
  return contentType.endsWith('; charset=utf-8') ? contentType : `${contentType.replace(CHARSET, '')}; charset=utf-8`;
}
