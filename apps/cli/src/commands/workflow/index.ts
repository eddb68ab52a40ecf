import type { Group } from '../../framework/command.ts';
import { deleteCommand, getCommand, listCommand, waitCommand } from '../../resources/commands.ts';
import { runKind, workflowKind } from '../../workflows/kinds.ts';
import { createCommand, graph, updateCommand, validate } from './define.ts';
import { describe, history, listRuns, runGraph, watch } from './inspect.ts';
import { answer, cancel, resume, run } from './steer.ts';

const ofRuns = ['describe', 'history', 'watch', 'cancel', 'resume', 'answer'];

export const workflow: Group = {
  commands: [
    createCommand,
    updateCommand,
    validate,
    graph,
    getCommand(workflowKind),
    listCommand(workflowKind),
    deleteCommand(workflowKind),
    waitCommand(workflowKind, 'Validated'),
    run,
    {
      name: 'runs',
      summary: 'Follow, inspect and steer the runs of workflows',
      commands: [
        listRuns,
        getCommand(runKind),
        describe,
        history,
        watch,
        runGraph,
        answer,
        cancel,
        resume,
        deleteCommand(runKind),
      ],
    },
  ],
  absent: Object.fromEntries(ofRuns.map((verb) => [verb, `Use \`isomer wf runs ${verb} RUN\`.`])),
};
