const MAX_BACKOFF_MS = 30_000;

/**
 * Runs `step` now, and again `everyMs` after each run has ended, until the signal. `step` says whether it worked:
 * failures lengthen the wait. A hidden tab asks nothing more, and catches up when it is shown.
 */
export function poll(step: () => Promise<boolean>, everyMs: () => number | undefined, signal: AbortSignal): void {
  let failures = 0;
  let timer: number | undefined;
  const runWhenVisible = () => {
    if (document.hidden) document.addEventListener('visibilitychange', runWhenVisible, { once: true, signal });
    else void run();
  };
  const run = async () => {
    failures = (await step()) ? 0 : failures + 1;
    const wait = everyMs();
    if (signal.aborted || wait === undefined) return;
    timer = setTimeout(runWhenVisible, Math.max(wait, Math.min(wait * 2 ** failures, MAX_BACKOFF_MS)));
  };
  signal.addEventListener('abort', () => clearTimeout(timer));
  void run();
}
