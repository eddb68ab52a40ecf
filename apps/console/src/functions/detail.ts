import { functionAliases, functions, packages } from '@isomer/api';
import type { Platform } from '@isomer/platform-client';
import { settingFields } from '@isomer/platform-client/function-facts';
import { listInstances } from '@isomer/platform-client/services';
import { INPUTS_OBSERVED } from '@isomer/protocol/observed-inputs';
import { listVersions } from '@isomer/releases';
import type { FunctionDetail } from '../contract/index.ts';
import { ifAvailable, listAll, mustFind } from '../find.ts';
import { partOf } from '../http/failures.ts';
import { routesTo, triggersOf } from './callers.ts';
import { conditionsOf, summaryOf } from './state.ts';

const MAX_BUILD_LOG_LENGTH = 32 * 1024;

async function buildOf({ client, namespace }: Platform, name: string | undefined): Promise<FunctionDetail['build']> {
  const pkg = name ? await client.get(packages, { namespace, name }) : undefined;
  const { buildstatus, buildlog = '' } = pkg?.status ?? {};
  if (!buildstatus || buildstatus === 'none' || !(pkg?.spec.source?.literal || pkg?.spec.source?.url)) return undefined;
  return { status: buildstatus, log: buildlog.slice(-MAX_BUILD_LOG_LENGTH) };
}

export async function describeFunction(platform: Platform, name: string): Promise<FunctionDetail> {
  const fn = await mustFind(platform, functions, name);
  const [routes, triggers, instances, aliases = [], versions = [], build] = await Promise.all([
    partOf(routesTo(platform, name)),
    triggersOf(platform, name),
    partOf(listInstances(platform).then((all) => all.filter((instance) => instance.function === name))),
    ifAvailable(listAll(platform, functionAliases)),
    ifAvailable(listVersions(platform.client, fn)),
    ifAvailable(buildOf(platform, fn.spec.package.packageref?.name)),
  ]);
  return {
    ...summaryOf(fn, instances.value),
    // That one is the executor's note to itself.
    conditions: conditionsOf(fn).filter(({ type }) => type !== INPUTS_OBSERVED),
    settings: Object.entries(settingFields(fn))
      .filter(([, value]) => value !== undefined && value !== '')
      .map(([label, value]) => ({ label, value: String(value) })),
    routes,
    triggers,
    instances,
    aliases: aliases.filter(({ spec }) => spec.functionName === name).map(({ metadata }) => metadata.name),
    versions: versions.map(({ metadata }) => metadata.name).reverse(),
    build,
  };
}
