import { once } from 'node:events';

/** Aborts on the first of these signals. A second one finds no handler, and so ends the process at once. */
export function abortOn(...signals: NodeJS.Signals[]): AbortSignal {
  const controller = new AbortController();
  const abort = (received: NodeJS.Signals) => {
    for (const signal of signals) process.off(signal, abort);
    controller.abort(new Error(`received ${received}`));
  };
  for (const signal of signals) process.on(signal, abort);
  return controller.signal;
}

export async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}
