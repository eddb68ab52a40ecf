import { connect } from '@isomer/controller';
import { PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { storeFrom, storeSettings } from '@isomer/protocol/state-store';
import { PlatformError, parseSettings, runService } from '@isomer/service';
import { openwhiskSettings, start } from './index.ts';

await runService('openwhisk', process.env, async (context) => {
  const settings = parseSettings(openwhiskSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const store = storeFrom(parseSettings(storeSettings, process.env), context);
  if (!store) {
    throw new PlatformError('INVALID_SETTINGS', 'STATESTORE_DSN is not set.', {
      hint: 'Give it the value that the router has.',
    });
  }
  const home = settings.POD_NAMESPACE ?? PLATFORM_NAMESPACE;
  const service = await start({ ...context, settings, masters, store, home, client: await connect({}) });
  return { stop: () => service.stop().finally(() => store.close()) };
});
