import { finished } from 'node:stream/promises';

/** Resolves once the stream has ended, failed or been cancelled. It neither reads nor locks it. */
export async function ended(stream: NodeJS.WritableStream | ReadableStream): Promise<void> {
  // `finished` takes web streams too, though its types leave them out.
  await Promise.allSettled([finished(stream as NodeJS.WritableStream)]);
}
