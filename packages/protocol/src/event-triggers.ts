/** What `event-trigger` shares with the CLI, and with the router, which shows its dead letters. */

/** Each holds `QueuedEvent`s as JSON, in a lane for each trigger. The names are also the kinds in usage records. */
export const EVENT_QUEUES = ['timer', 'watch'] as const;
export type EventQueue = (typeof EVENT_QUEUES)[number];

export const isEventQueue = (name: string | undefined): name is EventQueue =>
  EVENT_QUEUES.some((queue) => queue === name);

export const EVENT_ANNOTATIONS = {
  /** TimeTrigger: one of `MISSED_TICK_POLICIES`. */
  missedTicks: 'isomer.dev/missed-ticks',
  /** TimeTrigger, `"true"`: a tick does not wait for the one before it. */
  overlap: 'isomer.dev/allow-overlap',
  /** Either kind: tries after the first. */
  maxRetries: 'isomer.dev/max-retries',
  /** TimeTrigger: each new `runId` fires it once. */
  run: 'isomer.dev/run',
} as const;

/** The first is the default. */
export const MISSED_TICK_POLICIES = ['latest', 'skip', 'all'] as const;
export const DEFAULT_EVENT_RETRIES = 2;
export const MAX_EVENT_RETRIES = 20;

/** It names the trigger's uid, so that a copy of the manifest, or a backup, fires nothing. */
export const runId = (triggerUid: string, word: string) => `${triggerUid}/run-${word}`;
export const isRunId = (triggerUid: string, value: string) =>
  value.startsWith(runId(triggerUid, '')) && /^[\w/.:-]{1,128}$/.test(value);

/** A tick or a change. Fields may only ever be added. */
export interface QueuedEvent {
  /** The same in every delivery. */
  id: string;
  triggerUid: string;
  /** RFC 3339: when a tick was due, or a change was seen. */
  time: string;
  isManual?: boolean | undefined;
  change?: ObjectChange | undefined;
}

export interface ObjectChange {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: { kind?: string | undefined; metadata: { name: string; uid: string; resourceVersion: string } };
  /** It was found by comparing a list with what was known, and not in a watch. */
  isListed?: boolean | undefined;
}
