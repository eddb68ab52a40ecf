import { isUtf8 } from 'node:buffer';

/** What to show people of bytes that came as base64: the text, if they are text. */
export function previewOf(base64: string | undefined): string {
  const bytes = Buffer.from(base64 ?? '', 'base64');
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : `(${bytes.length} bytes, not text)`;
}
