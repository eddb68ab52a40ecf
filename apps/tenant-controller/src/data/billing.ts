import { createSigningFetch, deriveKey, type Masters } from '@isomer/hmac-auth';
import { BILLING_PURGE_PATH, type BillingFailure } from '@isomer/protocol/billing-api';
import { BILLING_SERVICE } from '@isomer/protocol/usage';
import { describeError } from '@isomer/service';
import { Refusal } from '../failures.ts';

/** Within the time for which a purge's lock outlasts its holder. A purge that takes longer goes on when it is repeated. */
const PURGE_MS = 60_000;

export type PurgeUsage = (namespace: string, options?: { isDryRun: boolean }) => Promise<void>;

/** Has billing issue the last invoice, and erase the namespace's usage and history. */
export function usagePurger(billingUrl: string, masters: Masters | undefined): PurgeUsage {
  const send = masters ? createSigningFetch({ key: deriveKey(masters.current, BILLING_SERVICE) }) : fetch;
  return async (namespace, { isDryRun } = { isDryRun: false }) => {
    const query = new URLSearchParams({ namespace, ...(isDryRun && { dryRun: 'true' }) });
    const url = new URL(`${BILLING_PURGE_PATH}?${query}`, billingUrl);
    const problem = await send(url, { method: 'POST', signal: AbortSignal.timeout(PURGE_MS) })
      .then(async (response) => {
        if (response.ok) return undefined;
        const failure = (await response.json().catch(() => undefined)) as BillingFailure | undefined;
        return failure?.error ?? `It answered ${response.status}.`;
      })
      .catch((error: Error) => `It cannot be reached: ${describeError(error.cause ?? error)}.`);
    if (!problem) return;
    const outcome = isDryRun ? 'cannot close the account, so the purge has not begun' : 'has not closed the account';
    throw new Refusal('unavailable', `Billing ${outcome}. ${problem} Then repeat the purge.`);
  };
}
