import { type TimeTrigger, timeTriggers } from '@isomer/api';
import { parseSchedule, ticksOf } from '@isomer/cron';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { EVENT_ANNOTATIONS, MISSED_TICK_POLICIES, runId } from '@isomer/protocol/event-triggers';
import { PlatformError } from '@isomer/service/errors';
import { command, type Group } from '../framework/command.ts';
import { choice, integer, required, text, toggle, type Values } from '../framework/flags.ts';
import { outputFlag, show } from '../output/formats.ts';
import { pinFlags, referenceFrom } from '../releases/pins.ts';
import {
  createAndReport,
  deleteCommand,
  getCommand,
  listCommand,
  reportSaved,
  waitCommand,
} from '../resources/commands.ts';
import { annotate, retriesFlag, settleTrigger, timeTriggerKind } from '../resources/event-triggers.ts';
import { emitManifests, manifestFlags, targetUnlessManifests } from '../resources/manifests.ts';
import { notReady } from '../resources/settle.ts';
import { assignGiven, duration, methodFlag, nameFlag } from '../resources/shared-flags.ts';
import { mustFind, update, validated } from '../resources/store.ts';
import { requireCallee, workflowFlag } from '../resources/workflow-flag.ts';

const MAX_ROUNDS = 10_000;
const RUN_WAIT_MS = 60_000;
const NEVER = 'No date matches this schedule, so it never fires.';

const settingFlags = {
  function: text('name', 'the function to call'),
  ...pinFlags,
  ...workflowFlag,
  cron: text('schedule', 'such as "0 1 * * *", "CRON_TZ=Europe/Berlin 0 9 * * mon-fri" or "@every 5m"'),
  method: methodFlag('the method of each call (default: POST)'),
  subpath: text('path', 'the path of each call (default: /)'),
  'missed-ticks': choice(MISSED_TICK_POLICIES, 'which to run of those that are over a minute late (default: latest)'),
  'allow-overlap': toggle('start a tick even while the one before it runs'),
  ...retriesFlag,
};

const upcoming = (cron: string, count: number) => {
  const schedule = parseSchedule(cron, { anchor: Date.now() });
  return ticksOf(schedule, Date.now(), count).map((tick) => schedule.zone.format(tick));
};

/** Changes only what the flags name. The API server would store a bad schedule, so it is refused here. */
function applySettings(trigger: TimeTrigger, flags: Values<typeof settingFlags>, warn: (text: string) => void) {
  const { cron, method, subpath } = flags;
  if (cron !== undefined && upcoming(cron, 1).length === 0) warn(NEVER);
  const functionref = referenceFrom(trigger.spec.functionref, flags);
  assignGiven(trigger.spec, { cron, method, subpath, functionref });
  annotate(trigger, {
    missedTicks: flags['missed-ticks'],
    overlap: flags['allow-overlap'],
    maxRetries: flags.maxretries,
  });
  return validated(timeTriggers, trigger);
}

const createCommand = command({
  name: 'create',
  summary: 'Create a trigger that calls a function on a schedule',
  details: 'A schedule has five fields, or six with the seconds first. `tt showschedule` prints its next ticks.',
  examples: [
    'tt create --name nightly --function report --cron @daily',
    "tt create --function poll --cron '@every 30s'",
  ],
  flags: {
    name: text('name', "the trigger's name (default: a UUID)", { positional: true }),
    ...settingFlags,
    cron: required(settingFlags.cron),
    ...manifestFlags,
  },
  async run(session, flags) {
    requireCallee(flags);
    const target = await targetUnlessManifests(session, flags);
    const name = flags.name ?? crypto.randomUUID();
    const blank: TimeTrigger = {
      metadata: { name, namespace: session.namespaceOn(target) },
      spec: { cron: '', functionref: { type: 'name', name: '' }, method: 'POST', subpath: '/' },
    };
    const trigger = applySettings(blank, flags, (text) => session.terminal.warn(text));
    if (!target) return emitManifests(session, flags, [trigger]);
    await createAndReport(target, timeTriggerKind, trigger);
    await settleTrigger(target, timeTriggerKind, name);
  },
});

