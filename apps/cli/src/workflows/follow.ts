import { workflowRuns } from '@isomer/api';
import { poll } from '@isomer/platform-client/poll';
import { historyOf, type Run } from '@isomer/platform-client/workflows';
import type { HistoryEvent } from '@isomer/protocol/workflow-api';
import { systemClock as clock } from '@isomer/service/clock';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import {
  describeEvent,
  ENDINGS,
  errorOf,
  hasFinished,
  holdUpOf,
  progressOf,
  type StateProgress,
  stateName,
  stateOf,
} from '@isomer/workflow-language';
import { serialize } from '../output/formats.ts';
import { printableLine } from '../output/printable.ts';
import { inNamespace } from '../output/wording.ts';
import { duration } from '../resources/shared-flags.ts';
import { find } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

/** Long enough for a replica's restart. */
const OUTAGE_MS = 30_000;

export const followTimeoutFlag = { timeout: duration('stop following after this long; the run goes on') };

export const FOLLOWING =
  "Progress goes to standard error, and the run's result to standard output. It exits with 0 if the run succeeds, 2 if it fails, times out or is cancelled, and 3 if --timeout passes first.";

type Ending = Pick<HistoryEvent, 'state' | 'errorType' | 'cause' | 'output' | 'outputRef'> & { phase: string };

class Follower {
  readonly #target: Target;
  readonly #run: Run;
  readonly #history: HistoryEvent[] = [];
  #lastAnswer = clock.now();
  #trouble: string | undefined;

  constructor(target: Target, run: Run) {
    this.#target = target;
    this.#run = run;
  }

  command(verb: string, flags = ''): string {
    return `\`isomer wf runs ${verb} ${this.#run.metadata.name}${flags}${inNamespace(this.#target)}\``;
  }

  /** Prints what is new, and gives the run's ending if it has one. */
  async look(): Promise<Ending | undefined> {
    try {
      const ending = await this.#readNews();
      this.#lastAnswer = clock.now();
      return ending;
    } catch (error) {
      const mayPass = /(UNREACHABLE|UNAVAILABLE|INTERNAL|NO_ANSWER)$/.test(errorCode(error) ?? '');
      if (!mayPass || clock.now() - this.#lastAnswer > OUTAGE_MS) throw error;
      this.#warnOnce(`Trying again for up to ${OUTAGE_MS / 1000} s. ${describeError(error)}`);
      return undefined;
    }
  }

  #warnOnce(trouble: string | undefined): void {
    if (trouble && trouble !== this.#trouble) this.#target.terminal.warn(trouble);
    this.#trouble = trouble;
  }

  async #readNews(): Promise<Ending | undefined> {
    const [target, { name, uid }] = [this.#target, this.#run.metadata];
    // The status is read first, so that the history is at least as new.
    const run = await find(target, workflowRuns, name);
    if (run?.metadata.uid !== uid) throw new PlatformError('NOT_FOUND', `Run "${name}" has been deleted.`);
    const news = await historyOf(target, run, { after: this.#history.at(-1)?.seq ?? 0 });
    this.#history.push(...news);
    for (const event of news) target.terminal.progress(printableLine(describeEvent(event)));
    this.#offerAnswer(news);
    const last = this.#history.at(-1);
    const phase = last && ENDINGS[last.type];
    if (phase) {
      const [whole] = last.outputRef ? await historyOf(target, run, { after: last.seq - 1, io: true }) : [];
      return { ...(whole ?? last), state: stateOf(last), phase };
    }
    // A run may end before it has a history, or be restored without one.
    const endedUnseen = hasFinished(run) && (!last || Number(run.status?.recentEvents?.at(-1)?.seq) > last.seq);
    if (endedUnseen) return { ...run.status, phase: run.status?.phase ?? '' };
    const holdUp = holdUpOf(run);
    this.#warnOnce(holdUp && `The run is held up. ${holdUp.message}`);
    return undefined;
  }

  #offerAnswer(news: HistoryEvent[]): void {
    const asking = news.filter(({ type }) => type === 'CallbackAwaited').map(stateOf);
    const stillWaits = (state: StateProgress) => state.status === 'waiting' && asking.includes(stateName(state));
    if (asking.length === 0 || !progressOf(this.#history).some(stillWaits)) return;
    this.#target.terminal.progress(`To answer it yourself: ${this.command('answer', ' --result JSON')}`);
  }
}

/** Prints a run's events until it ends, and then its result. Throws unless it succeeds. */
export async function follow(target: Target, run: Run, limitMs = Number.POSITIVE_INFINITY): Promise<void> {
  const follower = new Follower(target, run);
  const ending = await poll(() => follower.look(), limitMs);
  const subject = `Run "${run.metadata.name}"`;
  if (!ending) {
    const hint = `Go on following it with ${follower.command('watch')}.`;
    throw new PlatformError('RUN_PENDING', `${subject} has not ended within ${limitMs / 1000} s.`, { hint });
  }
  if (ending.phase === 'Succeeded') return target.terminal.write(await serialize(ending.output ?? null, 'json'));
  const [place, error] = [ending.state ? ` in state "${ending.state}"` : '', errorOf(ending)];
  const message = `${subject} ended as ${ending.phase}${place}${error ? `: ${error}` : ''}.`;
  throw new PlatformError('RUN_FAILED', message, { hint: `See ${follower.command('describe')}.` });
}
