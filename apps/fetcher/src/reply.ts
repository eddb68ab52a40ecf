const MAX_REPLY_BYTES = 64 * 1024;
const MAX_QUOTED_CHARACTERS = 1000;

/** A reply that is over the bound is cut, not refused: it may be a load error with a long message. */
export async function readStart(reply: AsyncIterable<Buffer>): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of reply) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= MAX_REPLY_BYTES) break;
  }
  return bytes.toString('utf8', 0, MAX_REPLY_BYTES);
}

/** The `message` and `hint` of a JSON error, if the reply is one; and its text, unless that says nothing. */
export function explanationIn(reply: string): { message?: string; text: string } {
  const isBoilerplate = /^(\{\}$|<!doctype|<html)/i.test(reply.trim());
  const text = isBoilerplate ? '' : reply.trim().slice(0, MAX_QUOTED_CHARACTERS);
  try {
    const { message, hint } = JSON.parse(reply);
    if (typeof message !== 'string' || message === '') return { text };
    return { message: typeof hint === 'string' ? `${message} ${hint}` : message, text };
  } catch {
    return { text };
  }
}
