import { type Clock, PlatformError } from '@isomer/service';
import type { EventLog } from '@isomer/statestore';
import type { Change } from '../core/events.ts';
import { type RunStatus, statusOf } from '../core/projection.ts';
import type { RunState } from '../core/state.ts';
import { type RunId, streamOf } from '../identity.ts';
import { Journal } from './journal.ts';

/** Each conflict is another writer's progress, and a run has at most 100 branches. */
const MAX_TRIES = 200;

/** Appends one event for a request from outside, on any replica. `change` sees the latest state, and may throw. */
export async function amend(
  { events, clock }: { events: EventLog; clock: Clock },
  run: RunId,
  change: (state: RunState) => Change,
): Promise<RunStatus> {
  const journal = new Journal(events, streamOf(run), clock);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const { seq } = await journal.read();
    const appended = await journal.append((state) => (state.seq === seq ? change(state) : undefined));
    if (appended !== 'conflict' && journal.state) return statusOf(journal.state, journal.recent);
  }
  throw new PlatformError('THROTTLED', 'The run changes too fast to take the request.', { hint: 'Try again.' });
}
