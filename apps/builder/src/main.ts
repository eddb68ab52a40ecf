import { readFile } from 'node:fs/promises';
import { connect } from '@isomer/controller';
import { parsePodPolicy } from '@isomer/pod-spec';
import { internalAuthSettings, mastersFrom } from '@isomer/protocol/internal-auth';
import { connectToStorage } from '@isomer/protocol/storage-connection';
import { parseSettings, runService, setting } from '@isomer/service';
import { z } from 'zod';
import { podDriver } from './drivers/pods/pod-driver.ts';
import { builderSettings, start } from './index.ts';

const required = z.string({ error: 'builder pods need it' });

const clusterSettings = builderSettings.extend({
  POD_NAMESPACE: required,
  POD_POLICY_PATH: required,
  STORAGE_URL: z.url({ protocol: /^https?$/ }).default('http://storagesvc.fission'),
  /** The source with what is installed into it, its copy, and caches. */
  BUILD_DISK_MIB: setting.integer(4096, 64),
  BUILDER_IDLE_SECONDS: setting.integer(0, 0, 14 * 86_400),
});

await runService('builder', process.env, async (context) => {
  const settings = parseSettings(clusterSettings, process.env);
  const masters = mastersFrom(parseSettings(internalAuthSettings, process.env));
  const policy = parsePodPolicy(await readFile(settings.POD_POLICY_PATH, 'utf8'));
  const storage = connectToStorage(settings.STORAGE_URL, masters);
  const deps = { ...context, client: await connect({}), storage };
  const limits = { diskBytes: settings.BUILD_DISK_MIB * 2 ** 20, idleMs: settings.BUILDER_IDLE_SECONDS * 1000 };
  const openDriver = podDriver({ ...deps, ...limits, policy, masters });
  return start({ ...deps, settings, openDriver, electIn: settings.POD_NAMESPACE });
});
