import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { requiredStoreFrom, storeSettings } from '@isomer/protocol/state-store';
import { parseSettings, runService } from '@isomer/service';
import { start, workflowSettings } from './index.ts';

await runService('workflow', process.env, async (context) => {
  const settings = parseSettings(workflowSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const store = requiredStoreFrom(parseSettings(storeSettings, process.env), context);
  const service = await start({ ...context, settings, masters, store, client: await connect({}) });
  return { stop: () => service.stop().finally(() => store.close()) };
});
