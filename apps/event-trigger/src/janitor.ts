import { describeError } from '@isomer/service';
import type { Catalog } from './catalog.ts';
import type { Context } from './context.ts';
import { Cursor, cursorQueue, ownerOf } from './cursor.ts';

const SWEEP_MS = 60_000;

type Swept = Pick<Catalog, 'queue' | 'isGone'>;

async function sweep(context: Context, catalog: Swept, signal: AbortSignal): Promise<void> {
  for (const lane of await context.queues.lanes(cursorQueue(catalog.queue))) {
    const owner = ownerOf(lane);
    if (await catalog.isGone(owner, owner.uid, signal)) await new Cursor(context, catalog.queue, owner).remove();
  }
}

/** Removes the cursors of deleted triggers, also of those that went while no replica ran. It never rejects. */
export async function sweepCursors(context: Context, catalogs: readonly Swept[], signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      await context.clock.sleep(SWEEP_MS, signal);
      for (const catalog of catalogs) await sweep(context, catalog, signal);
    } catch (error) {
      if (!signal.aborted) context.log.warn({ cause: describeError(error) }, "cannot remove deleted triggers' cursors");
    }
  }
}
