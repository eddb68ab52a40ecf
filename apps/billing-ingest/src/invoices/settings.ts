import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { z } from 'zod';

function isWebhookUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
}

export const invoiceSettings = z.object({
  FISSION_TENANCY_MODE: namespaceSettings.shape.FISSION_TENANCY_MODE,
  /** How long after its end a period waits for usage that is on its way. */
  BILLING_GRACE_HOURS: setting.integer(72, 0, 27 * 24),
  BILLING_PLANS_FILE: setting.optionalText(),
  BILLING_INVOICE_PREFIX: z
    .string()
    .regex(/^[\w.-]{1,20}$/, 'expected up to 20 letters, digits, dots, hyphens and underscores')
    .default('INV-'),
  /** No invoice gets a lower number. For a restored database, which lacks those issued after its backup. */
  BILLING_FIRST_INVOICE_NUMBER: setting.integer(1, 1, 10 ** 12),
  BILLING_ALERT_URL: z
    .string()
    .refine(isWebhookUrl, 'expected an http or https URL without a user or password')
    .optional(),
  /** Sent to that URL as a bearer token. */
  BILLING_ALERT_TOKEN: z
    .string()
    .trim()
    .regex(/^[!-~]+$/, 'expected printable ASCII without spaces')
    .optional(),
});

export type InvoiceSettings = z.output<typeof invoiceSettings>;
