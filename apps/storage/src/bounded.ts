/** Passes `source` on, and throws as soon as it has given more than `maxBytes`. */
export async function* bounded(
  source: AsyncIterable<Uint8Array>,
  maxBytes: number,
  refusal: () => Error,
): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > maxBytes) throw refusal();
    yield chunk;
  }
}
