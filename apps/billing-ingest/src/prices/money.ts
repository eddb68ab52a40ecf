import Big from 'big.js';

/** ISO 4217's minor units, where they are not 2. `Intl` has its own, which change between releases of Node. */
const CURRENCIES_BY_DIGITS = {
  0: 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF',
  3: 'BHD IQD JOD KWD LYD OMR TND',
};
const DIGITS = new Map(
  Object.entries(CURRENCIES_BY_DIGITS).flatMap(([digits, codes]) => codes.split(' ').map((code) => [code, +digits])),
);

export const ZERO = new Big(0);

export const isCurrency = (code: string) => Intl.supportedValuesOf('currency').includes(code);

export const digitsOf = (currency: string) => DIGITS.get(currency) ?? 2;

/** Rounds half up, to the currency's digits. */
export const money = (amount: Big, currency: string) => amount.toFixed(digitsOf(currency), Big.roundHalfUp);

export const sum = (amounts: readonly (Big | string)[]) => amounts.reduce<Big>((total, one) => total.plus(one), ZERO);

/** In cents, or whatever is the currency's smallest unit. */
export const toMinorUnits = (amount: Big, currency: string) => BigInt(money(amount, currency).replace('.', ''));

export const fromMinorUnits = (units: bigint, currency: string) =>
  money(new Big(`${units}e-${digitsOf(currency)}`), currency);

/** Splits `total` in proportion to `weights`. What is left over goes to the largest remainders, the first on a tie. */
export function apportion(total: bigint, weights: readonly bigint[]): bigint[] {
  const whole = weights.reduce((a, b) => a + b, 0n);
  if (whole === 0n) return weights.map(() => 0n);
  const parts = weights.map((weight) => ({ share: (total * weight) / whole, remainder: (total * weight) % whole }));
  const left = parts.reduce((rest, { share }) => rest - share, total);
  for (const part of parts.toSorted((a, b) => Number(b.remainder - a.remainder)).slice(0, Number(left))) part.share++;
  return parts.map(({ share }) => share);
}
