import type { Masters } from '@isomer/hmac-auth';
import { BATCHES_PATH } from '@isomer/protocol/usage';
import { decodeBatch, type UsageBatch } from '@isomer/protocol/usage-batch';
import { describeError, errorCode } from '@isomer/service';
import { Hono } from 'hono';
import { Refusal } from '../api/http.ts';
import { signedByService } from '../api/signed.ts';
import type { Part, PartContext } from '../parts.ts';
import { claimBatch } from './batches.ts';
import { IntakeMetrics } from './metrics.ts';
import type { UsageWriter } from './usage-writer.ts';

export interface IntakeOptions extends PartContext {
  masters: Masters | undefined;
  writer: UsageWriter;
  /** False in the logs-only mode: the calls of routers are then only history. */
  areCallsBilled: boolean;
}

/** Of batches that wait for the database. A spool that is refused keeps its batch. */
const MAX_WAITING_BYTES = 64 * 2 ** 20;

function decode(bytes: Buffer): UsageBatch {
  try {
    return decodeBatch(bytes);
  } catch (error) {
    throw new Refusal(errorCode(error) === 'NEWER_BATCH' ? 'unavailable' : 'bad_request', describeError(error));
  }
}

/** Takes the batches of routers and the executor. */
export function createIntake({ database, writer, masters, areCallsBilled, clock, registry }: IntakeOptions): Part {
  const metrics = new IntakeMetrics({ registry, clock });
  let waitingBytes = 0;

  async function store(batch: UsageBatch): Promise<void> {
    const isNew = await database.write(async (transaction) => {
      if (!(await claimBatch(transaction, batch, clock.now()))) return false;
      await writer.write(transaction, { ...batch, areCallsBilled });
      return true;
    });
    if (isNew) metrics.stored(batch, areCallsBilled);
    else metrics.repeated();
  }

  const routes = new Hono().post(BATCHES_PATH, signedByService(masters), async (c) => {
    const bytes = Buffer.from(await c.req.arrayBuffer());
    if (waitingBytes > MAX_WAITING_BYTES) throw new Refusal('busy', 'Too many batches are waiting for the database.');
    waitingBytes += bytes.length;
    try {
      await store(decode(bytes));
    } finally {
      waitingBytes -= bytes.length;
    }
    return c.body(null, 204);
  });
  return { routes };
}
