import Big from 'big.js';

export const METERS = ['calls', 'mbMs', 'warmMbMs'] as const;
export type Meter = (typeof METERS)[number];

/** What is priced. */
export type Quantities = Record<Meter, bigint>;
export type DayQuantities = Quantities & { day: string };

/** 1 / 1,024,000, exactly. */
const GB_SECONDS_PER_MB_MS = new Big('9.765625e-7');

export const gbSeconds = (mbMs: bigint) => GB_SECONDS_PER_MB_MS.times(mbMs.toString());

/** A long call's last record can take back what an earlier one, which is still on its way, has yet to add. */
export const atLeastZero = (value: bigint) => (value > 0n ? value : 0n);

export function totalOf(rows: readonly Quantities[]): Quantities {
  const total = { calls: 0n, mbMs: 0n, warmMbMs: 0n };
  for (const row of rows) for (const meter of METERS) total[meter] += atLeastZero(row[meter]);
  return total;
}

export const quantitiesToJson = ({ calls, mbMs, warmMbMs }: Quantities) =>
  JSON.stringify({ calls: `${calls}`, mbMs: `${mbMs}`, warmMbMs: `${warmMbMs}` });

export function quantitiesFrom({ calls, mbMs, warmMbMs }: Record<Meter, string>): Quantities {
  return { calls: BigInt(calls), mbMs: BigInt(mbMs), warmMbMs: BigInt(warmMbMs) };
}
