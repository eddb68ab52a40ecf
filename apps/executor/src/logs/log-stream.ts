import { type LogEntry, type LogQuery, matchesQuery } from '@isomer/protocol/executor-api';
import type { LogStore } from './log-store.ts';

const HEARTBEAT_MS = 15_000;
/** A reader that is this far behind misses lines, and is told how many. */
const MAX_UNREAD_BYTES = 4 * 1024 * 1024;

const encoder = new TextEncoder();

/** The stored lines that match, as JSON lines, and with `follow` the later ones too, until `stopping` aborts. */
export function streamLogs(
  store: LogStore,
  functionKey: string,
  query: LogQuery,
  stopping: AbortSignal,
  onClose: () => void,
) {
  const matches = (entry: LogEntry) => matchesQuery(entry, query);
  let cleanUp = onClose;

  function start(controller: ReadableStreamDefaultController<Uint8Array>): void {
    const send = (text: string) => controller.enqueue(encoder.encode(`${text}\n`));
    const close = () => {
      cleanUp();
      cleanUp = () => {};
      controller.close();
    };
    const stored = store.read(functionKey).filter(matches);
    for (const entry of stored.slice(Math.max(0, stored.length - (query.tail ?? stored.length))))
      send(JSON.stringify(entry));
    if (!query.follow || stopping.aborted) return close();

    let missed = 0;
    const unfollow = store.follow(functionKey, (entry) => {
      if (!entry) return close();
      if (!matches(entry)) return;
      if ((controller.desiredSize ?? 0) <= 0) return void missed++;
      if (missed > 0)
        send(JSON.stringify({ ...entry, stream: 'platform', text: `${missed} lines came too fast to be sent.` }));
      missed = 0;
      send(JSON.stringify(entry));
    });
    const heartbeat = setInterval(() => send(''), HEARTBEAT_MS);
    stopping.addEventListener('abort', close);
    cleanUp = () => {
      unfollow();
      clearInterval(heartbeat);
      stopping.removeEventListener('abort', close);
      onClose();
    };
    send(''); // Gets the response's head out.
  }

  return new ReadableStream<Uint8Array>(
    { start, cancel: () => cleanUp() },
    new ByteLengthQueuingStrategy({ highWaterMark: MAX_UNREAD_BYTES }),
  );
}
