import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Session } from '../session.ts';

/** `what` names the file or link that has been printed, for a user whose browser cannot be started. */
export async function openInBrowser({ terminal, host }: Session, place: string, what: string): Promise<void> {
  const browser = host.variables.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  const child = spawn(browser, [place], { stdio: 'ignore', detached: true });
  child.unref();
  await once(child, 'spawn').catch(() =>
    terminal.warn(`Cannot start ${browser}. Open ${what} yourself, or set BROWSER.`),
  );
}
