import { PlatformError } from '@isomer/service';
import type { EventLog } from '@isomer/statestore';
import { historyEventOf } from '../core/projection.ts';
import { eventsOf } from '../engine/journal.ts';
import { type RunId, streamOf } from '../identity.ts';

const PIECE_LENGTH = 1024 * 1024;

async function* piecesOf(log: EventLog, run: RunId, after: number, isInlined: boolean): AsyncGenerator<Buffer, void> {
  let text = '[';
  let count = 0;
  for await (const event of eventsOf(log, streamOf(run), after)) {
    text += (count++ > 0 ? ',' : '') + JSON.stringify(historyEventOf(event, isInlined));
    if (text.length < PIECE_LENGTH) continue;
    yield Buffer.from(text);
    text = '';
  }
  if (count === 0 && after === 0) {
    throw new PlatformError('RUN_NOT_FOUND', `Run "${run.name}" has no history.`, {
      hint: 'It has not started, or was restored without the state store.',
    });
  }
  yield Buffer.from(`${text}]`);
}

/** A JSON array, read from the store a page at a time. A failure within its first piece can still have its status. */
export async function historyOf(log: EventLog, run: RunId, after: number, isInlined: boolean) {
  const pieces = piecesOf(log, run, after, isInlined);
  const first = await pieces.next();
  async function* all(): AsyncGenerator<Buffer, void> {
    if (!first.done) yield first.value;
    yield* pieces;
  }
  return ReadableStream.from(all());
}
