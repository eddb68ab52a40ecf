import { connect } from '@isomer/controller';
import { createSigningFetch, deriveKey } from '@isomer/hmac-auth';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { storeFrom, storeSettings } from '@isomer/protocol/state-store';
import { createStorageClient } from '@isomer/protocol/storage';
import { createRetryingFetch } from '@isomer/retry-transport';
import { parseSettings, runService } from '@isomer/service';
import { z } from 'zod';
import { clusterSettings, start, tenantControllerSettings } from './index.ts';

const allSettings = z.object({
  ...tenantControllerSettings.shape,
  ...clusterSettings.shape,
  ...internalAuthSettings.shape,
  ...storeSettings.shape,
  STORAGE_URL: z.url({ protocol: /^https?$/ }).default('http://storagesvc.fission'),
});

await runService('tenant-controller', process.env, async (context) => {
  const settings = parseSettings(allSettings, process.env);
  const masters = mastersFrom(settings);
  const signed = masters ? createSigningFetch({ key: deriveKey(masters.current, 'storagesvc') }) : fetch;
  const storage = createStorageClient({ url: settings.STORAGE_URL, fetch: createRetryingFetch({ fetch: signed }) });
  const store = storeFrom(settings, context);
  const client = await connect({});
  const service = await start({ ...context, settings, cluster: settings, masters, client, store, storage });
  return { stop: () => service.stop().finally(() => store?.close()) };
});
