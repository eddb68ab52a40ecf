import { type KubeObject, type TimeTrigger, timeTriggers, type WatchTrigger, watchTriggers } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { describeCallee } from '@isomer/platform-client/function-facts';
import { poll } from '@isomer/platform-client/poll';
import { DEFAULT_EVENT_RETRIES, EVENT_ANNOTATIONS, MAX_EVENT_RETRIES } from '@isomer/protocol/event-triggers';
import { integer } from '../framework/flags.ts';
import { type Column, formatAge } from '../output/table.ts';
import { pairsText } from '../output/wording.ts';
import { warnOfMissingRelease } from '../releases/notices.ts';
import type { Target } from '../target/target.ts';
import { type Kind, readyColumn } from './commands.ts';
import { BRIEF_WAIT_MS, report } from './settle.ts';
import { mustFind } from './store.ts';
import { warnOfMissingWorkflow } from './workflow-flag.ts';

type EventTrigger = TimeTrigger | WatchTrigger;

const functionColumn: Column<EventTrigger> = {
  title: 'FUNCTION',
  value: ({ spec }) => describeCallee(spec.functionref),
};
const lastRunColumn: Column<EventTrigger> = {
  title: 'LAST_RUN',
  value({ status }) {
    const run = status?.lastRun;
    return run && `${run.result} (${run.statusCode}), ${formatAge(run.finishedTime)} ago`;
  },
};

export const timeTriggerKind: Kind<TimeTrigger> = {
  resource: timeTriggers,
  noun: 'trigger',
  group: 'tt',
  sample: 'nightly',
  columns: [
    { title: 'CRON', value: ({ spec }) => spec.cron },
    functionColumn,
    readyColumn,
    lastRunColumn,
    { title: 'NEXT_TICK', value: ({ status }) => status?.nextTickTime },
    { title: 'METHOD', value: ({ spec }) => spec.method, wide: true },
    { title: 'SUBPATH', value: ({ spec }) => spec.subpath, wide: true },
  ],
};

export const watchTriggerKind: Kind<WatchTrigger> = {
  resource: watchTriggers,
  noun: 'trigger',
  group: 'watch',
  sample: 'pods',
  columns: [
    { title: 'OBJTYPE', value: ({ spec }) => spec.type },
    { title: 'LABELS', value: ({ spec }) => pairsText(spec.labelselector) },
    functionColumn,
    readyColumn,
    lastRunColumn,
  ],
};

export const retriesFlag = {
  maxretries: integer('count', `tries after the first (default: ${DEFAULT_EVENT_RETRIES})`, { max: MAX_EVENT_RETRIES }),
};

type Settings = Partial<Record<keyof typeof EVENT_ANNOTATIONS, string | number | boolean | undefined>>;

/** Sets the annotations whose flags were given. */
export function annotate({ metadata }: KubeObject, settings: Settings): void {
  for (const [setting, value] of Object.entries(settings)) {
    const name = EVENT_ANNOTATIONS[setting as keyof Settings];
    if (value !== undefined) metadata.annotations = { ...metadata.annotations, [name]: String(value) };
  }
}

export async function settleTrigger<T extends EventTrigger>(target: Target, { resource }: Kind<T>, name: string) {
  const { functionref } = (await mustFind(target, resource, name)).spec;
  await warnOfMissingRelease(target, functionref);
  await warnOfMissingWorkflow(target, functionref);
  const look = async () => currentCondition(await mustFind(target, resource, name), 'Ready');
  report(target, `Trigger "${name}"`, await poll(look, BRIEF_WAIT_MS));
}
