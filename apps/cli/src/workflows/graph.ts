import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { diagramOf, type StateProgress, toMermaid, type WorkflowSpec } from '@isomer/workflow-language';
import { toggle } from '../framework/flags.ts';
import { openInBrowser } from '../output/browser.ts';
import type { Session } from '../session.ts';

export const openFlag = { open: toggle('draw it in a page on this machine, and open that in a browser') };

interface Graph {
  title: string;
  spec: WorkflowSpec;
  marks?: StateProgress[];
}

export async function showGraph(session: Session, { title, spec, marks }: Graph, opens = false) {
  const { terminal, host } = session;
  if (!opens) return terminal.result(toMermaid(spec, marks));
  const page = (await import('./page.ts')).toPage(title, diagramOf(spec, marks));
  const file = join(await mkdtemp(join(host.variables.TMPDIR || tmpdir(), 'isomer-graph-')), 'graph.html');
  await writeFile(file, page);
  terminal.result(file);
  await openInBrowser(session, file, 'that file');
}
