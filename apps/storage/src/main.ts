import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { parseSettings, runService } from '@isomer/service';
import { start, storageSettings } from './index.ts';
import { podSettings } from './settings.ts';

await runService('storage', process.env, async (context) => {
  const settings = parseSettings(storageSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const { POD_NAME: replica, POD_NAMESPACE: platformNamespace } = parseSettings(podSettings, process.env);
  return start({ ...context, settings, masters, replica, platformNamespace, client: await connect({}) });
});
