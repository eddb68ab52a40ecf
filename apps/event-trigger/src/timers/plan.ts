/** What a timer is to do next. Nothing here reads a clock or a store. */
import type { Stored, TimeTrigger } from '@isomer/api';
import { type Schedule, ticksOf } from '@isomer/cron';
import type { QueuedEvent } from '@isomer/protocol/event-triggers';
import type { Step } from '../cursor.ts';
import type { Timer } from './timer.ts';

/** A tick is late for this long, and then missed. It outlasts a restart or a failover. */
export const GRACE_MS = 60_000;
/** The most missed ticks that the policy `all` makes up for. */
export const MAX_CATCH_UP = 100;
/** Counting further would take time that other timers need. */
const MAX_COUNTED = 1000;
/** A replica whose cache is behind may still see one of these as the newest. */
const REMEMBERED_RUNS = 8;

/** Fields may only ever be added. */
export interface Position {
  generation: number;
  cron: string;
  /** Every tick up to this time has been enqueued or left out. */
  through: number;
  runs: string[];
}

export interface Plan extends Step<Position> {
  missed: number;
}

export const timeOf = (ms: number) => new Date(ms).toISOString().replace('.000Z', 'Z');

/** An old trigger that has no position was served by someone else until now, such as Fission: it has missed nothing. */
export function firstPosition({ metadata, spec }: Stored<TimeTrigger>, now: number): Position {
  const createdAt = Date.parse(metadata.creationTimestamp);
  const through = now - createdAt <= GRACE_MS ? createdAt : now;
  return { generation: metadata.generation ?? 0, cron: spec.cron, through, runs: [] };
}

/** The earliest time from `after` on that leaves at most `count` ticks up to `now`. A year may hold millions. */
function leaving(schedule: Schedule, count: number, after: number, now: number): number {
  const leavesMore = (from: number) => ticksOf(schedule, from, count + 1, now).length > count;
  if (!leavesMore(after)) return after;
  let [early, late] = [after, now];
  while (late - early > 1000) {
    const middle = Math.floor((early + late) / 2);
    if (leavesMore(middle)) early = middle;
    else late = middle;
  }
  return schedule.next(early) ?? late;
}

function firstKeptAfter({ schedule, missedTicks }: Timer, through: number, now: number): number {
  const missedUpTo = now - GRACE_MS;
  if ((schedule.next(through) ?? now) > missedUpTo) return through;
  if (missedTicks === 'all') return leaving(schedule, MAX_CATCH_UP, through, now);
  if (missedTicks === 'skip' || (schedule.next(missedUpTo) ?? Number.POSITIVE_INFINITY) <= now) return missedUpTo;
  return leaving(schedule, 1, through, now);
}

/** A new schedule starts now: it has missed nothing. */
export function edited(position: Position, { metadata, spec }: Stored<TimeTrigger>, now: number): Position {
  const { generation = 0 } = metadata;
  if (generation < position.generation || spec.cron === position.cron) return position;
  return { ...position, generation, cron: spec.cron, through: Math.max(position.through, now) };
}

const hasNewRun = ({ runId }: Timer, { runs }: Position) => runId !== undefined && !runs.includes(runId);

/** When there is next something to enqueue. */
export function dueAt(timer: Timer, position: Position): number {
  return hasNewRun(timer, position) ? 0 : (timer.schedule.next(position.through) ?? Number.POSITIVE_INFINITY);
}

/** `room` is how many events may be enqueued. A manual run goes first. */
export function plan(timer: Timer, position: Position, now: number, room: number): Plan {
  const { uid: triggerUid, schedule, runId } = timer;
  const events: QueuedEvent[] = [];
  let { runs } = position;
  if (room <= 0) return { state: position, events, missed: 0 };
  if (runId && hasNewRun(timer, position)) {
    events.push({ id: runId, triggerUid, time: timeOf(now), isManual: true });
    runs = [...runs, runId].slice(-REMEMBERED_RUNS);
  }
  const from = firstKeptAfter(timer, position.through, now);
  const ticks = ticksOf(schedule, from, room - events.length, now);
  events.push(...ticks.map(timeOf).map((time) => ({ id: `${triggerUid}/${time}`, triggerUid, time })));
  const missed = ticksOf(schedule, position.through, MAX_COUNTED, from).length;
  return { state: { ...position, runs, through: ticks.at(-1) ?? from }, events, missed };
}
