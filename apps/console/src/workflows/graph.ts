// A workflow's diagram, with the way that a run took through it.
import type { HistoryEvent } from '@isomer/protocol/workflow-api';
import { type Diagram, isAt, type Place, placeOf } from '@isomer/workflow-language';
import type { Graph } from '../contract/workflows.ts';

type Node = Diagram['nodes'][number];
type Edge = Diagram['edges'][number];

const MAIN_LANE = '';

/** Finds the box of an event's state. */
function locatorFor({ nodes }: Diagram): (visit: Place | undefined) => Node | undefined {
  const byName = Map.groupBy(nodes, ({ place }) => place?.state);
  return (visit) => visit && byName.get(visit.state)?.find(({ place }) => place && isAt(place, visit));
}

/** A history has no event for a Choice that matched, so the way between two events is read off the diagram. */
class Trail {
  readonly taken = new Set<Edge>();
  readonly #exits: Map<string, Edge[]>;
  /** Boxes that a run can pass without an event. */
  readonly #silent: Set<string>;
  readonly #positions = new Map<string, string | undefined>();

  constructor({ nodes, edges }: Diagram) {
    this.#exits = Map.groupBy(edges, ({ from }) => from);
    this.#silent = new Set(nodes.filter(({ place, shape }) => place && shape !== 'box').map(({ id }) => id));
  }

  enter(lane: string, at: Node | undefined): void {
    this.#positions.set(lane, at?.id);
  }

  hasEntered(lane: string): boolean {
    return this.#positions.has(lane);
  }

  /** Marks arrows only for as long as no other leads there too. */
  move(lane: string, to: Node | undefined): void {
    if (!to) return;
    const leadsThere = new Map([[to.id, true]]);
    const waysFrom = (id: string) => (this.#exits.get(id) ?? []).filter((edge) => reaches(edge.to));
    const reaches = (id: string): boolean => {
      if (!leadsThere.has(id)) leadsThere.set(id, false).set(id, this.#silent.has(id) && waysFrom(id).length > 0);
      return leadsThere.get(id) === true;
    };
    for (let at = this.#positions.get(lane); at && at !== to.id; ) {
      const [way, other] = waysFrom(at);
      if (!way || other) break;
      this.taken.add(way);
      at = way.to;
    }
    this.enter(lane, to);
  }
}

/** It follows the last box of its branches. */
const joinOf = ({ nodes }: Diagram, fork: string) =>
  nodes[nodes.findLastIndex(({ place }) => place?.parent === fork) + 1];

function takenEdges(diagram: Diagram, events: readonly HistoryEvent[]): Set<Edge> {
  const [trail, nodeAt] = [new Trail(diagram), locatorFor(diagram)];
  const branches = new Map<string | undefined, string[]>();
  trail.enter(MAIN_LANE, diagram.nodes[0]);
  for (const event of events) {
    const place = placeOf(event);
    if (place?.parent) {
      const [fork, lane] = [nodeAt({ state: place.parent }), `${event.region}/${event.branch}`];
      trail.move(MAIN_LANE, fork);
      if (!trail.hasEntered(lane)) {
        trail.enter(lane, fork);
        branches.set(place.parent, [...(branches.get(place.parent) ?? []), lane]);
      }
      trail.move(lane, nodeAt(place));
      continue;
    }
    trail.move(MAIN_LANE, nodeAt(place));
    if (place && event.type === 'BranchesJoined') {
      const join = joinOf(diagram, place.state);
      for (const lane of branches.get(place.state) ?? []) trail.move(lane, join);
      trail.enter(MAIN_LANE, join);
    }
    // Branches that were cut short did not reach the join, whatever a later visit does.
    if (place && ['BranchesJoined', 'StepFailed'].includes(event.type)) branches.delete(place.state);
    if (event.type === 'RunSucceeded') trail.move(MAIN_LANE, diagram.nodes.at(-1));
  }
  return trail.taken;
}

export function graphOf(diagram: Diagram, events: readonly HistoryEvent[] = []): Graph {
  const taken = takenEdges(diagram, events);
  const passed = new Set([...taken].flatMap(({ from, to }) => [from, to]));
  const last = events.at(-1);
  const deadEnd = last?.type === 'RunFailed' ? locatorFor(diagram)(placeOf(last)) : undefined;
  return {
    nodes: diagram.nodes.map((node) => {
      const { id, lines, shape, place } = node;
      const status =
        node === deadEnd ? 'failed' : (node.status ?? (passed.has(id) && shape !== 'box' ? 'done' : undefined));
      return { id, lines, shape, status, isState: place !== undefined };
    }),
    edges: diagram.edges.map((edge) => ({ ...edge, isTaken: taken.has(edge) })),
  };
}
