import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

function wantsCpu(pid: number): boolean {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    return stat[stat.lastIndexOf(')') + 2] === 'R';
  } catch {
    return false; // It has ended, or this is not Linux.
  }
}

/** Whether these processes alone are running, or waiting to run, on every core. */
export function fillEveryCore(pids: readonly number[]): boolean {
  const cores = availableParallelism();
  return pids.length >= cores && pids.filter(wantsCpu).length >= cores;
}
