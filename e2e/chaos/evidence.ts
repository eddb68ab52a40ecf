// All that a run is judged by. It is plain data, and times are those of the one machine's clock.
import type { Activation, UsageRow } from '@isomer/protocol/billing-api';
import type { Fault } from './schedule.ts';

export const STREAMS = ['http', 'async', 'kafka', 'workflow', 'state', 'deployment'] as const;
export type Stream = (typeof STREAMS)[number];

/** Something that the test asked of the platform. */
export interface Sent {
  stream: Stream;
  id: string;
  at: number;
  endedAt: number;
  isAcknowledged: boolean;
  /** What it was acknowledged with: a call's id, an invocation's id, a run's name or a partition. Or why it was not. */
  receipt: string;
}

/** A call, as the function that ran it told the test just before it answered. */
export interface Ran {
  /** A `Stream`, `tick:TIMER`, or `probe`. */
  stream: string;
  /** A `Sent`'s, with `/STEP` for a workflow. For a tick, when it was due. */
  id: string;
  callId: string;
  /** What the platform promises to repeat in every delivery. */
  key?: string;
  at: number;
}

export interface Injected extends Fault {
  startedAt: number;
  endedAt: number;
  /** Why it could not be made, or undone. */
  error?: string;
  droppedPackets?: number;
}

export interface Timer {
  name: string;
  periodMs: number;
  /** By its policy, how long a tick must have been held up before it may be passed over. */
  patienceMs: number;
  from: number;
  to: number;
}

export interface MemorySample {
  service: string;
  /** The same for as long as the pod's processes are. */
  life: string;
  at: number;
  bytes: number;
  /** What the JavaScript heap holds, garbage included. Only a service that answers a scrape has it. */
  heapBytes?: number;
  openFiles: number;
}

export interface Outcomes {
  /** By invocation id. */
  asyncStatuses: Record<string, string>;
  /** The ids on Kafka's response topic. */
  replies: string[];
  runs: { name: string; id: string; phase?: string | undefined; output?: unknown }[];
  keptKeys: string[];
}

export interface Books {
  activations: Activation[];
  usage: UsageRow[];
}

export interface PodCensus {
  at: number;
  pods: { name: string; function?: string | undefined; deadline?: number | undefined }[];
  /** The names of those that the executor lists. */
  instances: string[];
  functions: string[];
}

export interface Evidence {
  trafficMs: number;
  sent: Sent[];
  ran: Ran[];
  faults: Injected[];
  timers: Timer[];
  outcomes: Outcomes;
  books: Books;
  census: PodCensus;
  /** What was there still, after every function and Environment was deleted. */
  leftovers: string[];
  /** How often each service's containers were started again during the run. */
  restarts: Record<string, number>;
  memory: MemorySample[];
  healing: { ms: number; unhealed: string[] };
}

export const WORKFLOW_STEPS = ['reserve', 'charge', 'ship'];
