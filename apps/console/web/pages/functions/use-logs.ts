import { useEffect, useMemo, useState } from 'preact/hooks';
import type { LogEntry } from '../../../src/contract/index.ts';
import { ApiError, apiUrl, unreachable } from '../../lib/api.ts';
import { poll } from '../../lib/poll.ts';
import { useNamespace } from '../../lib/session.ts';
import { LogBuffer, MAX_LINES } from './log-buffer.ts';
import { readLog } from './log-stream.ts';

const RECONNECT_MS = 1000;
/** However fast lines come, the page is drawn only this often. */
const DRAW_MS = 150;

/** Follows a function's output. A hidden tab lets go of its connection, of which a browser has only six. */
export function useLogs(name: string, { callId, isFollowing }: { callId?: string; isFollowing: boolean }) {
  const url = apiUrl(['namespaces', useNamespace(), 'functions', name, 'logs', 'follow'], { tail: MAX_LINES, callId });
  const buffer = useMemo(() => new LogBuffer(), [url]);
  const [drawn, setDrawn] = useState<{ buffer?: LogBuffer; lines: LogEntry[]; error?: ApiError }>({ lines: [] });

  useEffect(() => {
    if (!isFollowing) return;
    const stop = new AbortController();
    let timer: number | undefined;
    let failure: ApiError | undefined;
    const drawSoon = () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        setDrawn({ buffer, lines: buffer.lines, error: failure });
      }, DRAW_MS);
    };
    const follow = async () => {
      if (document.hidden) return true;
      const connection = new AbortController();
      const signal = AbortSignal.any([stop.signal, connection.signal]);
      document.addEventListener('visibilitychange', () => document.hidden && connection.abort(), { signal });
      try {
        await readLog(url, {
          signal,
          onOpen() {
            failure = undefined;
            drawSoon();
          },
          onLine(line) {
            buffer.add(line);
            drawSoon();
          },
        });
        return true;
      } catch (thrown) {
        if (signal.aborted) return true;
        failure = thrown instanceof ApiError ? thrown : unreachable();
        drawSoon();
        return false;
      } finally {
        connection.abort();
      }
    };
    poll(follow, () => RECONNECT_MS, stop.signal);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [buffer, isFollowing]);

  const isLoaded = drawn.buffer === buffer;
  return { lines: isLoaded ? drawn.lines : [], isLoaded, error: isLoaded ? drawn.error : undefined };
}
