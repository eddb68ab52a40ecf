import { functions, httpTriggers } from '@isomer/api';
import type { Platform } from '@isomer/platform-client';
import { askBilling } from '@isomer/platform-client/billing';
import { pathOf, targetsOf } from '@isomer/platform-client/routes';
import { listInstances } from '@isomer/platform-client/services';
import { type CallSeries, SERIES_PATH } from '@isomer/protocol/billing-api';
import { MultiMap } from '@isomer/service/multi-map';
import type { FunctionList, FunctionRow } from '../contract/index.ts';
import { ifAvailable, listAll } from '../find.ts';
import { summaryOf } from './state.ts';

const MAX_FUNCTIONS = 5000;
const MAX_PATHS = 3;
const MAX_MESSAGE_LENGTH = 300;
/** The list is worth more without its counts than late. */
const EXTRAS_MS = 3000;
const LAST_HOUR = { stepSeconds: 300, steps: 12 };

async function countsOf(platform: Platform, signal: AbortSignal) {
  const question = { path: SERIES_PATH, query: { ...LAST_HOUR, byFunction: 'true' }, signal };
  const { byFunction = [], completeSinceMs } = await askBilling<CallSeries>(platform, platform.namespace, question);
  return completeSinceMs === undefined ? new Map(byFunction.map((row) => [row.function, row])) : undefined;
}

/** Four requests, however many functions there are. */
export async function listFunctions(platform: Platform): Promise<FunctionList> {
  const signal = AbortSignal.timeout(EXTRAS_MS);
  const unlessLate = <T>(work: Promise<T>) =>
    ifAvailable(work).catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
  const [all, routes, instances, counts] = await Promise.all([
    listAll(platform, functions),
    ifAvailable(listAll(platform, httpTriggers)),
    unlessLate(listInstances(platform, signal)),
    unlessLate(countsOf(platform, signal)),
  ]);
  const paths = new MultiMap<string>();
  for (const route of routes ?? []) for (const name of targetsOf(route)) paths.add(name, pathOf(route));
  const instancesBy = instances && Map.groupBy(instances, (instance) => instance.function);
  all.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const rows = all.slice(0, MAX_FUNCTIONS).map((fn): FunctionRow => {
    const { name } = fn.metadata;
    const own = instancesBy && (instancesBy.get(name) ?? []);
    const summary = summaryOf(fn, own);
    const { calls, errors } = counts?.get(name) ?? { calls: 0, errors: 0 };
    return {
      ...summary,
      message: summary.message?.slice(0, MAX_MESSAGE_LENGTH),
      instances: own?.length,
      paths: [...paths.get(name)].slice(0, MAX_PATHS),
      ...(counts && { calls, errors }),
    };
  });
  return { functions: rows, isTruncated: all.length > MAX_FUNCTIONS };
}
