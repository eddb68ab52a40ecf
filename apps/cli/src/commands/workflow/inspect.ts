import { workflowRuns, workflows } from '@isomer/api';
import { historyOf, type Run } from '@isomer/platform-client/workflows';
import type { HistoryEvent } from '@isomer/protocol/workflow-api';
import { describeError } from '@isomer/service/errors';
import {
  briefly,
  ENDINGS,
  errorOf,
  holdUpOf,
  phaseOf,
  progressOf,
  type StateProgress,
  starterOf,
  stateName,
  stateOf,
  type WorkflowSpec,
} from '@isomer/workflow-language';
import { command } from '../../framework/command.ts';
import { text, toggle } from '../../framework/flags.ts';
import { outputFlag, show, tableIn } from '../../output/formats.ts';
import { type Column, formatFields, formatTable } from '../../output/table.ts';
import { listFlags, printList } from '../../resources/commands.ts';
import { nameFlag } from '../../resources/shared-flags.ts';
import { mustFind } from '../../resources/store.ts';
import { FOLLOWING, follow, followTimeoutFlag } from '../../workflows/follow.ts';
import { openFlag, showGraph } from '../../workflows/graph.ts';
import { runKind } from '../../workflows/kinds.ts';

const createdAt = ({ metadata }: Run) => metadata.creationTimestamp ?? '';

export const listRuns = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List runs, the newest last',
  examples: ['wf runs list', 'wf runs list --workflow order -o wide'],
  flags: { workflow: text('name', 'only the runs of this workflow'), ...listFlags },
  run: (session, flags) =>
    printList(session, runKind, flags, (runs) =>
      runs
        .filter(({ spec }) => !flags.workflow || spec.workflowRef === flags.workflow)
        .sort((a, b) => createdAt(a).localeCompare(createdAt(b))),
    ),
});

function summaryOf(run: Run, events: readonly HistoryEvent[]): string {
  const { metadata, spec, status } = run;
  const [first, last] = [events[0], events.at(-1)];
  const recorded = last && last.type in ENDINGS ? { ...last, finishedAt: last.at } : undefined;
  const ending = last ? recorded : status;
  const [started, finished] = [first?.at ?? status?.startedAt, ending?.finishedAt];
  const failure = events.findLast(({ type }) => type === 'StepFailed');
  return formatFields({
    Name: metadata.name,
    Workflow: spec.workflowRef + (spec.workflowGeneration ? ` (generation ${spec.workflowGeneration})` : ''),
    'Started by': starterOf(run),
    Phase: phaseOf(run, events),
    'Held up': holdUpOf(run)?.message,
    Started: started,
    Duration: started && `${((finished ? Date.parse(finished) : Date.now()) - Date.parse(started)) / 1000} s`,
    Output: ending?.outputRef ? 'too large to show; `runs watch` prints it' : briefly(ending?.output),
    Error: ending && errorOf(ending),
    'Last step error': failure && `${stateOf(failure)}: ${errorOf(failure)}`,
    'Its call': failure?.callId,
  });
}

const PROGRESS_COLUMNS: Column<StateProgress>[] = [
  { title: 'STATE', value: stateName },
  { title: 'STATUS', value: ({ status }) => status },
  { title: 'ATTEMPTS', value: ({ attempts }) => attempts || undefined },
  { title: 'ERROR', value: ({ errorType }) => errorType },
];

export const describe = command({
  name: 'describe',
  summary: 'Say where a run is, or where and why it stopped',
  examples: [`wf runs describe --name ${runKind.sample}`],
  flags: nameFlag('run'),
  async run(session, { name }) {
    const target = await session.target();
    const run = await mustFind(target, workflowRuns, name);
    const events = await historyOf(target, run).catch((error: unknown) => {
      session.terminal.warn(`This is its status alone, without its history. ${describeError(error)}`);
      return [];
    });
    const states = progressOf(events);
    session.terminal.result(summaryOf(run, events));
    if (states.length > 0) session.terminal.result(`\n${formatTable(PROGRESS_COLUMNS, states)}`);
  },
});

const eventColumns = (showsData: boolean): Column<HistoryEvent>[] => [
  { title: 'SEQ', value: ({ seq }) => seq },
  { title: 'AT', value: ({ at }) => at },
  { title: 'EVENT', value: ({ type }) => type },
  { title: 'STATE', value: stateOf },
  { title: 'ATTEMPT', value: ({ attempt }) => attempt },
  { title: 'CALL', value: ({ callId }) => callId, wide: true },
  {
    title: 'DETAIL',
    value: (event) => errorOf(event) ?? (showsData ? briefly(event.output ?? event.input) : undefined),
  },
];

export const history = command({
  name: 'history',
  summary: "List a run's events",
  examples: [`wf runs history --name ${runKind.sample}`, `wf runs history ${runKind.sample} --io -o json`],
  flags: { ...nameFlag('run'), io: toggle('add inputs and outputs; a table shows only their start'), ...outputFlag },
  async run(session, { name, io = false, output }) {
    const target = await session.target();
    const events = await historyOf(target, await mustFind(target, workflowRuns, name), { io });
    await show(session.terminal, output, events, () => tableIn(output, eventColumns(io), events));
  },
});

export const watch = command({
  name: 'watch',
  aliases: ['follow'],
  summary: "Show a run's progress until it ends",
  details: FOLLOWING,
  examples: [`wf runs watch --name ${runKind.sample} --timeout 10m`],
  flags: { ...nameFlag('run'), ...followTimeoutFlag },
  async run(session, { name, timeout }) {
    const target = await session.target();
    await follow(target, await mustFind(target, workflowRuns, name), timeout);
  },
});

export const runGraph = command({
  name: 'graph',
  summary: 'Print a run as a Mermaid diagram, with each state coloured by how far it came',
  examples: [`wf runs graph --name ${runKind.sample} --open`],
  flags: { ...nameFlag('run'), ...openFlag },
  async run(session, { name, open }) {
    const target = await session.target();
    const run = await mustFind(target, workflowRuns, name);
    const events = await historyOf(target, run);
    const fixed = events[0]?.spec as WorkflowSpec | undefined;
    const spec = fixed ?? (await mustFind(target, workflows, run.spec.workflowRef)).spec;
    await showGraph(session, { title: `${name}: ${phaseOf(run, events)}`, spec, marks: progressOf(events) }, open);
  },
});
