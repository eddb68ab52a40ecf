import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

export interface Reply {
  status: number;
  text: string;
  callId: string | null;
  /** By `performance.now()`. */
  sentAt: number;
}

/** A call that got no whole response has status 0. */
export async function call(url: string, init?: RequestInit): Promise<Reply> {
  const sentAt = performance.now();
  try {
    const response = await fetch(url, init);
    return {
      status: response.status,
      text: await response.text(),
      callId: response.headers.get('x-isomer-call-id'),
      sentAt,
    };
  } catch (error) {
    return { status: 0, text: String(error), callId: null, sentAt };
  }
}

export const callAtOnce = (url: string, count: number) => Promise.all(Array.from({ length: count }, () => call(url)));

const MAX_LOAD_MS = 45_000;

/** Clients that call in a loop while `during` runs, and for some more calls before and after it. */
export async function underLoad<T>(url: string, clients: number, during: () => Promise<T>) {
  const replies: Reply[] = [];
  let until = performance.now() + MAX_LOAD_MS;
  const loops = Array.from({ length: clients }, async () => {
    while (performance.now() < until) replies.push(await call(url));
  });
  async function moreCalls(): Promise<void> {
    const enough = replies.length + 10 * clients;
    while (replies.length < enough && performance.now() < until) await delay(10);
  }
  try {
    await moreCalls();
    const result = await during();
    const endedAt = performance.now();
    await moreCalls();
    until = 0;
    await Promise.all(loops);
    return { result, replies, after: replies.filter(({ sentAt }) => sentAt > endedAt) };
  } finally {
    until = 0;
  }
}

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, as in some containers, a process that has ended stays listed.
    return process.platform !== 'linux' || !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'latin1'));
  } catch {
    return false;
  }
}
