import { z } from 'zod';
import { anyJson, flag, int64, quantity, text, timestamp } from './fields.ts';
import { fissionObject, observedStatus } from './metadata.ts';
import { functionReference, retryPolicy } from './references.ts';

const comparison = z.object({
  variable: text('The path of the value to test.'),
  stringEquals: z.string().optional(),
  numericEquals: quantity.optional(),
  numericGreaterThan: quantity.optional(),
  numericLessThan: quantity.optional(),
  booleanEquals: z.boolean().optional(),
  isPresent: z.boolean().optional(),
  isNull: z.boolean().optional(),
});

const choice = comparison.extend({
  and: z.array(comparison).describe('Matches when all of these do.').optional(),
  or: z.array(comparison).describe('Matches when any of these does.').optional(),
  not: comparison.describe('Matches when this does not.').optional(),
  next: z.string().describe('The state to go to on a match.'),
});

const catcher = z.object({
  errorType: z.string().describe('The name of an error, or Fission.All.'),
  next: z.string().describe('The state that handles it.'),
  resultPath: text("Where in the failed state's input to put the error."),
});

/** A state inside a branch, which cannot branch again. */
const branchState = z.object({
  type: z.enum(['Task', 'Choice', 'Parallel', 'Map', 'Wait', 'Succeed', 'Fail']),
  function: functionReference.extend({ type: functionReference.shape.type.default('name') }).optional(),
  callback: z
    .object({ timeout: z.string().min(1).describe('How long to wait for the answer, such as 72h.') })
    .describe("Task: wait for an answer from outside, which is the step's result. The function is then optional.")
    .optional(),
  timeout: text('Task: the time allowed for each try; 5m by default.'),
  retry: retryPolicy.optional(),
  catch: z.array(catcher).describe('Tried in order once the retries are spent.').optional(),
  choices: z.array(choice).describe('Choice: the first rule that matches wins.').optional(),
  default: text('Choice: the state to go to when no rule matches.'),
  duration: text('Wait: how long.'),
  inputPath: text('Selects what the state is given.'),
  resultPath: text('Where in the input to put the result.'),
  outputPath: text('Selects what the next state is given.'),
  next: text('The state that follows.'),
  end: flag('Finish after this state.'),
});

function machine<State extends z.ZodType>(state: State, maxStates: number) {
  return z.object({
    startAt: z.string().describe('The first state.'),
    states: z
      .record(z.string(), state)
      .refine((states) => {
        const count = Object.keys(states).length;
        return count >= 1 && count <= maxStates;
      }, `must have 1 to ${maxStates} states`)
      .meta({ description: 'The states, by name.', minProperties: 1, maxProperties: maxStates }),
  });
}

const state = branchState.extend({
  branches: z.array(machine(branchState, 20)).max(10).describe('Parallel and Map: what runs side by side.').optional(),
  itemsPath: text('Map: selects the array to go through.'),
  maxConcurrency: z.int32().min(0).describe('Branches that run at once; 0 means 10.').optional(),
});

const workflowSpec = machine(state, 100).extend({
  defaultRetry: retryPolicy.describe('For Tasks without a retry of their own.').optional(),
  timeout: text('The time allowed for a whole run; 24h by default.'),
  historyRetention: z
    .object({ maxCount: z.int32().optional(), maxAge: z.string().optional() })
    .describe('How many finished runs to keep, and for how long.')
    .optional(),
});

const runSpec = z.object({
  workflowRef: z.string().describe('The Workflow to run, in the same namespace.'),
  input: anyJson.describe('Any JSON, up to 256 KiB.').optional(),
  workflowGeneration: int64.describe("The Workflow's generation, for the record.").optional(),
});

const runEvent = z.object({
  seq: int64,
  type: z.string(),
  at: timestamp,
  state: z.string().optional(),
  attempt: z.int32().optional(),
  note: z.string().optional(),
});

const runStatus = observedStatus.extend({
  phase: z.enum(['Pending', 'Running', 'Succeeded', 'Failed', 'Cancelled', 'TimedOut']).optional(),
  activeStates: z.array(z.string()).describe('Where the run is now.').optional(),
  versions: z.array(z.string()).describe('The function versions that it names, until it ends.').optional(),
  startedAt: timestamp.optional(),
  finishedAt: timestamp.optional(),
  output: anyJson.describe('The result, if it is small.').optional(),
  outputRef: text('Where a large result is kept.'),
  errorType: text('The name of the error that ended the run.'),
  cause: z.string().max(1024).describe('The start of its details.').optional(),
  recentEvents: z.array(runEvent).describe('The end of the history.').optional(),
});

export const workflow = fissionObject('Workflow', workflowSpec, observedStatus);
export const workflowRun = fissionObject('WorkflowRun', runSpec, runStatus);

export type Workflow = z.input<typeof workflow>;
export type WorkflowState = z.input<typeof state>;
export type WorkflowChoice = z.input<typeof choice>;
export type WorkflowComparison = z.input<typeof comparison>;
export type WorkflowRun = z.input<typeof workflowRun>;