const updateCommand = command({
  name: 'update',
  summary: "Change some of a trigger's settings",
  examples: ['tt update --name nightly --cron @hourly --missed-ticks skip'],
  flags: { ...nameFlag('trigger'), ...settingFlags },
  async run(session, flags) {
    const target = await session.targetToChange();
    const change = (current: TimeTrigger) => applySettings(current, flags, (text) => target.terminal.warn(text));
    reportSaved(target, timeTriggerKind, await update(target, timeTriggers, flags.name, change));
    await settleTrigger(target, timeTriggerKind, flags.name);
  },
});

const showSchedule = command({
  name: 'showschedule',
  aliases: ['show'],
  summary: "Print a schedule's next ticks",
  details: 'It needs no platform. A schedule that names no zone is read in UTC, and @every counts from now.',
  examples: ["tt showschedule --cron 'CRON_TZ=Europe/Berlin 30 2 * * *' --round 5"],
  flags: {
    cron: required({ ...settingFlags.cron, positional: true }),
    round: integer('count', 'how many (default: 1)', { min: 1, max: MAX_ROUNDS }),
    ...outputFlag,
  },
  async run({ terminal }, { cron, round = 1, output }) {
    const ticks = upcoming(cron, round);
    if (ticks.length === 0) terminal.warn(NEVER);
    await show(terminal, output, ticks, () => ticks.join('\n'));
  },
});

const runCommand = command({
  name: 'run',
  summary: 'Fire a trigger now, and wait for the result',
  details: 'The schedule stays as it is. Unless overlap is allowed, the call waits for one that is running.',
  examples: ['tt run --name nightly', 'tt run --name nightly --timeout 0'],
  flags: { ...nameFlag('trigger'), timeout: duration('how long to wait; 0 for not at all (default: 60s)') },
  async run(session, { name, timeout = RUN_WAIT_MS }) {
    const target = await session.targetToChange();
    const trigger = await mustFind(target, timeTriggers, name);
    const ready = currentCondition(trigger, 'Ready');
    if (ready?.status === 'False') throw notReady(`Trigger "${name}"`, ready);
    const id = runId(trigger.metadata.uid, crypto.randomUUID());
    await target.client.patch(timeTriggers, trigger.metadata, {
      metadata: { annotations: { [EVENT_ANNOTATIONS.run]: id } },
    });
    if (timeout === 0) return target.terminal.result(`trigger '${name}' is to run as ${id}`);

    let latest = trigger;
    const run = await poll(async () => {
      latest = await mustFind(target, timeTriggers, name);
      return latest.status?.lastManualRun?.id === id ? latest.status.lastManualRun : undefined;
    }, timeout);
    const delivered = currentCondition(latest, 'Delivered');
    if (!run) {
      const isReplaced = latest.metadata.annotations?.[EVENT_ANNOTATIONS.run] !== id;
      const state = isReplaced ? 'A later run has taken its place.' : 'It stays queued.';
      const why = delivered?.status === 'False' ? ` ${delivered.message}` : '';
      throw new PlatformError('TIMED_OUT', `The run of trigger '${name}' has not ended after ${timeout / 1000} s.`, {
        hint: `${state}${why} \`isomer tt get ${name} -o yaml\` shows lastManualRun.`,
      });
    }
    const { type, name: fn } = latest.spec.functionref;
    if (type === 'workflow') {
      if (run.result === 'Succeeded') return target.terminal.result(`trigger '${name}' ran: workflow '${fn}' started`);
      throw new PlatformError('TICK_FAILED', `Workflow '${fn}' did not start.`, { hint: delivered?.message });
    }
    const outcome = `function '${fn}' answered ${run.statusCode}`;
    if (run.result === 'Succeeded') return target.terminal.result(`trigger '${name}' ran: ${outcome}`);
    throw new PlatformError('TICK_FAILED', `The run of trigger '${name}' failed: ${outcome}.`, {
      hint: `See \`isomer fn logs ${fn}${run.callId && ` --request-id ${run.callId}`}\`.`,
    });
  },
});

export const timetrigger: Group = {
  commands: [
    createCommand,
    updateCommand,
    getCommand(timeTriggerKind),
    listCommand(timeTriggerKind),
    deleteCommand(timeTriggerKind),
    waitCommand(timeTriggerKind),
    showSchedule,
    runCommand,
  ],
};
