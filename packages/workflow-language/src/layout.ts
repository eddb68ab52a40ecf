// Where a diagram's boxes and arrows go. An entry of its own, which needs only dagre and runs in a browser too.
import { graphlib, layout } from '@dagrejs/dagre';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

interface Arrow {
  from: string;
  to: string;
  label?: string | undefined;
}

/** A point is the centre of its box or label. */
export interface Drawing<Node, Edge> extends Size {
  nodes: (Node & Point & Size)[];
  edges: (Edge & { points: Point[]; labelAt?: Point })[];
}

export interface Measures<Node> {
  node(node: Node): Size;
  label(text: string): Size;
  margin: number;
  rowGap: number;
}

export function layOut<Node extends { id: string }, Edge extends Arrow>(
  { nodes, edges }: { nodes: Node[]; edges: Edge[] },
  { margin, rowGap, ...measure }: Measures<Node>,
): Drawing<Node, Edge> {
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
