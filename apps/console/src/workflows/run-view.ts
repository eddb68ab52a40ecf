import type { Run } from '@isomer/platform-client/workflows';
import { type HistoryEvent, RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import {
  branchOf,
  type Diagram,
  diagramOf,
  ENDINGS,
  errorOf,
  holdUpOf,
  isAt,
  type Place,
  phaseOf,
  placeOf,
  progressOf,
  starterOf,
  stateName,
  stateOf,
  type WorkflowSpec,
  wordsFor,
} from '@isomer/workflow-language';
import type { Callback, DocumentText, RunDetail, RunEvent, RunPhase, RunRow } from '../contract/workflows.ts';
import { graphOf } from './graph.ts';

const MAX_EVENTS = 1000;
const MAX_STATE_EVENTS = 20;
const MAX_DOCUMENT_LENGTH = 32 * 1024;

/** `ref` is set if the service keeps the document apart, for its size. */
function documentOf(value: unknown, ref?: string): DocumentText | undefined {
  if (ref) return { text: '', isCut: true };
  if (value === undefined) return undefined;
  // Indenting a deeply nested document would multiply its size.
  const plain = JSON.stringify(value);
  const text = plain.length > MAX_DOCUMENT_LENGTH ? plain : JSON.stringify(value, null, 2);
  return { text: text.slice(0, MAX_DOCUMENT_LENGTH).toWellFormed(), isCut: text.length > MAX_DOCUMENT_LENGTH };
}

export function runRow(run: Run): RunRow {
  const { metadata, spec, status } = run;
  return {
    name: metadata.name,
    workflow: spec.workflowRef,
    phase: status?.phase ?? 'Pending',
    activeStates: status?.activeStates ?? [],
    errorType: status?.errorType || undefined,
    holdUp: holdUpOf(run)?.message,
    startedBy: starterOf(run),
    startedAt: status?.startedAt ?? metadata.creationTimestamp ?? '',
    finishedAt: status?.finishedAt ?? undefined,
  };
}

const eventRow = (event: HistoryEvent): RunEvent => ({
  seq: event.seq,
  at: event.at,
  what: wordsFor(event.type),
  isFailure: ['StepFailed', 'RunFailed', 'RunTimedOut'].includes(event.type),
  state: stateOf(event),
  attempt: event.attempt,
  error: errorOf(event),
  callId: event.callId,
});

function definitionAt(spec: WorkflowSpec, { state, parent, branch }: Place) {
  const fork = parent === undefined ? undefined : spec.states[parent];
  return (fork ? branchOf(fork, Number(branch)) : spec)?.states[state];
}

function stateView(
  spec: WorkflowSpec,
  diagram: Diagram,
  events: readonly HistoryEvent[],
  node: string | undefined,
): RunDetail['selected'] {
  const place = diagram.nodes.find(({ id }) => id === node)?.place;
  const state = place && definitionAt(spec, place);
  const definition = documentOf(state);
  if (!place || !definition) return undefined;
  const own = events.filter((event) => {
    const visit = placeOf(event);
    // The run's ending only repeats its last step's.
    return visit && isAt(place, visit) && !(event.type in ENDINGS);
  });
  return {
    name: stateName(place),
    definition,
    function: state?.function?.name,
    events: own.slice(-MAX_STATE_EVENTS).map((event) => ({
      ...eventRow(event),
      error: event.errorType,
      document: event.errorType ? documentOf(event.cause ?? null) : documentOf(event.output, event.outputRef),
    })),
  };
}

/** The history is ahead of the status, and has its times to the millisecond. */
function outcomeOf({ status }: Run, events: readonly HistoryEvent[]) {
  const last = events.at(-1);
  if (!last) {
    const cause = status?.cause ? { text: status.cause, isCut: false } : undefined;
    return { output: documentOf(status?.output, status?.outputRef), cause };
  }
  const ending = last.type in ENDINGS ? last : undefined;
  return {
    startedAt: events[0]?.at ?? last.at,
    finishedAt: ending?.at,
    errorType: ending?.errorType,
    output: documentOf(ending?.output, ending?.outputRef),
    cause: documentOf(ending?.cause ?? undefined),
  };
}

/** `spec` is what the run started with, or else its workflow's. `node` is the box to give details of. */
export function runDetail(
  run: Run,
  events: readonly HistoryEvent[],
  spec: WorkflowSpec | undefined,
  node?: string,
): RunDetail {
  const marks = progressOf(events);
  const diagram = spec && diagramOf(spec, marks);
  const callbacks = marks
    .filter((mark) => mark.status === 'waiting' && spec && definitionAt(spec, mark)?.callback)
    .map((mark): Callback => ({ label: stateName(mark), state: mark.state, branch: mark.branch }));
  return {
    ...runRow(run),
    ...outcomeOf(run, events),
    phase: phaseOf(run, events) as RunPhase,
    isCancelling: Boolean(run.metadata.annotations?.[RUN_ANNOTATIONS.cancel]),
    graph: diagram && graphOf(diagram, events),
    events: events.slice(-MAX_EVENTS).map(eventRow),
    omittedEvents: Math.max(0, events.length - MAX_EVENTS),
    callbacks,
    input: documentOf(run.spec.input),
    selected: diagram && stateView(spec, diagram, events, node),
  };
}
