import { workflowRuns, workflows } from '@isomer/api';
import { actOn } from '@isomer/platform-client/workflows';
import { RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { faultOf, hasFinished, newRunOf } from '@isomer/workflow-language';
import { command } from '../../framework/command.ts';
import { integer, text, toggle } from '../../framework/flags.ts';
import { outputFlag } from '../../output/formats.ts';
import { printObject } from '../../resources/commands.ts';
import { atMostOneOf, nameFlag, usageError } from '../../resources/shared-flags.ts';
import { create, mustFind, validated } from '../../resources/store.ts';
import type { Target } from '../../target/target.ts';
import { FOLLOWING, follow, followTimeoutFlag } from '../../workflows/follow.ts';
import { jsonFlag, readJsonFlag } from '../../workflows/json-flag.ts';
import { runKind } from '../../workflows/kinds.ts';

const followFlags = { follow: toggle('show its progress until it ends', { short: 'f' }), ...followTimeoutFlag };

function checkFollowFlags(flags: { follow: boolean | undefined; timeout: number | undefined }): void {
  if (flags.timeout === undefined || flags.follow) return;
  throw usageError('--timeout applies to --follow.', "A run's own limit is its workflow's timeout.");
}

/** A run would otherwise be stored, and fail or stay Pending after this command has ended. */
async function findRunnable(target: Target, name: string) {
  const workflow = await mustFind(target, workflows, name);
  const fault = faultOf(workflow.spec);
  if (fault) {
    const message = `Workflow "${name}" is not valid: ${fault}.`;
    throw new PlatformError('INVALID', message, { hint: 'Correct it with `isomer wf update`.' });
  }
  await target.addressOf('workflowUrl').catch((error: unknown) => {
    if (errorCode(error) === 'NO_WORKFLOWS' || target.kind === 'standalone') throw error;
  });
  return workflow;
}

export const run = command({
  name: 'run',
  summary: 'Start a run of a workflow',
  details: `With --follow: ${FOLLOWING}`,
  examples: [`wf run --name order --input '{"id":"A7"}'`, 'wf run order --input @order.json --follow'],
  flags: { ...nameFlag('workflow'), input: jsonFlag("the run's input"), ...followFlags, ...outputFlag },
  async run(session, flags) {
    checkFollowFlags(flags);
    atMostOneOf(flags, 'follow', 'output');
    const input = await readJsonFlag(session, 'input', flags.input || undefined);
    const target = await session.targetToChange();
    const draft = newRunOf(await findRunnable(target, flags.name), input);
    const started = await create(target, workflowRuns, validated(workflowRuns, draft));
    const news = `workflow run '${started.metadata.name}' started`;
    if (!flags.follow) return printObject(session, runKind, started, flags.output, () => news);
    session.terminal.note(news);
    await follow(target, started, flags.timeout);
  },
});

export const cancel = command({
  name: 'cancel',
  summary: 'Cancel a run, and abort its calls',
  examples: [`wf runs cancel --name ${runKind.sample}`],
  flags: nameFlag('run'),
  async run(session, { name }) {
    const target = await session.targetToChange();
    const found = await mustFind(target, workflowRuns, name);
    if (hasFinished(found))
      return session.terminal.result(`workflow run '${name}' already finished (${found.status?.phase})`);
    const metadata = { annotations: { [RUN_ANNOTATIONS.cancel]: 'true' } };
    await target.client.patch(workflowRuns, { namespace: target.namespace, name }, { metadata });
    session.terminal.result(`workflow run '${name}' cancellation requested`);
  },
});

export const resume = command({
  name: 'resume',
  summary: 'Go on with a run that failed or timed out, from the step at which it stopped',
  details: 'Steps that succeeded do not run again. The run keeps its definition, and calls the present code.',
  examples: [`wf runs resume --name ${runKind.sample} --follow`],
  flags: { ...nameFlag('run'), ...followFlags },
  async run(session, flags) {
    checkFollowFlags(flags);
    const target = await session.targetToChange();
    const found = await mustFind(target, workflowRuns, flags.name);
    await actOn(target, found, 'resume');
    session.terminal[flags.follow ? 'note' : 'result'](`workflow run '${flags.name}' resumed`);
    if (flags.follow) await follow(target, found, flags.timeout);
  },
});

export const answer = command({
  name: 'answer',
  summary: 'Answer a step that waits for a callback',
  examples: [
    `wf runs answer --name ${runKind.sample} --result '{"approved":true}'`,
    `wf runs answer ${runKind.sample} --state approve --error Rejected --cause '"over budget"'`,
  ],
  flags: {
    ...nameFlag('run'),
    result: jsonFlag("the step's result"),
    error: text('type', 'fail the step with an error of this name, which a catch can match'),
    cause: jsonFlag('with --error, its details'),
    state: text('state', 'which step, if several wait'),
    branch: integer('index', 'which branch or item, from 0, if several wait'),
  },
  async run(session, flags) {
    atMostOneOf(flags, 'result', 'error');
    atMostOneOf(flags, 'result', 'cause');
    if (flags.result === undefined && !flags.error)
      throw usageError('There is no answer.', 'Give --result or --error.');
    const output = await readJsonFlag(session, 'result', flags.result);
    const cause = await readJsonFlag(session, 'cause', flags.cause);
    const target = await session.targetToChange();
    const given = { state: flags.state, branch: flags.branch?.toString(), output, errorType: flags.error, cause };
    await actOn(target, await mustFind(target, workflowRuns, flags.name), 'answer', given);
    session.terminal.result(`workflow run '${flags.name}' answered`);
  },
});
