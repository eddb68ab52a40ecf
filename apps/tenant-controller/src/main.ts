import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { storeFrom, storeSettings } from '@isomer/protocol/state-store';
import { connectToStorage } from '@isomer/protocol/storage-connection';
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
  const storage = connectToStorage(settings.STORAGE_URL, masters);
  const store = storeFrom(settings, context);
  const client = await connect({});
  const service = await start({ ...context, settings, cluster: settings, masters, client, store, storage });
  return { stop: () => service.stop().finally(() => store?.close()) };
});
