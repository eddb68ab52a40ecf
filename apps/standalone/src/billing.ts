import { join } from 'node:path';
import { type BillingDependencies, start } from '@isomer/billing-ingest';
import { keepSecret } from '@isomer/service';
import { loadSecret } from './data-directory.ts';
import { portFor } from './previous-port.ts';
import type { Published } from './published.ts';

/** A gateway is told its address and token once, so both outlast a restart. */
export async function startBilling(
  deps: BillingDependencies,
  dataDirectory: string,
  previous: Published,
): ReturnType<typeof start> {
  const { settings } = deps;
  const INGEST_TOKEN = settings.INGEST_TOKEN ?? (await loadSecret(join(dataDirectory, 'ingest-token')));
  keepSecret(deps.log, INGEST_TOKEN);
  return start({
    ...deps,
    settings: {
      ...settings,
      BILLING_PORT: await portFor(settings.BILLING_HOST, settings.BILLING_PORT, previous?.billingUrl),
      BILLING_DSN: settings.BILLING_DSN ?? join(dataDirectory, 'billing.db'),
      INGEST_TOKEN,
    },
  });
}
