import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PlatformEndpoints } from '@isomer/protocol/discovery';
import { isLocked } from './lock.ts';

/** What a running platform writes into its data directory, so that the CLI can find it. */
export interface PlatformRecord extends PlatformEndpoints {
  pid: number;
  /** RFC 3339. */
  startedAt: string;
  dataDirectory: string;
  /** The path of the kubeconfig. */
  kubeconfig: string;
  apiUrl: string;
  metricsUrl: string;
  /** With its path. Absent if MCP is off. */
  mcpUrl?: string;
  /** This and the next are absent if OpenWhisk's API is off. */
  openwhiskUrl?: string;
  /** The path of a file for `wsk`. */
  wskprops?: string;
  /** Without a code, so it does not sign in. Absent if the console is off. */
  consoleUrl?: string;
  gateway: boolean;
}

export const recordPath = (dataDirectory: string) => join(dataDirectory, 'platform.json');

export const kubeconfigPath = (dataDirectory: string) => join(dataDirectory, 'kubeconfig');

/** Whoever can read it can sign in to the console. */
export const consoleKeyPath = (dataDirectory: string) => join(dataDirectory, 'console-key');

/** These two stay when the platform stops, so that a support bundle can say what happened. */
export const settingsPath = (dataDirectory: string) => join(dataDirectory, 'logs', 'settings.json');
export const logPaths = (dataDirectory: string) => ({
  previous: join(dataDirectory, 'logs', 'previous.log'),
  current: join(dataDirectory, 'logs', 'current.log'),
});

export async function readRecord(dataDirectory: string): Promise<PlatformRecord | undefined> {
  try {
    return JSON.parse(await readFile(recordPath(dataDirectory), 'utf8')) as PlatformRecord;
  } catch {
    return undefined;
  }
}

/** A platform that was killed leaves its record behind, and its pid may be another's by now; the lock tells. */
export async function findRunningPlatform(dataDirectory: string): Promise<PlatformRecord | undefined> {
  return isLocked(dataDirectory) ? readRecord(dataDirectory) : undefined;
}

/** Whether a platform has the data directory, but has not finished starting or has begun to stop. */
export async function isPlatformBusy(dataDirectory: string): Promise<boolean> {
  return isLocked(dataDirectory) && !(await readRecord(dataDirectory));
}
