import { Session } from '../session.ts';
import type { Target } from '../target/target.ts';
import { NextChange } from './watch.ts';

export interface Round {
  change: NextChange;
  /** Aborts at the next save, and at a stop. It may end waits, never writes. */
  signal: AbortSignal;
}

interface Work {
  /** Names what to watch. A failure here ends the command. */
  watch(change: NextChange): Promise<void>;
  /** A failure here is printed, and the next save tries again. */
  run(target: Target, round: Round): Promise<void>;
}

/** The loop of `--watch`. It runs until a signal stops it. */
export async function onEverySave(session: Session, first: Target, { watch, run }: Work): Promise<void> {
  const { aborted, abortOn } = await import('@isomer/service');
  const { host, terminal, globals } = session;
  const stop = abortOn('SIGINT', 'SIGTERM', 'SIGHUP');
  // A standalone platform may restart on other ports. While it is down, a save must not go to a cluster instead.
  const local = new Session(host, terminal, { ...globals, target: 'standalone' });
  while (!stop.aborted) {
    const change = new NextChange();
    const signal = AbortSignal.any([stop, change.signal]);
    try {
      await watch(change);
      try {
        await run(first.kind === 'cluster' ? first : await local.target(), { change, signal });
      } catch (error) {
        if (!signal.aborted) terminal.fail(await local.explain(error));
      }
      if (!signal.aborted) terminal.progress('Watching for changes. Press Ctrl-C to stop.');
      await aborted(signal);
    } finally {
      change.close();
      await local.disconnect();
    }
  }
}
