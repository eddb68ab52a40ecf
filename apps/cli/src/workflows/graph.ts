import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { diagramOf, type StateProgress, toMermaid, type WorkflowSpec } from '@isomer/workflow-language';
import { toggle } from '../framework/flags.ts';
import type { Session } from '../session.ts';

export const openFlag = { open: toggle('draw it in a page on this machine, and open that in a browser') };

interface Graph {
  title: string;
  spec: WorkflowSpec;
  marks?: StateProgress[];
}

export async function showGraph({ terminal, host }: Session, { title, spec, marks }: Graph, opens = false) {
  if (!opens) return terminal.result(toMermaid(spec, marks));
  const page = (await import('./page.ts')).toPage(title, diagramOf(spec, marks));
  const file = join(await mkdtemp(join(host.variables.TMPDIR || tmpdir(), 'isomer-graph-')), 'graph.html');
  await writeFile(file, page);
  terminal.result(file);
  const browser = host.variables.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  const child = spawn(browser, [file], { stdio: 'ignore', detached: true });
  child.unref();
  await once(child, 'spawn').catch(() =>
    terminal.warn(`Cannot start ${browser}. Open that file yourself, or set BROWSER.`),
  );
}
