import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { storeFrom, storeSettings } from '@isomer/protocol/state-store';
import { PlatformError, parseSettings, runService } from '@isomer/service';
import { mqTriggerSettings, start } from './index.ts';
import { kedaSettings, startConnectors } from './keda/index.ts';

await runService('mq-trigger', process.env, async (context) => {
  const settings = parseSettings(mqTriggerSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const store = storeFrom(parseSettings(storeSettings, process.env), context);
  if (!store) {
    throw new PlatformError('INVALID_SETTINGS', 'STATESTORE_DSN is not set.', {
      hint: 'Give it the value that the router has.',
    });
  }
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
