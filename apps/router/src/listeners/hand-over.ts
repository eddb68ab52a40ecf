import type { ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { describeError, errorCode } from '@isomer/service';
import type { Spool } from '@isomer/spool';
import { replyText, routerHeaders, send } from '../proxy/replies.ts';
import type { RequestBody } from '../proxy/request-body.ts';

/** Takes a batch from a spool that is closing. Its signature has been checked. */
export async function adoptBatch(
  response: ServerResponse,
  body: RequestBody,
  spool: Pick<Spool, 'adopt'> | undefined,
): Promise<void> {
  if (!body) return replyText(response, 400, 'the body must be one batch of usage');
  const batch = Buffer.isBuffer(body) ? body : await buffer(body.open());
  try {
    if (!spool) throw new Error('it has no BILLING_URL');
    await spool.adopt(batch);
    send(response, 204, routerHeaders(response.req), '');
  } catch (error) {
    if (errorCode(error) === 'MALFORMED_BATCH') return replyText(response, 400, describeError(error));
    // On a new connection, the next try may reach another router.
    response.shouldKeepAlive = false;
    replyText(response, 503, `this router cannot take the batch: ${describeError(error)}`);
  }
}
