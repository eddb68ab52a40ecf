// A diagram as a page that has no script and loads nothing.
import { type Diagram, STATUS_COLOURS } from '@isomer/workflow-language';
import { layOut } from '@isomer/workflow-language/layout';

const [CHARACTER_WIDTH, LINE_HEIGHT, PADDING] = [8, 17, 10];
const CORNERS = { box: 4, decision: 0, round: 18 };

const STYLE = `body { font: 13px monospace; background: #fff; color: #000 } text { text-anchor: middle; dominant-baseline: central }
rect { stroke: #444 } polyline { fill: none; stroke: #666; marker-end: url(#arrow) } span { padding: 4px 8px }`;
const ARROW =
  '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z" fill="#666"/></marker>';

const asText = (text: string) => text.replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);

const sizeOf = (lines: string[], padding: number) => ({
  width: Math.max(...lines.map(({ length }) => length)) * CHARACTER_WIDTH + 2 * padding,
  height: lines.length * LINE_HEIGHT + 2 * padding,
});

function textAt({ x = 0, y = 0 }, lines: string[]): string {
  const top = y - ((lines.length - 1) * LINE_HEIGHT) / 2;
  return lines.map((line, index) => `<text x="${x}" y="${top + index * LINE_HEIGHT}">${asText(line)}</text>`).join('');
}

function toSvg(diagram: Diagram): string {
  const { nodes, edges, width, height } = layOut(diagram, {
    node: ({ lines }) => sizeOf(lines, PADDING),
    label: (text) => sizeOf([text], 0),
    margin: PADDING,
    rowGap: 36,
  });
  const arrows = edges.map(({ points, label, labelAt, isCatch }) => {
    const line = points.map(({ x, y }) => `${x},${y}`).join(' ');
    return `<polyline points="${line}"${isCatch ? ' stroke-dasharray="5"' : ''}/>${label && labelAt ? textAt(labelAt, [label]) : ''}`;
  });
  const boxes = nodes.map(({ x, y, width, height, lines, shape, status }) => {
    const place = `x="${x - width / 2}" y="${y - height / 2}" width="${width}" height="${height}" rx="${CORNERS[shape]}"`;
    return `<rect ${place} fill="${status ? STATUS_COLOURS[status] : '#fff'}"/>${textAt({ x, y }, lines)}`;
  });
  return `<svg width="${width}" height="${height}">${[ARROW, ...arrows, ...boxes].join('\n')}</svg>`;
}

export function toPage(title: string, diagram: Diagram): string {
  const legend = Object.entries(STATUS_COLOURS)
    .filter(([status]) => diagram.nodes.some((node) => node.status === status))
    .map(([status, colour]) => `<span style="background: ${colour}">${status}</span>`);
  return `<!doctype html><meta charset="utf-8">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${asText(title)}</title><style>${STYLE}</style>
<h1>${asText(title)}</h1><p>${legend.join(' ')}</p>
${toSvg(diagram)}
`;
}
