import type { DailyUsage } from '../usage/totals.ts';

export type UsageKey = Pick<DailyUsage, 'namespace' | 'day' | 'function'>;

const INVOICE_PREFIX = 'invoice:';

/** The function comes last, because only its name may have a colon. */
export const usageId = ({ namespace, day, function: name }: UsageKey) => `usage:${namespace}:${day}:${name}`;

export function usageKeyIn(id: string): UsageKey | undefined {
  const [, namespace, day, name] = /^usage:([^:]*):(\d{4}-\d\d-\d\d):(.*)$/s.exec(id) ?? [];
  return namespace === undefined || !day || name === undefined ? undefined : { namespace, day, function: name };
}

/** Ids sort by their bytes, and `;` follows `:`. */
export const usageIdsOf = (namespace: string) => ({ from: `usage:${namespace}:`, below: `usage:${namespace};` });

export const invoiceId = (number: string) => INVOICE_PREFIX + number;

export const invoiceNumberIn = (id: string) =>
  id.startsWith(INVOICE_PREFIX) ? id.slice(INVOICE_PREFIX.length) : undefined;
