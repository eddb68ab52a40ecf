import { MAX_BYTES } from '../tools/invoker.ts';
import { Refusal } from './refusal.ts';

/** The arguments, and room for what surrounds them. */
const MAX_BODY_BYTES = MAX_BYTES + 64 * 1024;
const [PARSE_ERROR, INVALID_REQUEST] = [-32_700, -32_600];

/** As far as it is read before the SDK checks it. */
export interface Message {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown; arguments?: unknown; _meta?: Record<string, unknown> | null } | null;
}

export interface Posted {
  text: string;
  message: Message;
}

export async function readMessage(body: AsyncIterable<Buffer>): Promise<Posted> {
  const chunks: Buffer[] = [];
  let size = 0;
  // All of it is read, since a client that is still sending would miss the answer.
  for await (const chunk of body) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new Refusal(413, `The request is too large: arguments may have ${MAX_BYTES} bytes.`);
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  let message: unknown;
  try {
    message = JSON.parse(text);
  } catch (error) {
    throw new Refusal(400, `The body is not JSON: ${(error as Error).message}`, PARSE_ERROR);
  }
  if (typeof message !== 'object' || message === null || Array.isArray(message)) {
    throw new Refusal(400, 'Send one JSON-RPC message in each request, not a batch.', INVALID_REQUEST);
  }
  return { text, message };
}

const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };

/** A call's arguments, in which numbers that JavaScript would round, such as 64-bit ids, keep their digits. */
export function exactArguments({ text, message }: Posted): unknown {
  if (!/\d{16}|\d[eE]\+?\d{3}/.test(text)) return message.params?.arguments ?? {};
  const keepDigits = (_key: string, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && context?.source ? rawJSON(context.source) : value;
  try {
    return JSON.parse(text, keepDigits).params.arguments ?? {};
  } catch {
    // Too deep for a reviver, and so for the call, which says so.
    return message.params?.arguments;
  }
}
