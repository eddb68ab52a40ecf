import type { CallBlock } from '@isomer/protocol/call-block';

/** How a call's run time becomes its billed time. */
export interface Rounding {
  stepMs: number;
  minimumMs: number;
}

/** Of the plan that a namespace has on a day. It answers from memory, so it may lag: `reround` catches up. */
export type RoundingOf = (namespace: string, day: string) => Rounding;

export const EXACT: Rounding = { stepMs: 1, minimumMs: 0 };

export const roundingKey = ({ stepMs, minimumMs }: Rounding) => `${stepMs}/${minimumMs}`;

export function roundingFrom(key: string): Rounding {
  const [stepMs = 1, minimumMs = 0] = key.split('/').map(Number);
  return { stepMs, minimumMs };
}

export function billedMs(runMs: number, { stepMs, minimumMs }: Rounding): number {
  return Math.max(minimumMs, Math.ceil(runMs / stepMs) * stepMs);
}

/** Each record adds what its call has come to, less what the record before it added. */
export function sumOf(block: CallBlock, rounding: Rounding): { calls: number; mbMs: number } {
  let [calls, mbMs] = [0, 0];
  for (let index = 0; index < block.length; index++) {
    const earlierMs = block.earlierMs(index);
    if (block.isBilled(index)) {
      calls++;
      mbMs += block.memoryMb(index) * billedMs(block.runMs(index), rounding);
    }
    if (earlierMs !== undefined) {
      calls--;
      mbMs -= block.memoryMb(index) * billedMs(earlierMs, rounding);
    }
  }
  return { calls, mbMs };
}
