import { type FissionFunction, functionSettings } from '@isomer/api';
import type { Revision } from '../revisions/revision.ts';
import type { Growth } from './growth.ts';
import type { Load } from './load.ts';
import type { Member } from './member.ts';

export interface Bounds {
  /** Instances that are started without any call. */
  min: number;
  /** Instances that are not reaped, once they exist. */
  keep: number;
  max: number;
  /** For newdeploy, whose calls never wait for a slot: running calls per instance beyond which to add one. */
  callsPerInstance: number | undefined;
}

const NEWDEPLOY_CALLS_PER_INSTANCE = 20;
/** Longer than it takes a router to report a call, so that an instance in use is never thought idle. */
const MIN_IDLE_MS = 400;
/** An instance that was used this recently gets a successor before an update takes over. */
const RECENT_USE_MS = 5000;

export function boundsOf(fn: FissionFunction, provisioned = 0): Bounds {
  const { executorType, minScale, maxScale, concurrency, retainPods } = functionSettings(fn);
  return executorType === 'poolmgr'
    ? { min: provisioned, keep: Math.max(retainPods, provisioned), max: concurrency, callsPerInstance: undefined }
    : { min: minScale, keep: minScale, max: Math.max(1, maxScale), callsPerInstance: NEWDEPLOY_CALLS_PER_INSTANCE };
}

export interface Census {
  revision: Revision;
  /** The revision's instances that may be running calls: serving and draining. */
  members: readonly Member[];
  starting: number;
  load: Load;
  bounds: Bounds;
}

/** How many instances a newdeploy function's calls are worth. */
function justifiedByCalls(serving: readonly Member[], load: Load, { callsPerInstance }: Bounds): number {
  const calls = serving.reduce((sum, { instance }) => sum + load.runningOn(instance.id), load.waiting);
  return callsPerInstance ? Math.ceil(calls / callsPerInstance) : 0;
}

/** Free slots that a router with waiting calls may not have heard of when it counted them. */
function unnoticedRoom(serving: readonly Member[], load: Load): number {
  const routers = load.waitingRouters;
  return serving
    .filter(({ usedBy }) => routers.some((router) => !usedBy.has(router)))
    .reduce((sum, { instance, revision }) => sum + Math.max(0, revision.slots - load.runningOn(instance.id)), 0);
}

/** `growth` is given only with a new report: an old one would show calls waiting that have long had their slot. */
export function instancesToAdd(census: Census, growth: Growth | undefined, now: number): number {
  const { revision, members, starting, load, bounds } = census;
  const { waiting, longestWaitMs, finished, finishedMs } = load;
  const serving = members.filter(({ state }) => state === 'serving');
  let wanted = Math.max(bounds.min, Math.min(waiting, 1)) - serving.length - starting;
  if (revision.onceOnly) {
    wanted = Math.max(growth ? waiting : 0, bounds.min) - starting - serving.filter(({ fresh }) => fresh).length;
  } else if (bounds.callsPerInstance) {
    wanted = Math.max(wanted, justifiedByCalls(serving, load, bounds) - serving.length - starting);
  } else if (growth && (waiting === 0 || waiting > unnoticedRoom(serving, load))) {
    const { slots } = revision;
    const pressure = { serving: serving.length, starting, slots, waiting, longestWaitMs, finished, finishedMs };
    wanted = Math.max(wanted, growth.instancesToAdd(now, pressure));
  }
  return Math.max(0, Math.min(wanted, bounds.max - members.length - starting));
}

/** How many instances new code needs before it takes over from these. */
export function successorCount(serving: readonly Member[], bounds: Bounds, now: number): number {
  const inUse = serving.filter(({ lastUsedAt }) => now - lastUsedAt < RECENT_USE_MS).length;
  return Math.min(bounds.max, Math.max(inUse, Math.min(bounds.keep, serving.length)));
}

/** The serving instances beyond a bound that was lowered: those with the fewest calls. */
export function surplusMembers(serving: readonly Member[], load: Load, bounds: Bounds): Member[] {
  if (serving.length <= bounds.max) return [];
  return serving.toSorted((a, b) => load.runningOn(b.instance.id) - load.runningOn(a.instance.id)).slice(bounds.max);
}

/** The serving instances that may go, longest idle first. */
export function idleMembers(
  serving: readonly Member[],
  load: Load,
  bounds: Bounds,
  forMs: number,
  now: number,
): Member[] {
  if (load.waiting > 0) return [];
  const keep = Math.max(bounds.keep, justifiedByCalls(serving, load, bounds));
  return serving
    .filter(
      ({ instance, lastUsedAt }) =>
        now - lastUsedAt >= Math.max(forMs, MIN_IDLE_MS) && load.runningOn(instance.id) === 0,
    )
    .sort((a, b) => a.lastUsedAt - b.lastUsedAt)
    .slice(0, Math.max(0, serving.length - keep));
}
