import { ANNOTATIONS, type FissionFunction, functions, type Stored } from '@isomer/api';
import { poll } from '@isomer/platform-client/poll';
import { readyFor } from '@isomer/protocol/observed-inputs';
import { showingSetUp } from '../deploy/set-up.ts';
import { loadLimitMs, unanswered } from '../deploy/wait.ts';
import { notReady } from '../resources/settle.ts';
import { mustFind } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

/** A function with no instance is ready for this reason, whether its code can load or not. */
const UNTRIED = 'PackageReady';
/** These say nothing of the code, and would not have come up without the try. */
const NO_ROOM = ['AtCapacity', 'QuotaExceeded'];

/** Has the platform load a ready function's code, unless it has already or the function's own annotation decides. */
export async function tryLoading(target: Target, fn: Stored<FissionFunction>, signal?: AbortSignal): Promise<void> {
  const { name, annotations } = fn.metadata;
  if (annotations?.[ANNOTATIONS.prewarm] !== undefined || readyFor(fn)?.reason !== UNTRIED) return;
  const annotate = (value: string | null) =>
    target.client.patch(functions, fn.metadata, { metadata: { annotations: { [ANNOTATIONS.prewarm]: value } } });
  const outcome = async () => {
    const ready = readyFor(await mustFind(target, functions, name));
    return ready?.reason === UNTRIED ? undefined : ready;
  };
  const subject = `Function "${name}"`;
  const limitMs = loadLimitMs(fn);
  const since = Date.now();
  await annotate('true');
  const ready = await showingSetUp(target, name, since, poll(outcome, limitMs, signal)).finally(() => annotate(null));
  if (!ready) throw unanswered(subject, limitMs);
  if (NO_ROOM.includes(ready.reason)) target.terminal.warn(`${subject} has not been loaded: ${ready.message}`);
  else if (ready.status !== 'True') throw notReady(subject, ready);
}
