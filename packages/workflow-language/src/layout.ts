// Where a diagram's boxes and arrows go. It has an entry of its own, so that only what draws loads dagre.
import { graphlib, layout } from '@dagrejs/dagre';
import type { Diagram } from './diagram.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** A point is the centre of its box or label. */
export interface Drawing extends Size {
  nodes: (Diagram['nodes'][number] & Point & Size)[];
  edges: (Diagram['edges'][number] & { points: Point[]; labelAt?: Point })[];
}

export interface Measures {
  node(node: Diagram['nodes'][number]): Size;
  label(text: string): Size;
  margin: number;
  rowGap: number;
}

export function layOut({ nodes, edges }: Diagram, { margin, rowGap, ...measure }: Measures): Drawing {
  const graph = new graphlib.Graph({ multigraph: true }).setGraph({
    marginx: margin,
    marginy: margin,
    ranksep: rowGap,
  });
  for (const node of nodes) graph.setNode(node.id, measure.node(node));
  for (const [index, { from, to, label }] of edges.entries()) {
    graph.setEdge(from, to, label ? measure.label(label) : {}, `${index}`);
  }
  layout(graph);
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: nodes.map((node) => {
      const { x, y, width, height } = graph.node(node.id);
      return { ...node, x, y, width, height };
    }),
    edges: edges.map((edge, index) => {
      const { points, x = 0, y = 0 } = graph.edge(edge.from, edge.to, `${index}`);
      return { ...edge, points, ...(edge.label && { labelAt: { x, y } }) };
    }),
  };
}
