import { useRef, useState } from 'preact/hooks';
import { type ApiError, asApiError } from './api.ts';

export interface Action<Args extends unknown[]> {
  /** Says whether it worked. While one run is under way, another does nothing. */
  run(...args: Args): Promise<boolean>;
  busy: boolean;
  error: ApiError | undefined;
  reset(): void;
}

export function useAction<Args extends unknown[]>(act: (...args: Args) => Promise<unknown>): Action<Args> {
  const [state, setState] = useState<{ busy: boolean; error?: ApiError }>({ busy: false });
  const running = useRef(false);
  const run = async (...args: Args) => {
    if (running.current) return false;
    running.current = true;
    setState({ busy: true });
    try {
      await act(...args);
      setState({ busy: false });
      return true;
    } catch (thrown) {
      setState({ busy: false, error: asApiError(thrown) });
      return false;
    } finally {
      running.current = false;
    }
  };
  return { run, busy: state.busy, error: state.error, reset: () => setState({ busy: running.current }) };
}
