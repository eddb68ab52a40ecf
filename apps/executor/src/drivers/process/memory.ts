import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';

/** A process can overshoot its limit by what it allocates in this time. */
const CHECK_MS = process.platform === 'linux' ? 100 : 1000;

function linuxUsage(pid: number): number {
  try {
    // Pages that are mapped from files, such as Node itself, are shared and are not the function's doing.
    const status = readFileSync(`/proc/${pid}/status`, 'latin1');
    const own = status.matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm).reduce((sum, [, kib]) => sum + Number(kib) * 1024, 0);
    return childrenOf(pid).reduce((sum, child) => sum + linuxUsage(child), own);
  } catch {
    return 0; // It has just ended.
  }
}

function childrenOf(pid: number): number[] {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1').split(' ').filter(Boolean).map(Number);
  } catch {
    return []; // Not every kernel has this file.
  }
}

async function groupUsage(groupId: number): Promise<number> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pgid=,rss=']).catch(() => ({ stdout: '' }));
  const rows = stdout.split('\n').map((row) => row.trim().split(/\s+/).map(Number));
  return rows.reduce((sum, [group, kib = 0]) => (group === groupId ? sum + kib * 1024 : sum), 0);
}

export async function memoryOf(pid: number): Promise<number> {
  return process.platform === 'linux' ? linuxUsage(pid) : groupUsage(pid);
}

/**
 * Calls `exceeded` when a process and its children hold more than the limit. V8's own limit leaves out Buffers, and a
 * cgroup needs rights that a user may not have. Returns the function that stops watching.
 */
export function watchMemory(pid: number, limitBytes: number, exceeded: () => void): () => void {
  const timer = setInterval(async () => {
    if ((await memoryOf(pid)) > limitBytes) exceeded();
  }, CHECK_MS);
  return () => clearInterval(timer);
}
