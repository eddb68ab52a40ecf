import type { Rounds } from './measure.ts';

export interface Plan {
  directory: string;
  rounds: Rounds;
  roundSeconds: number;
  coldStarts: number;
  soakSeconds: number;
  routes: number;
  /** Messages that are queued beforehand. */
  backlog: number;
  /** The sizes at which `scale` measures. */
  tenants: readonly number[];
  functionsPerTenant: number;
  routerPairs: number;
  storedCalls: number;
  logEntries: number;
  waitingRuns: number;
  /** How long they are watched. In full, that is two of the engine's sweeps. */
  idleSeconds: number;
}

export const FULL = {
  rounds: { warmUp: 3, counted: 15 },
  roundSeconds: 2,
  coldStarts: 31,
  soakSeconds: 30,
  routes: 10_000,
  backlog: 1_000_000,
  tenants: [50, 250, 500],
  functionsPerTenant: 20,
  routerPairs: 6,
  storedCalls: 10_000_000,
  logEntries: 1_000_000,
  waitingRuns: 10_000,
  idleSeconds: 120,
};
/** Shows that every scenario runs without errors. It is too short to say anything about speed. */
export const SMOKE = {
  rounds: { warmUp: 0, counted: 1 },
  roundSeconds: 1,
  coldStarts: 3,
  soakSeconds: 5,
  routes: 200,
  backlog: 20_000,
  tenants: [5],
  functionsPerTenant: 4,
  routerPairs: 1,
  storedCalls: 20_000,
  logEntries: 2000,
  waitingRuns: 10,
  idleSeconds: 0.1,
};
