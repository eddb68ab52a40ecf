import type { Refusal, RouterClient } from '@isomer/router-client';
import type { ServiceContext } from '@isomer/service';
import type { EventLog } from '@isomer/statestore';
import type { Change } from '../core/events.ts';
import type { RunStatus } from '../core/projection.ts';
import type { Phase } from '../core/state.ts';
import type { RunId } from '../identity.ts';
import type { Metrics } from '../metrics.ts';
import type { WorkflowSettings } from '../settings.ts';
import type { Memory } from './memory.ts';
import type { Pacer } from './pacer.ts';
import type { Replicas } from './replicas.ts';
import type { Slots } from './slots.ts';

/** Why a run is held up, as the reason and message of a condition. */
export type Trouble = Pick<Refusal, 'reason' | 'message'>;

/** What a WorkflowRun says, as far as this replica has heard. */
export interface Standing {
  phase: Phase;
  /** The last event that its status shows. */
  seq: number;
  isCancelled: boolean;
}

export interface Report {
  status: RunStatus;
  trouble?: Trouble | undefined;
}

/** The engine's view of the resources. */
export interface Runs {
  /** Undefined once the run is deleted. */
  standingOf(run: RunId): Standing | undefined;
  /** The first event of a run whose log is empty, or why there is none yet. Undefined if there must never be one. */
  open(run: RunId): Promise<Change | (Trouble & { retryAt?: number }) | undefined>;
  /** Asks the API server itself. */
  exists(run: RunId): Promise<boolean>;
  report(run: RunId, report: Report): void;
  /** Why the namespace's functions are not to be called. */
  pauseOf(namespace: string): Trouble | undefined;
  shortageOf(namespace: string): string | undefined;
  onAppended(namespace: string, bytes: number): void;
}

export interface EngineContext extends Pick<ServiceContext, 'log' | 'clock' | 'tracer'> {
  events: EventLog;
  router: Pick<RouterClient, 'call'>;
  runs: Runs;
  replicas: Replicas;
  slots: Slots;
  pacer: Pacer;
  memory: Memory;
  metrics: Metrics;
  settings: WorkflowSettings;
  random(): number;
}

export const limitsOf = (settings: WorkflowSettings) => ({
  maxEvents: settings.WORKFLOW_MAX_EVENTS,
  maxBytes: settings.WORKFLOW_MAX_RUN_BYTES,
});
