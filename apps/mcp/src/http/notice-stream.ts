import type { Clock } from '@isomer/service';
import type { Exchange } from './exchanges.ts';

/** Well within the idle time that proxies allow. */
const KEEP_ALIVE_MS = 15_000;
const NOTICE = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' });

export const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/**
 * A session's GET stream. A notice's id is the digest of the tools, and a client that connects again sends the last one
 * back, so any replica can tell whether it has missed a change. The SDK's own stream would need a store for that.
 */
export function noticeStream(exchange: Exchange, seen: string, clock: Clock): Response {
  let cancelKeepAlive = () => {};
  let isOpen = true;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const send = (text: string) => isOpen && controller.enqueue(Buffer.from(`${text}\n\n`));
      const keepAlive = () => {
        send(': keepalive');
        cancelKeepAlive = clock.after(KEEP_ALIVE_MS, keepAlive);
      };
      exchange.follow(seen, (digest) => send(`event: message\nid: ${digest}\ndata: ${NOTICE}`));
      keepAlive();
      exchange.signal.addEventListener('abort', () => {
        cancelKeepAlive();
        if (isOpen) controller.close();
        isOpen = false;
      });
    },
    cancel() {
      isOpen = false;
    },
  });
  return new Response(body, { headers: STREAM_HEADERS });
}
