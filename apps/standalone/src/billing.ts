import { createServer } from 'node:http';
import { join } from 'node:path';
import { configMaps } from '@isomer/api';
import { type BillingDependencies, start } from '@isomer/billing-ingest';
import { ENDPOINTS_CONFIG_MAP, PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { listen } from '@isomer/service';
import { loadSecret } from './data-directory.ts';
import { onPreviousPort } from './previous-port.ts';

/** A gateway is told its address and token once, so both outlast a restart. */
export async function startBilling(deps: BillingDependencies, dataDirectory: string): ReturnType<typeof start> {
  const { client, settings } = deps;
  // Billing cannot start twice with one registry of metrics, so the port is tried first.
  const findPort = async () => {
    const published = await client.get(configMaps, { namespace: PLATFORM_NAMESPACE, name: ENDPOINTS_CONFIG_MAP });
    return onPreviousPort(published?.data?.billingUrl, async (port) => {
      if (port !== 0) await (await listen(createServer(), { host: settings.BILLING_HOST, port })).close();
      return port;
    });
  };
  return start({
    ...deps,
    settings: {
      ...settings,
      BILLING_PORT: settings.BILLING_PORT || (await findPort()),
      BILLING_DSN: settings.BILLING_DSN ?? join(dataDirectory, 'billing.db'),
      INGEST_TOKEN: settings.INGEST_TOKEN ?? (await loadSecret(join(dataDirectory, 'ingest-token'))),
    },
  });
}
