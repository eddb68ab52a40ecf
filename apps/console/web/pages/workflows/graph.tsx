import './graph.css';
import { layOut, type Point } from '@isomer/workflow-language/layout';
import { useMemo } from 'preact/hooks';
import type { Graph, GraphNode, StepStatus } from '../../../src/contract/workflows.ts';
import { formatCount } from '../../lib/format.ts';
import { Badge, Empty, type Tone } from '../../ui/index.ts';

/** Laying out more holds the tab for seconds, and nobody could read the result. */
const MAX_NODES = 400;
/** Below this share of its size the text is too small, so the graph scrolls instead. */
const MIN_SCALE = 0.75;
const [PADDING, MARK_WIDTH, POINT] = [14, 18, 12];

const STATUSES: Record<StepStatus, { label: string; tone: Tone; mark: string }> = {
  done: { label: 'Done', tone: 'good', mark: 'm-4 0 2.7 2.7L4-3' },
  active: { label: 'Running', tone: 'info', mark: 'M4 0a4 4 0 1 1-4-4' },
  waiting: { label: 'Waiting', tone: 'warn', mark: 'M-2-3.5v7M2-3.5v7' },
  failed: { label: 'Failed', tone: 'bad', mark: 'm-3-3 6 6M3-3l-6 6' },
  stopped: { label: 'Stopped', tone: 'neutral', mark: 'M-3-3h6v6h-6z' },
};

export const StepBadge = ({ status }: { status: StepStatus }) => (
  <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
);

function place(graph: Graph) {
  const ruler = document.createElement('canvas').getContext('2d');
  const { fontFamily } = getComputedStyle(document.body);
  const widthOf = (text: string, font: string) => {
    if (!ruler) return text.length * 8;
    ruler.font = `${font} ${fontFamily}`;
    return Math.ceil(ruler.measureText(text).width);
  };
  return layOut(graph, {
    node({ lines: [name = '', detail = ''], isState, shape }) {
      if (!isState) return { width: 56, height: 24 };
      const text = Math.max(widthOf(name, '600 13px') + 2 * MARK_WIDTH, widthOf(detail, '11px'), 72);
      return { width: text + 2 * PADDING + (shape === 'decision' ? POINT : 0), height: 44 };
    },
    label: (text) => ({ width: widthOf(text, '11px') + 8, height: 14 }),
    margin: 16,
    rowGap: 28,
  });
}

/** Through the first and last points, and bending at the others. */
function curve([first, ...rest]: Point[]): string {
  const parts = rest.map((point, index) => {
    const next = rest[index + 1];
    return next
      ? `Q${point.x} ${point.y} ${(point.x + next.x) / 2} ${(point.y + next.y) / 2}`
      : `L${point.x} ${point.y}`;
  });
  return `M${first?.x} ${first?.y}${parts.join('')}`;
}

function Box({ node, width, height }: { node: GraphNode; width: number; height: number }) {
  const { lines, shape, status, isState } = node;
  const [x, y] = [width / 2, height / 2];
  return (
    <>
      {shape === 'decision' ? (
        <path class="shape" d={`M${-x} 0l${POINT} ${-y}H${x - POINT}L${x} 0l${-POINT} ${y}H${POINT - x}z`} />
      ) : (
        <rect class="shape" x={-x} y={-y} width={width} height={height} rx={shape === 'round' ? y : 8} />
      )}
      <text class={isState ? 'name' : 'detail'} y={isState ? -7 : 0}>
        {`${lines[0]} `}
      </text>
      {isState && (
        <text class="detail" y={10}>
          {lines[1]}
        </text>
      )}
      {isState && status && (
        <g transform={`translate(${PADDING - x + (shape === 'box' ? 2 : 8)} -7)`}>
          <path class={`mark ${status}`} d={STATUSES[status].mark} />
        </g>
      )}
    </>
  );
}

interface GraphProps {
  graph: Graph;
  label: string;
  selected?: string;
  /** With it, each state is a link. */
  onSelect?(id: string): void;
}

export function WorkflowGraph({ graph, label, selected, onSelect }: GraphProps) {
  // A run's progress only recolours its graph, which is laid out once.
  const outline = JSON.stringify([
    graph.nodes.map(({ lines }) => lines),
    graph.edges.map((e) => [e.from, e.to, e.label]),
  ]);
  const drawing = useMemo(() => (graph.nodes.length <= MAX_NODES ? place(graph) : undefined), [outline]);
  if (!drawing) {
    return (
      <Empty icon="workflow" title="Too large to draw">
        It has {formatCount(graph.nodes.length)} boxes, and the console draws up to {MAX_NODES}.
      </Empty>
    );
  }
  const { width, height } = drawing;
  const inReadingOrder = drawing.nodes.toSorted((a, b) => a.y - b.y || a.x - b.x);
  const present = new Map(graph.nodes.map((node) => [node.id, node]));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it.
    <section class="graph" aria-label={label} tabIndex={0}>
      <svg viewBox={`0 0 ${width} ${height}`} style={{ maxWidth: `${width}px`, minWidth: `${width * MIN_SCALE}px` }}>
        <title>{label}</title>
        {['plain', 'taken'].map((kind) => (
          <marker
            key={kind}
            id={`arrow-${kind}`}
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerUnits="userSpaceOnUse"
            markerWidth="8"
            markerHeight="8"
            orient="auto"
          >
            <path class={kind} d="M0 .5 8 4 0 7.5z" />
          </marker>
        ))}
        {drawing.edges.map(({ points, labelAt, label: text, isCatch }, index) => (
          <g
            key={index}
            class={['edge', graph.edges[index]?.isTaken && 'taken', isCatch && 'catch'].filter(Boolean).join(' ')}
          >
            <path d={curve(points)} />
            {labelAt && <text {...labelAt}>{text}</text>}
          </g>
        ))}
        {inReadingOrder.map(({ id, x, y, ...size }) => {
          const node = present.get(id) as GraphNode;
          const state = node.status && STATUSES[node.status];
          const box = <Box node={node} width={size.width} height={size.height} />;
          const select = (event: Event) => {
            event.preventDefault();
            onSelect?.(id);
          };
          return (
            <g key={id} class={state ? `node reached tone-${state.tone}` : 'node'} transform={`translate(${x} ${y})`}>
              {onSelect && node.isState ? (
                <a
                  href={`?state=${id}`}
                  aria-label={`${node.lines.join(' ')}:  ${state?.label ?? 'Not reached'}`}
                  aria-current={id === selected || undefined}
                  onClick={select}
                >
                  {box}
                </a>
              ) : (
                box
              )}
            </g>
          );
        })}
      </svg>
    </section>
  );
}
