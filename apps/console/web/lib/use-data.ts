import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type ApiError, asApiError, request } from './api.ts';
import { poll } from './poll.ts';

export interface Data<T> {
  /** The last answer. It stays when a later attempt fails. */
  data: T | undefined;
  error: ApiError | undefined;
  /** Nothing has come for this URL yet. */
  loading: boolean;
  reload(): void;
}

export interface DataOptions {
  /** Ask again this long after each answer, while the tab is visible. */
  everyMs?: number | undefined;
  /** Show the previous URL's answer until this one's comes, as for a changed filter. */
  keepPrevious?: boolean;
}

interface Outcome<T> {
  url?: string;
  data?: T | undefined;
  error?: ApiError;
}

/** What the API has at `url`. Without a URL, it asks nothing. */
export function useData<T>(url: string | undefined, { everyMs, keepPrevious = false }: DataOptions = {}): Data<T> {
  const [outcome, setOutcome] = useState<Outcome<T>>({});
  const [attempt, setAttempt] = useState(0);
  const interval = useRef(everyMs);
  interval.current = everyMs;

  useLayoutEffect(() => {
    if (url === undefined) return;
    const stop = new AbortController();
    const load = async () => {
      try {
        const data = await request<T>(url, { signal: stop.signal });
        if (!stop.signal.aborted) setOutcome({ url, data });
        return true;
      } catch (thrown) {
        if (stop.signal.aborted) return false;
        const error = asApiError(thrown);
        // What was deleted, or may no longer be read, is not merely out of date.
        setOutcome((last) => ({ url, error, data: last.url === url && error.isPassing ? last.data : undefined }));
        return false;
      }
    };
    poll(load, () => interval.current, stop.signal);
    return () => stop.abort();
  }, [url, attempt, everyMs === undefined]);

  const isCurrent = outcome.url === url;
  return {
    data: isCurrent || (keepPrevious && url !== undefined) ? outcome.data : undefined,
    error: isCurrent ? outcome.error : undefined,
    loading: url !== undefined && !isCurrent,
    reload: useCallback(() => setAttempt((count) => count + 1), []),
  };
}
