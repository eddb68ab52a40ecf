import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { describeError } from '@isomer/service/errors';
import { ON_CLUSTER } from './target.ts';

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
    return { status: 0, text: describeError(error), callId: null, sentAt };
  }
}

/** A URL, or what gives the URL of each next call. */
type Destination = string | (() => string);

const callNext = (to: Destination, init?: RequestInit) => call(typeof to === 'string' ? to : to(), init);

export const callAtOnce = (to: Destination, count: number) =>
  Promise.all(Array.from({ length: count }, () => callNext(to)));

export const failed = (replies: Reply[]) => replies.filter(({ status }) => status !== 200);

export const distinct = <T>(items: T[], field = 'text' as keyof T) => [...new Set(items.map((item) => item[field]))];

const MAX_LOAD_MS = ON_CLUSTER ? 600_000 : 45_000;
/** Pods take long to start on a node whose cores are busy with calls. */
const PAUSE_MS = ON_CLUSTER ? 50 : 0;

/** Clients that call in a loop while `during` runs, and for some more calls before and after it. */
export async function underLoad<T>(to: Destination, clients: number, during: () => Promise<T>, init?: RequestInit) {
  const replies: Reply[] = [];
  let until = performance.now() + MAX_LOAD_MS;
  const loops = Array.from({ length: clients }, async () => {
    while (performance.now() < until) {
      replies.push(await callNext(to, init));
      if (PAUSE_MS > 0) await delay(PAUSE_MS);
    }
  });
  async function moreCalls(): Promise<void> {
    const enough = replies.length + 10 * clients;
    while (replies.length < enough) {
      if (performance.now() > until) throw new Error(`The load ended at its limit of ${MAX_LOAD_MS} ms.`);
      await delay(10);
    }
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
