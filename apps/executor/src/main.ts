import { readFile } from 'node:fs/promises';
import { connect } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { parsePodPolicy } from '@isomer/pod-spec';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { connectToStorage } from '@isomer/protocol/storage-connection';
import { parseSettings, runService, type ServiceContext } from '@isomer/service';
import { z } from 'zod';
import { clusterSettings, executorSettings, nodeRuntime, ProcessDriver, start, startOnCluster } from './index.ts';

const driverSettings = z.object({ EXECUTOR_DRIVER: z.enum(['processes', 'pods']).default('processes') });
const required = z.string({ error: 'the process driver needs this path' });
const processSettings = executorSettings.extend({ EXECUTOR_WORK_DIRECTORY: required, NODE_RUNTIME_PATH: required });

async function withProcesses(context: ServiceContext, masters: Masters | undefined) {
  const settings = parseSettings(processSettings, process.env);
  const client = await connect({});
  const storage = connectToStorage(settings.STORAGE_URL, masters);
  const driver = await ProcessDriver.open({
    ...context,
    directory: settings.EXECUTOR_WORK_DIRECTORY,
    runtimes: [nodeRuntime(process.execPath, settings.NODE_RUNTIME_PATH, process.execArgv)],
    variables: process.env,
    maxSpares: settings.EXECUTOR_MAX_SPARES,
    storage,
  });
  return start({ ...context, client, storage, driver, settings, masters });
}

async function withPods(context: ServiceContext, masters: Masters | undefined) {
  const settings = parseSettings(clusterSettings, process.env);
  const policy = parsePodPolicy(await readFile(settings.POD_POLICY_PATH, 'utf8'));
  const storage = connectToStorage(settings.STORAGE_URL, masters);
  return startOnCluster({ ...context, connect: () => connect({}), storage, settings, policy, masters });
}

await runService('executor', process.env, (context) => {
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const { EXECUTOR_DRIVER } = parseSettings(driverSettings, process.env);
  return EXECUTOR_DRIVER === 'pods' ? withPods(context, masters) : withProcesses(context, masters);
});
