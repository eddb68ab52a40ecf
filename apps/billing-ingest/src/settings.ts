import { BILLING_PORT } from '@isomer/protocol/usage';
import { setting } from '@isomer/service';
import { z } from 'zod';
import { couchdbSettings } from './couchdb/index.ts';
import { gatewaySettings } from './gateway/index.ts';
import { invoiceSettings } from './invoices/index.ts';

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const billingSettings = z.object({
  BILLING_HOST: setting.text('0.0.0.0'),
  BILLING_PORT: setting.port(BILLING_PORT),
  /** A PostgreSQL URL or a SQLite file. */
  BILLING_DSN: setting.optionalText(),
  /** Whose record of a call is billed. */
  BILLING_SOURCE: z.enum(['router', 'gateway'], 'expected router or gateway').default('router'),
  BILLING_TIME_ZONE: z.string().refine(isTimeZone, 'expected a time zone such as Europe/Berlin').default('UTC'),
  BILLING_HISTORY_DAYS: setting.integer(45, 1, 3660),
  BILLING_LOG_DAYS: setting.integer(14, 1, 3660),
  BILLING_USAGE_MONTHS: setting.integer(24, 3, 240),
  BILLING_DRAIN_SECONDS: setting.integer(10),
  ...gatewaySettings.shape,
  ...invoiceSettings.shape,
  ...couchdbSettings.shape,
});

export type BillingSettings = z.output<typeof billingSettings>;
