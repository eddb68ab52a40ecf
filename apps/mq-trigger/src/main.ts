import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { requiredStoreFrom, storeSettings } from '@isomer/protocol/state-store';
import { parseSettings, runService } from '@isomer/service';
import { mqTriggerSettings, start } from './index.ts';
import { kedaSettings, startConnectors } from './keda/index.ts';

await runService('mq-trigger', process.env, async (context) => {
  const settings = parseSettings(mqTriggerSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const store = requiredStoreFrom(parseSettings(storeSettings, process.env), context);
  const client = await connect({});
  const { CONNECTOR_IMAGE, ...keda } = parseSettings(kedaSettings, process.env);
  const shared = { ...context, client, masters };
  const service = await start({
    ...{ ...shared, settings, store, platformNamespace: settings.POD_NAMESPACE },
    connectors: CONNECTOR_IMAGE
      ? (own) =>
          startConnectors({ ...shared, ...own, kv: store.kv, settings: { ...settings, ...keda, CONNECTOR_IMAGE } })
      : undefined,
  });
  return { stop: () => service.stop().finally(() => store.close()) };
});
