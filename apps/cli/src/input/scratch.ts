import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeError, PlatformError } from '@isomer/service/errors';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function makeFolder(beside: string | undefined): string {
  try {
    return mkdtempSync(beside ? `${beside}.partial-` : join(tmpdir(), 'isomer-cli-'));
  } catch (cause) {
    const hint = beside
      ? 'Choose a place in a folder that you can write to.'
      : 'Set TMPDIR to a folder that you can write to.';
    throw new PlatformError('UNWRITABLE', `Cannot make a temporary folder (${describeError(cause)}).`, { hint, cause });
  }
}

/**
 * Lends a path for a temporary file, in a private folder. That is removed afterwards, and when a signal ends the
 * process. With `beside`, the file can be renamed to that path.
 */
export async function withScratchFile<T>(use: (path: string) => Promise<T>, beside?: string): Promise<T> {
  let folder: string | undefined;
  const release = () => {
    // A write that is under way may still create the file while the folder is being emptied.
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
  };
  const onSignal = (signal: NodeJS.Signals) => {
    // A command that listens too stops in its own time, and needs the file until then.
    if (process.listenerCount(signal) > 1) return;
    release();
    process.kill(process.pid, signal);
  };
  // Ahead of such a listener, which may remove itself.
  for (const signal of STOP_SIGNALS) process.prependListener(signal, onSignal);
  try {
    folder = makeFolder(beside);
    return await use(join(folder, 'archive'));
  } finally {
    release();
  }
}
