import type { InstanceSummary } from '@isomer/protocol/executor-api';
import type { Condition, Part } from './common.ts';

/** `idle` is ready with no instance, and `ready` is so when instances cannot be counted. `pending` is not judged yet. */
export type FunctionState = 'running' | 'idle' | 'ready' | 'building' | 'pending' | 'failed';

export interface FunctionRow {
  name: string;
  state: FunctionState;
  /** Why it is building, pending or failed. */
  reason?: string | undefined;
  message?: string | undefined;
  /** Empty for a container function. */
  environment: string;
  executor: 'poolmgr' | 'newdeploy' | 'container';
  instances?: number | undefined;
  /** The paths of its first few routes. */
  paths: string[];
  /** In the last hour. Absent without history. */
  calls?: number | undefined;
  errors?: number | undefined;
  createdAt: string;
}

/** `GET NS/functions`, sorted by name. */
export interface FunctionList {
  functions: FunctionRow[];
  /** The namespace has more than 5,000. */
  isTruncated: boolean;
}

export interface Route {
  name: string;
  methods: string[];
  host: string;
  path: string;
  isPrefix: boolean;
  /** The alias or version that it calls, if it is not the newest code. */
  release?: string | undefined;
  /** This function's percentage, if the route is split. */
  weight?: number | undefined;
  /** On the router. Absent if the route has a host of its own. */
  url?: string | undefined;
}

/** What else calls the function. */
export interface Trigger {
  kind: 'schedule' | 'queue' | 'watch';
  name: string;
  /** The cron expression, the topic, or the kind that is watched. */
  source: string;
}

/** `GET NS/functions/NAME`. */
export interface FunctionDetail extends Omit<FunctionRow, 'paths' | 'instances' | 'calls' | 'errors'> {
  conditions: Condition[];
  /** In the order of `isomer fn describe`, and only those that are set. Variables and Secrets are only named. */
  settings: { label: string; value: string }[];
  routes: Part<Route[]>;
  triggers: Trigger[];
  instances: Part<InstanceSummary[]>;
  /** Names for `release` in a test call or a reading of code: aliases, then versions from the newest. */
  aliases: string[];
  versions: string[];
  /** Of a package that is built. `log` is the end of the last build's output. */
  build?: { status: string; log: string } | undefined;
}
