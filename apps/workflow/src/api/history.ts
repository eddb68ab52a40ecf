import { PlatformError } from '@isomer/service';
import type { EventLog } from '@isomer/statestore';
import { historyEventOf } from '../core/projection.ts';
import { eventsOf } from '../engine/journal.ts';
import { type RunId, streamOf } from '../identity.ts';

/** A JSON array, read from the store a page at a time. */
export async function historyOf(log: EventLog, run: RunId, after: number, isInlined: boolean) {
  const events = eventsOf(log, streamOf(run), after);
  // Until the first byte is sent, a failure can still have its status.
  const first = await events.next();
  if (first.done && after === 0) {
    throw new PlatformError('RUN_NOT_FOUND', `Run "${run.name}" has no history.`, {
      hint: 'It has not started, or was restored without the state store.',
    });
  }
  async function* pieces(): AsyncGenerator<Buffer, void, void> {
    if (first.done) return yield Buffer.from('[]');
    yield Buffer.from(`[${JSON.stringify(historyEventOf(first.value, isInlined))}`);
    for await (const event of events) yield Buffer.from(`,${JSON.stringify(historyEventOf(event, isInlined))}`);
    yield Buffer.from(']');
  }
  return ReadableStream.from(pieces());
}
