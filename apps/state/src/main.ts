import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { storeFrom, storeSettings } from '@isomer/protocol/state-store';
import { PlatformError, parseSettings, runService } from '@isomer/service';
import { start, stateSettings } from './index.ts';

await runService('state', process.env, async (context) => {
  const settings = parseSettings(stateSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const store = storeFrom(parseSettings(storeSettings, process.env), context);
  if (!store) {
    throw new PlatformError('INVALID_SETTINGS', 'STATESTORE_DSN is not set, so there is nowhere to keep state.', {
      hint: "Set it to a PostgreSQL URL, or for a single replica to a SQLite file's path.",
    });
  }
  const service = await start({ ...context, settings, masters, store, client: await connect({}) });
  return { stop: () => service.stop().finally(() => store.close()) };
});
