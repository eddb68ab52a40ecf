/** Arithmetic on the sums in billing's API, which never pass through a float. */

export interface Money {
  /** A decimal. */
  amount: string;
  currency: string;
}

const digitsOf = (amount: string) => amount.split('.')[1]?.length ?? 0;

const scaled = (amount: string, digits: number) =>
  BigInt(amount.replace('.', '')) * 10n ** BigInt(digits - digitsOf(amount));

export function sumOf(amounts: readonly string[]): string {
  const digits = amounts.reduce((most, amount) => Math.max(most, digitsOf(amount)), 0);
  const sum = amounts.reduce((total, amount) => total + scaled(amount, digits), 0n);
  const figures = String(sum < 0n ? -sum : sum).padStart(digits + 1, '0');
  return (sum < 0n ? '-' : '') + (digits > 0 ? `${figures.slice(0, -digits)}.${figures.slice(-digits)}` : figures);
}

/** One for each currency. What has none has no price. */
export function totalsOf(sums: readonly Money[]): Money[] {
  const priced = Map.groupBy(
    sums.filter(({ currency }) => currency),
    ({ currency }) => currency,
  );
  return [...priced].map(([currency, some]) => ({ amount: sumOf(some.map(({ amount }) => amount)), currency }));
}

/** Rounded down, so that 100 means all of it. Undefined of nothing. */
export function percentOf(part: string, whole: string): number | undefined {
  const digits = Math.max(digitsOf(part), digitsOf(whole));
  const divisor = scaled(whole, digits);
  return divisor === 0n ? undefined : Number((scaled(part, digits) * 100n) / divisor);
}
