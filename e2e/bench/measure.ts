import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';

/** Of the load under which two contenders are compared. */
export const CONNECTIONS = 50;

export interface Load {
  connections: number;
  seconds: number;
  headers?: readonly string[];
  /** A wrk script. */
  script?: string;
}

export interface LoadResult {
  calls: number;
  perSecond: number;
  /** Socket errors, time-outs and statuses from 400 up. */
  errors: number;
}

export async function wrk(url: string, { connections, seconds, headers = [], script }: Load): Promise<LoadResult> {
  const options = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout=30s', ...(script ? ['-s', script] : [])];
  const { stdout } = await promisify(execFile)('wrk', [
    ...options,
    ...headers.flatMap((header) => ['-H', header]),
    url,
  ]);
  const numbersAfter = (label: RegExp) => (label.exec(stdout)?.[1]?.match(/[\d.]+/g) ?? []).map(Number);
  const [calls = 0] = numbersAfter(/(\d+) requests in/);
  const [perSecond = 0] = numbersAfter(/Requests\/sec:(.*)/);
  if (calls === 0) throw new Error(`wrk finished no call to ${url}:\n${stdout}`);
  const errors = [...numbersAfter(/Socket errors:(.*)/), ...numbersAfter(/Non-2xx or 3xx responses:(.*)/)];
  return { calls, perSecond, errors: errors.reduce((sum, count) => sum + count, 0) };
}

/** User and system time of all the process's threads. */
export function cpuMicroseconds(pid: number): number {
  const nanoseconds = (thread: string) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'latin1'), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1000;
}

export async function pinToOneCore(pid: number): Promise<void> {
  const [, core = '0'] = /^Cpus_allowed_list:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1')) ?? [];
  await promisify(execFile)('taskset', ['--all-tasks', '--cpu-list', '--pid', core, String(pid)]);
}

export function residentMebibytes(pid: number): number {
  return Number(/^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1]) / 1024;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

export interface Contender {
  url: string;
  /** The process whose CPU is counted. */
  pid: number;
}

export interface Rounds {
  warmUp: number;
  counted: number;
}

export interface Cost {
  cpuMicroseconds: number;
  perSecond: number;
  /** These two are of all the rounds. */
  calls: number;
  errors: number;
}

/** The medians of many short rounds. The two take turns, so that a change in the machine's speed favours neither. */
export async function sideBySide(
  ours: Contender,
  theirs: Contender,
  load: Load,
  rounds: Rounds,
): Promise<[Cost, Cost]> {
  const runs: [Cost[], Cost[]] = [[], []];
  for (let round = 0; round < rounds.warmUp + rounds.counted; round++) {
    for (const [side, { url, pid }] of [ours, theirs].entries()) {
      const before = cpuMicroseconds(pid);
      const { calls, perSecond, errors } = await wrk(url, load);
      runs[side]?.push({ cpuMicroseconds: (cpuMicroseconds(pid) - before) / calls, perSecond, calls, errors });
    }
  }
  const summarize = (all: Cost[]): Cost => ({
    cpuMicroseconds: median(all.slice(rounds.warmUp).map((run) => run.cpuMicroseconds)),
    perSecond: median(all.slice(rounds.warmUp).map((run) => run.perSecond)),
    calls: all.reduce((sum, run) => sum + run.calls, 0),
    errors: all.reduce((sum, run) => sum + run.errors, 0),
  });
  return [summarize(runs[0]), summarize(runs[1])];
}
