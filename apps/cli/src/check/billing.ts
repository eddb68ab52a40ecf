// An installation without billing gets no finding.

import { askAsOperator, askBilling, billingUrlOf } from '@isomer/platform-client/billing';
import { ACTIVATIONS_PATH, BILLING_STATUS_PATH, type BillingStatus } from '@isomer/protocol/billing-api';
import { BILLING_SERVICE } from '@isomer/protocol/usage';
import { troublesIn } from '../billing/troubles.ts';
import { unlessForbidden } from '../target/refusals.ts';
import { type Check, ok, warning } from './finding.ts';
import { PROBE_MS, serviceCheck } from './services.ts';

/** Calls are served whatever billing has to say, so all of that is warnings. */
const service = serviceCheck(BILLING_SERVICE, async (scope) => {
  const question = { path: BILLING_STATUS_PATH, idleMs: PROBE_MS };
  const status = await askAsOperator<BillingStatus>(scope, question).catch(unlessForbidden);
  if (!status) {
    await askBilling(scope, scope.namespace, { ...question, path: ACTIVATIONS_PATH, query: { limit: 1 } });
    return ok('It answers, and accepts your credentials.');
  }
  const troubles = troublesIn(status);
  if (troubles.length === 0) return ok('It answers, and reports no gaps or problems.');
  return troubles.map(({ message, fix = 'Mend that, then see `isomer billing status`.' }) => warning(message, fix));
});

export const billing: Check = {
  ...service,
  run: async (scope) => ((await billingUrlOf(scope)) ? service.run(scope) : []),
};
