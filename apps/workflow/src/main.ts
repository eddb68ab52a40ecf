import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { storeFrom, storeSettings } from '@isomer/protocol/state-store';
import { PlatformError, parseSettings, runService } from '@isomer/service';
import { start, workflowSettings } from './index.ts';

await runService('workflow', process.env, async (context) => {
  const settings = parseSettings(workflowSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const store = storeFrom(parseSettings(storeSettings, process.env), context);
  if (!store) {
    throw new PlatformError('INVALID_SETTINGS', 'STATESTORE_DSN is not set.', {
      hint: 'Give it the value that the router has.',
    });
  }
  const service = await start({ ...context, settings, masters, store, client: await connect({}) });
  return { stop: () => service.stop().finally(() => store.close()) };
});
