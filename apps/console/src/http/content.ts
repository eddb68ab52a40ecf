import type { Content } from '../contract/index.ts';

export interface Start {
  bytes: Buffer;
  isTruncated: boolean;
}

/** Stops reading at the bound. */
export async function readStart(
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxBytes: number,
): Promise<Start> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), isTruncated: size > maxBytes };
}

function textIn({ bytes, isTruncated }: Start): string | undefined {
  if (bytes.includes(0)) return undefined;
  try {
    // A cut may fall inside a character, which a decoder of streams holds back.
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes, { stream: isTruncated });
  } catch {
    return undefined;
  }
}

export function contentOf(start: Start, size = start.bytes.length): Content {
  const text = textIn(start);
  const base64 = text === undefined ? start.bytes.toString('base64') : undefined;
  return { text, base64, size, isTruncated: start.isTruncated };
}
