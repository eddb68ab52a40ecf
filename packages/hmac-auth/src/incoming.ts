import type { IncomingMessage } from 'node:http';

/** Verifying what is left of a body would vouch for bytes that were never checked. */
export function bodyAlreadyRead(): Error {
  return new Error('The request body has already been read. Verify the signature before any body parser runs.');
}

/** The body, or undefined if the request's framing says that it has none. */
export function openIncomingBody(incoming: IncomingMessage): AsyncIterable<Uint8Array> | undefined {
  const { 'content-length': length = '0', 'transfer-encoding': encoding } = incoming.headers;
  if (incoming.httpVersionMajor === 1 && length === '0' && encoding === undefined) return undefined;
  if (incoming.readableDidRead || incoming.readableEncoding) throw bodyAlreadyRead();
  return chunksOf(incoming);
}

async function* chunksOf(incoming: IncomingMessage): AsyncGenerator<Uint8Array> {
  try {
    // Destroying the request would take the socket with it, and the 413 could not be sent.
    yield* incoming.iterator({ destroyOnReturn: false });
  } finally {
    // Discards the rest, as Node does with a body that nobody reads.
    incoming.resume();
  }
}
