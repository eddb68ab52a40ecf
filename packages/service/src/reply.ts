const MAX_REPLY_BYTES = 64 * 1024;

/** A reply that is over the bound is cut, not refused: it may be a load error with a long message. */
export async function readStart(reply: AsyncIterable<Buffer>): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of reply) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= MAX_REPLY_BYTES) break;
  }
  return bytes.toString('utf8', 0, MAX_REPLY_BYTES);
}
