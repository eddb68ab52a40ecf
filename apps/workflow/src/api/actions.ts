import type { Answer } from '@isomer/protocol/workflow-api';
import { errorCode, PlatformError } from '@isomer/service';
import { answered, resumed } from '../core/requests.ts';
import { amend } from '../engine/amend.ts';
import { limitsOf } from '../engine/context.ts';
import { eventsOf, firstEventOf } from '../engine/journal.ts';
import { type RunId, readToken, streamOf } from '../identity.ts';
import type { ApiContext } from './context.ts';

export async function resume(context: ApiContext, run: RunId): Promise<void> {
  const { clock, settings, statuses, engine } = context;
  const status = await amend(context, run, (state) => resumed(state, clock.now(), limitsOf(settings)));
  // So that whoever follows the run next does not find it still failed.
  statuses.report(run, { status });
  await statuses.flush(run);
  engine.wake(run, { evenAway: true });
}

export async function answer(context: ApiContext, run: RunId, given: Answer & { step?: string }): Promise<void> {
  await amend(context, run, (state) => answered(state, context.clock.now(), given));
  context.engine.wake(run, { evenAway: true });
}

/** Resolves to whether the step has an answer, which may be an earlier one. */
export async function callBack(context: ApiContext, token: string, given: Answer): Promise<boolean> {
  const claimed = readToken(token);
  const first = claimed && (await firstEventOf(context.events, streamOf(claimed.run)));
  if (first?.type !== 'RunStarted' || !claimed?.isKeyedBy(first.secret)) {
    throw new PlatformError('UNKNOWN_CALLBACK', 'No run has this callback.', {
      hint: 'Use the path exactly as the function was given it. A deleted run takes no answers.',
    });
  }
  const { run, step } = claimed;
  try {
    await answer(context, run, { ...given, step });
    return true;
  } catch (error) {
    if (errorCode(error) !== 'NOT_WAITING') throw error;
  }
  for await (const event of eventsOf(context.events, streamOf(run))) {
    if ('isAnswer' in event && event.step === step) return true;
  }
  return false;
}
