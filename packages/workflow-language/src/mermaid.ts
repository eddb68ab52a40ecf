import { diagramOf, STATUS_COLOURS } from './diagram.ts';
import type { Machine } from './machine.ts';
import type { StateProgress } from './progress.ts';

const BRACKETS = { box: ['[', ']'], decision: ['{{', '}}'], round: ['([', '])'] } as const;

/** Mermaid reads HTML, Markdown, maths and its own directives in a label, so all but plain characters become codes. */
function asText(text: string): string {
  return text.replace(/[^\p{L}\p{N} .,=$_-]|\$(?=\$)|\b_|_\b/gu, (found) => `#${found.codePointAt(0)};`);
}

/** A flowchart. `marks`, from `progressOf`, colour the states. */
export function toMermaid(spec: Machine, marks: readonly StateProgress[] = []): string {
  const { nodes, edges } = diagramOf(spec, marks);
  const boxes = nodes.map(({ id, lines, shape, status }) => {
    const [open, close] = BRACKETS[shape];
    return `${id}${open}"${lines.map(asText).join('<br>')}"${close}${status ? `:::${status}` : ''}`;
  });
  const arrows = edges.map(
    ({ from, to, label, isCatch }) => `${from} ${isCatch ? '-.->' : '-->'}${label ? `|"${asText(label)}"|` : ''} ${to}`,
  );
  const classes = Object.entries(STATUS_COLOURS)
    .filter(([status]) => nodes.some((node) => node.status === status))
    .map(([status, colour]) => `classDef ${status} fill:${colour},color:#000`);
  return ['flowchart TD', ...boxes, ...arrows, ...classes].join('\n  ');
}
