import type { Stored } from '@isomer/api';
import { badResponse, refusal, type Status } from './failures.ts';
import type { Kind } from './paths.ts';

export type WatchEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: Stored<T> }
  | { type: 'BOOKMARK'; object: { metadata: { resourceVersion: string } } };

/** An API server stores no object over 3 MiB, and JSON escapes can make a character six bytes long. */
export const MAX_EVENT_BYTES = 32 * 1024 * 1024;
const NEWLINE = 0x0a;

/** An unfinished last line is dropped: the next watch asks for that event again. */
async function* lines(chunks: AsyncIterable<Uint8Array>, server: string): AsyncGenerator<string> {
  let pending: Uint8Array[] = [];
  let pendingBytes = 0;
  for await (let chunk of chunks) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      const line = Buffer.concat([...pending, chunk.subarray(0, end)]).toString();
      pending = [];
      pendingBytes = 0;
      chunk = chunk.subarray(end + 1);
      if (line.trim()) yield line;
    }
    pending.push(chunk);
    pendingBytes += chunk.length;
    if (pendingBytes > MAX_EVENT_BYTES) throw badResponse(server, `an event of over ${MAX_EVENT_BYTES} bytes`);
  }
}

function parseEvent<T>(line: string, server: string): WatchEvent<T> | { type: 'ERROR'; object: Status } {
  try {
    const event = JSON.parse(line);
    if (event.type === 'ERROR' ? event.object : event.object.metadata.resourceVersion) return event;
  } catch {
    // Reported below, without the line: it may hold a Secret.
  }
  throw badResponse(server, 'something that is not a watch event');
}

/** The events of a watch response. An ERROR event is thrown as the refusal that it describes. */
export async function* watchEvents<T>(
  chunks: AsyncIterable<Uint8Array>,
  server: string,
  kind: Kind,
): AsyncGenerator<WatchEvent<T>> {
  for await (const line of lines(chunks, server)) {
    const event = parseEvent<T>(line, server);
    if (event.type === 'ERROR') throw refusal(server, kind, event.object.code ?? 500, event.object);
    yield event;
  }
}
