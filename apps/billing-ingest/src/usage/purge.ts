import { isDnsLabel } from '@isomer/api';
import type { Masters } from '@isomer/hmac-auth';
import { BILLING_PURGE_PATH } from '@isomer/protocol/billing-api';
import { Hono } from 'hono';
import { sql } from 'kysely';
import { Refusal } from '../api/http.ts';
import { signedByService } from '../api/signed.ts';
import type { Part, PartContext } from '../parts.ts';
import { deleteInPages } from '../store/delete-pages.ts';

export interface PurgeOptions extends PartContext {
  masters: Masters | undefined;
  parts: readonly Part[];
  /** Gets the last invoice ready. It may refuse. */
  beforePurge(namespace: string): Promise<void>;
}

/** Erases all that is known of a namespace but its invoices. It can be repeated, and must be if it fails. */
export function createPurge({ database, masters, parts, beforePurge, clock, log }: PurgeOptions): Part {
  async function purge(namespace: string): Promise<void> {
    const at = Math.floor(clock.now());
    await database.write(async (transaction) => {
      for (const part of parts) await part.onPurge?.(transaction, namespace);
      await transaction.deleteFrom('billing_usage').where('namespace', '=', namespace).execute();
      await transaction
        .insertInto('billing_purges')
        .values({ namespace, at })
        .onConflict((conflict) => conflict.column('namespace').doUpdateSet({ at }))
        .execute();
    });
    for (const table of ['billing_blocks', 'billing_call_logs'] as const) {
      await deleteInPages(database, table, sql`namespace = ${namespace}`);
    }
    log.info({ namespace }, 'purged the usage and history of a namespace');
  }

  const routes = new Hono().post(BILLING_PURGE_PATH, signedByService(masters), async (c) => {
    const namespace = c.req.query('namespace') ?? '';
    if (!isDnsLabel(namespace)) throw new Refusal('bad_request', 'namespace: must be the name of a namespace');
    await beforePurge(namespace);
    if (c.req.query('dryRun') === undefined) await purge(namespace);
    return c.body(null, 204);
  });
  return { routes };
}
