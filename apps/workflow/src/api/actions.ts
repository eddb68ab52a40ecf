import { type Answer, RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import { errorCode, PlatformError } from '@isomer/service';
import type { Change, RunEvent } from '../core/events.ts';
import { answered, digestOf, resumed } from '../core/requests.ts';
import type { RunState } from '../core/state.ts';
import { worstWeightOf } from '../core/values.ts';
import { amend } from '../engine/amend.ts';
import { limitsOf } from '../engine/context.ts';
import { eventsOf, firstEventOf } from '../engine/journal.ts';
import { type RunId, readToken, streamOf } from '../identity.ts';
import { isCancelled } from '../resources/run-cache.ts';
import type { ApiContext } from './context.ts';
import { CallbackRefused } from './failures.ts';

/** A request reads the run's documents anew, so it waits for room as a pass does. */
async function amendInTurn(context: ApiContext, run: RunId, change: (state: RunState) => Change) {
  const { bytes } = await context.events.info(streamOf(run));
  const leave = await context.engine.memory.admit(run.namespace, worstWeightOf(bytes));
  return amend(context, run, change).finally(leave);
}

export async function resume(context: ApiContext, run: RunId): Promise<void> {
  const { clock, settings, statuses, engine, cache } = context;
  // It would end as Cancelled at once, and could then never be resumed.
  if (isCancelled(cache.find(run))) {
    throw new PlatformError('NOT_RESUMABLE', 'Someone has asked to cancel the run.', {
      hint: `If it failed before that, remove its annotation ${RUN_ANNOTATIONS.cancel} first. Otherwise start a new run.`,
    });
  }
  const status = await amendInTurn(context, run, (state) => resumed(state, clock.now(), limitsOf(settings)));
  // So that whoever follows the run next does not find it still failed.
  statuses.report(run, { status });
  await statuses.flush(run);
  engine.wake(run, { evenAway: true });
}

export async function answer(context: ApiContext, run: RunId, given: Answer & { step?: string }): Promise<void> {
  await amendInTurn(context, run, (state) => answered(state, context.clock.now(), given));
  context.engine.wake(run, { evenAway: true });
}

/** Resolves once the step has this answer, which it may have had before. */
export async function callBack(context: ApiContext, token: string, given: Answer): Promise<void> {
  const claimed = readToken(token);
  const first = claimed && (await firstEventOf(context.events, streamOf(claimed.run)));
  if (first?.type !== 'RunStarted' || !claimed?.isKeyedBy(first.secret)) {
    throw new PlatformError('UNKNOWN_CALLBACK', 'No run has this callback.', {
      hint: 'Use the path exactly as the function was given it. A deleted run takes no answers.',
    });
  }
  const { run, step } = claimed;
  try {
    return await answer(context, run, { ...given, step });
  } catch (error) {
    if (errorCode(error) !== 'NOT_WAITING') throw error;
  }
  // Only the last counts: a resume takes back the answer that failed the step.
  let last: RunEvent | undefined;
  for await (const event of eventsOf(context.events, streamOf(run))) {
    if ('step' in event && event.step === step) last = event;
  }
  const digest = last && 'digest' in last ? last.digest : undefined;
  if (digest === digestOf(given)) return;
  const message = digest
    ? 'The step already has another answer, which stands.'
    : 'The step does not wait for an answer: it has timed out or failed, or its run has ended.';
  throw new CallbackRefused('NOT_WAITING', message);
}
