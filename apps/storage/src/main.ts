import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { parseSettings, runService } from '@isomer/service';
import { start, storageSettings } from './index.ts';

await runService('storage', process.env, async (context) => {
  const settings = parseSettings(storageSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  return start({ ...context, settings, masters, client: await connect({}) });
});
