import { connect } from '@isomer/controller';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { parseSettings, runService } from '@isomer/service';
import { z } from 'zod';
import { connectToStorage, executorSettings, nodeRuntime, ProcessDriver, start } from './index.ts';

const required = z.string({ error: 'the process driver needs this path' });
const mainSettings = executorSettings.extend({ EXECUTOR_WORK_DIRECTORY: required, NODE_RUNTIME_PATH: required });

await runService('executor', process.env, async (context) => {
  const settings = parseSettings(mainSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const client = await connect({});
  const storage = connectToStorage(settings.STORAGE_URL, masters);
  const driver = await ProcessDriver.open({
    ...context,
    directory: settings.EXECUTOR_WORK_DIRECTORY,
    runtimes: [nodeRuntime(process.execPath, settings.NODE_RUNTIME_PATH)],
    variables: process.env,
    maxSpares: settings.EXECUTOR_MAX_SPARES,
    storage,
  });
  return start({ ...context, client, storage, driver, settings, masters });
});
