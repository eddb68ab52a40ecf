import { connect } from '@isomer/controller';
import { PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { requiredStoreFrom, storeSettings } from '@isomer/protocol/state-store';
import { parseSettings, runService } from '@isomer/service';
import { eventTriggerSettings, start } from './index.ts';

await runService('event-trigger', process.env, async (context) => {
  const settings = parseSettings(eventTriggerSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const store = requiredStoreFrom(parseSettings(storeSettings, process.env), context);
  const cluster = { home: settings.POD_NAMESPACE ?? PLATFORM_NAMESPACE, openClient: () => connect({}) };
  const service = await start({ ...context, settings, masters, store, cluster, client: await connect({}) });
  return { stop: () => service.stop().finally(() => store.close()) };
});
