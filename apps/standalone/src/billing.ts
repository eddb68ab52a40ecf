import { join } from 'node:path';
import { type BillingDependencies, start } from '@isomer/billing-ingest';
import { loadSecret } from './data-directory.ts';
import { publishedPort } from './previous-port.ts';

/** A gateway is told its address and token once, so both outlast a restart. */
export async function startBilling(deps: BillingDependencies, dataDirectory: string): ReturnType<typeof start> {
  const { client, settings } = deps;
  return start({
    ...deps,
    settings: {
      ...settings,
      BILLING_PORT: settings.BILLING_PORT || (await publishedPort(client, 'billingUrl', settings.BILLING_HOST)),
      BILLING_DSN: settings.BILLING_DSN ?? join(dataDirectory, 'billing.db'),
      INGEST_TOKEN: settings.INGEST_TOKEN ?? (await loadSecret(join(dataDirectory, 'ingest-token'))),
    },
  });
}
