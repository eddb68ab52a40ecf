import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { CLI, type Platform } from '../../support/platform.ts';
import { QUICK_START } from '../../support/quick-start.ts';

/** Runs the built CLI against the platform, and gives what it printed. */
export async function isomer(platform: Platform, ...args: string[]): Promise<string> {
  const env = { PATH: process.env.PATH, ISOMER_HOME: dirname(platform.record.kubeconfig) };
  return (await promisify(execFile)(process.execPath, [...QUICK_START, CLI, ...args], { env })).stdout;
}
