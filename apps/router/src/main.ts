import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { parseSettings, runService } from '@isomer/service';
import { routerSettings, start } from './index.ts';

await runService('router', process.env, async (context) => {
  const settings = parseSettings(routerSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  return start({ ...context, settings, masters, client: await connect({}) });
});
