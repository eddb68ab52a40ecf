import type { LogEntry, LogEvent } from '../../../src/contract/index.ts';
import { ApiError, send } from '../../lib/api.ts';

/** The server sends an empty line every 15 s. A connection that died without closing would be followed for ever. */
const SILENCE_LIMIT_MS = 45_000;

interface Follower {
  signal: AbortSignal;
  onOpen(): void;
  onLine(line: LogEntry): void;
}

/** Reads one connection to its end. */
export async function readLog(url: string, { signal, onOpen, onLine }: Follower): Promise<void> {
  const silence = new AbortController();
  const listen = () => setTimeout(() => silence.abort(), SILENCE_LIMIT_MS);
  let timer = listen();
  try {
    const response = await send(url, { signal: AbortSignal.any([signal, silence.signal]) });
    onOpen();
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(timer);
      timer = listen();
      const texts = (rest + chunk.value).split('\n');
      rest = texts.pop() ?? '';
      for (const text of texts.filter(Boolean)) {
        const event: LogEvent = JSON.parse(text);
        if (event.failure) throw new ApiError(0, event.failure);
        onLine(event.line);
      }
    }
  } finally {
    clearTimeout(timer);
  }
}
