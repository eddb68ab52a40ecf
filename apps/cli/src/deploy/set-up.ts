import { readLogs } from '@isomer/platform-client/services';
import type { Target } from '../target/target.ts';

/** Standalone reports on a runtime's first set-up in the log of the function that waits, as this instance. */
const SET_UP_INSTANCE = 'python-env';

/** Shows the reports made from `since` on as progress, while `waiting` lasts. */
export async function showingSetUp<T>(target: Target, name: string, since: number, waiting: Promise<T>): Promise<T> {
  if (target.kind !== 'standalone') return waiting;
  const done = new AbortController();
  const show = async () => {
    for await (const { time, text } of readLogs(target, name, { instance: SET_UP_INSTANCE, follow: true }, done.signal))
      if (Date.parse(time) >= since) target.terminal.progress(text);
  };
  // The deploy does not depend on it.
  show().catch(() => {});
  return waiting.finally(() => done.abort());
}
