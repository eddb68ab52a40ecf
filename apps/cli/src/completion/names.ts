import { setTimeout as sleep } from 'node:timers/promises';
import {
  canaryConfigs,
  configMaps,
  environments,
  functionAliases,
  functions,
  functionVersions,
  httpTriggers,
  type KubeObject,
  messageQueueTriggers,
  namespaces,
  packages,
  type Resource,
  secrets,
  timeTriggers,
  watchTriggers,
  workflowRuns,
  workflows,
} from '@isomer/api';
import { type GlobalValues, globalFlags } from '../global-flags.ts';
import { Session } from '../session.ts';
import type { Position } from './position.ts';

/** A shell freezes while it waits. */
const PATIENCE_MS = 2000;

type Kinds = Record<string, Resource<KubeObject>>;

const BY_FLAG: Kinds = {
  namespace: namespaces,
  function: functions,
  workflow: workflows,
  newfunction: functions,
  oldfunction: functions,
  env: environments,
  pkgname: packages,
  httptrigger: httpTriggers,
  secret: secrets,
  configmap: configMaps,
  alias: functionAliases,
  'function-alias': functionAliases,
  version: functionVersions,
  'function-version': functionVersions,
  'secondary-version': functionVersions,
  to: functionVersions,
};

/** What `--name` names in each group. */
const BY_GROUP: Kinds = {
  function: functions,
  environment: environments,
  package: packages,
  httptrigger: httpTriggers,
  mqtrigger: messageQueueTriggers,
  timetrigger: timeTriggers,
  watch: watchTriggers,
  canary: canaryConfigs,
  alias: functionAliases,
  secret: secrets,
  workflow: workflows,
};

function resourceFor({ path: [group = '', verb], flags }: Position, flagName: string) {
  if (flagName === 'name' && verb === 'runs') return workflowRuns;
  if (flagName === 'name') return verb === 'create' ? undefined : BY_GROUP[group];
  return /^(name|version|alias)$/.test(flags[flagName]?.placeholder ?? '') ? BY_FLAG[flagName] : undefined;
}

function globalsOf({ given }: Position): GlobalValues {
  const typed = Object.entries(globalFlags).filter(([name]) => name in given);
  return Object.fromEntries(
    typed.map(([name, flag]) => [name, flag.parse(given[name] ?? '', undefined)]),
  ) as GlobalValues;
}

/** Empty if the platform does not say in time, for whatever reason: an error would land in the middle of the user's line. */
export async function namesFor({ host, terminal }: Session, position: Position, flagName: string): Promise<string[]> {
  const resource = resourceFor(position, flagName);
  if (!resource) return [];
  const list = async () => {
    const session = new Session(host, terminal, globalsOf(position));
    try {
      const { client, namespace } = await session.target();
      const objects = await client.list(resource, { metadataOnly: true, ...(resource.namespaced && { namespace }) });
      return objects.map(({ metadata }) => metadata.name);
    } finally {
      await session.disconnect();
    }
  };
  return Promise.race([list().catch(() => []), sleep(PATIENCE_MS, [], { ref: false })]);
}
