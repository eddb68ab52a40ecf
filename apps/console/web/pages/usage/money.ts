/** Groups a decimal's thousands. It stays text, so no digit is lost or added. */
export const formatDecimal = (decimal: string): string =>
  decimal.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ',')).replace(/^-/, '−');

export const formatMoney = ({ amount, currency }: { amount: string; currency: string }): string =>
  `${formatDecimal(amount)} ${currency}`;
