import { MAX_RUN_INPUT_BYTES, type Stored, type Workflow, workflowRuns, workflows } from '@isomer/api';
import type { Platform } from '@isomer/platform-client';
import { actOn, historyOf } from '@isomer/platform-client/workflows';
import { RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import { describeError, PlatformError } from '@isomer/service/errors';
import {
  DEFAULT_RUN_TIMEOUT,
  diagramOf,
  faultOf,
  hasFinished,
  newRunOf,
  parseDocument,
  statesOf,
  type WorkflowSpec,
} from '@isomer/workflow-language';
import { Hono } from 'hono';
import { z } from 'zod';
import type { RunDetail, RunList, RunRow, WorkflowDetail, WorkflowList, WorkflowRow } from '../contract/workflows.ts';
import { listAll, mustFind } from '../find.ts';
import { partOf } from '../http/failures.ts';
import { bodyOf, nameIn, queryOf } from '../http/input.ts';
import type { UserEnv } from '../user.ts';
import { graphOf } from '../workflows/graph.ts';
import { runDetail, runRow } from '../workflows/run-view.ts';

const MAX_RUNS = 500;
/** Room for the largest input, indented and then quoted. */
const MAX_BODY_BYTES = 4 * MAX_RUN_INPUT_BYTES;

const runFilter = z.object({ workflow: z.string().optional(), phase: z.string().optional() });
const answer = z.object({
  state: z.string().min(1),
  branch: z.string().optional(),
  document: z.string().default(''),
  // Nested, because an empty field at the top counts as absent, which would turn a refusal into a result.
  error: z.object({ name: z.string().trim().min(1, 'must not be empty') }).optional(),
});

function readDocument(source: string, what: string): unknown {
  try {
    return source.trim() ? parseDocument(source.trim()) : undefined;
  } catch (error) {
    const hint = error instanceof RangeError ? 'Put it in double quotes.' : 'Text needs double quotes.';
    throw new PlatformError('USAGE', `The ${what} cannot be read as JSON: ${describeError(error)}.`, { hint });
  }
}

function workflowRow({ metadata, spec }: Stored<Workflow>): WorkflowRow {
  const states = statesOf(spec);
  return {
    name: metadata.name,
    states: states.length,
    functions: [...new Set(states.flatMap(({ state }) => state.function?.name ?? []))],
    fault: faultOf(spec),
    createdAt: metadata.creationTimestamp ?? '',
  };
}

async function listRuns(
  { client, namespace }: Platform,
  { workflow, phase }: z.output<typeof runFilter>,
): Promise<RunList> {
  const runs: RunRow[] = [];
  let read = 0;
  // Only the rows are kept, since a run's input may be large.
  await client.forEach(workflowRuns, { namespace }, (run) => {
    read++;
    const row = runRow(run);
    if ((!workflow || row.workflow === workflow) && (!phase || row.phase === phase)) runs.push(row);
  });
  runs.sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
  return { runs: runs.slice(0, MAX_RUNS), total: runs.length, read };
}

async function showRun(platform: Platform, name: string, node: string | undefined): Promise<RunDetail> {
  const { client, namespace } = platform;
  // The status is read first, so that the history is at least as new.
  const run = await mustFind(platform, workflowRuns, name);
  const { value: events = [], failure } = await partOf(historyOf(platform, run));
  const spec =
    (events[0]?.spec as WorkflowSpec | undefined) ??
    (await client.get(workflows, { namespace, name: run.spec.workflowRef }))?.spec;
  return { ...runDetail(run, events, spec, node), historyProblem: failure?.message };
}

export const workflowRoutes = new Hono<UserEnv>()
  .get('/workflows', async (c) => {
    const { platform } = c.var;
    // Workflows can be stored while the service is off, but the page has to say that none will run.
    await platform.addressOf('workflowUrl');
    const all = await listAll(platform, workflows);
    return c.json({ workflows: all.map(workflowRow) } satisfies WorkflowList);
  })
  .get('/workflows/:name', async (c) => {
    await c.var.platform.addressOf('workflowUrl');
    const workflow = await mustFind(c.var.platform, workflows, nameIn(c, 'name'));
    const { spec } = workflow;
    const timeout = spec.timeout || DEFAULT_RUN_TIMEOUT;
    return c.json({ ...workflowRow(workflow), timeout, graph: graphOf(diagramOf(spec)) } satisfies WorkflowDetail);
  })
  .post('/workflows/:name/runs', async (c) => {
    const { platform } = c.var;
    const input = readDocument(
      (await bodyOf(c, z.object({ input: z.string().default('') }), MAX_BODY_BYTES)).input,
      'input',
    );
    const workflow = await mustFind(platform, workflows, nameIn(c, 'name'));
    const fault = faultOf(workflow.spec);
    if (fault) throw new PlatformError('INVALID', `The workflow is not valid: ${fault}.`);
    await platform.addressOf('workflowUrl');
    return c.json(runRow(await platform.client.create(workflowRuns, newRunOf(workflow, input))));
  })
  .get('/runs', async (c) => c.json(await listRuns(c.var.platform, queryOf(c, runFilter))))
  .get('/runs/:name', async (c) => c.json(await showRun(c.var.platform, nameIn(c, 'name'), c.req.query('node'))))
  .post('/runs/:name/cancel', async (c) => {
    const { platform } = c.var;
    const run = await mustFind(platform, workflowRuns, nameIn(c, 'name'));
    // The mark would keep a failed run from ever being resumed.
    if (hasFinished(run)) throw new PlatformError('CONFLICT', `The run has ended already, as ${run.status?.phase}.`);
    const metadata = { annotations: { [RUN_ANNOTATIONS.cancel]: 'true' } };
    await platform.client.patch(workflowRuns, run.metadata, { metadata });
    return c.json({});
  })
  .post('/runs/:name/resume', async (c) => {
    const { platform } = c.var;
    await actOn(platform, await mustFind(platform, workflowRuns, nameIn(c, 'name')), 'resume');
    return c.json({});
  })
  .post('/runs/:name/answer', async (c) => {
    const { platform } = c.var;
    const { document, error, ...step } = await bodyOf(c, answer, MAX_BODY_BYTES);
    const given = error
      ? { errorType: error.name, cause: readDocument(document, 'cause') }
      : { output: readDocument(document, 'result') ?? null };
    await actOn(platform, await mustFind(platform, workflowRuns, nameIn(c, 'name')), 'answer', { ...step, ...given });
    return c.json({});
  });
