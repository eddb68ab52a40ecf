import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { storeFrom, storeSettings } from '@isomer/protocol/state-store';
import { parseSettings, runService } from '@isomer/service';
import { allocateAllYoung } from '@isomer/service/memory';
import { routerSettings, start } from './index.ts';

await runService('router', process.env, async (context) => {
  const settings = parseSettings(routerSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const store = storeFrom(parseSettings(storeSettings, process.env), context);
  const router = await start({ ...context, settings, masters, store, client: await connect({}) });
  allocateAllYoung();
  return router;
});
