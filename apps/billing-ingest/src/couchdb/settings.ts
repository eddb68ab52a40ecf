import { unescape as percentDecode } from 'node:querystring';
import { PlatformError, setting } from '@isomer/service';
import { z } from 'zod';

/** A Secret made from a file ends with a line break. */
const secret = () => setting.optionalText().transform((text) => text?.replace(/[\r\n]+$/, '') || undefined);

/** A password with a bare `/`, `?` or `#` would be taken for a part of the address, and be shown with it. */
function isServerUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.search && !url.hash && !url.pathname.includes('@');
}

export const couchdbSettings = z.object({
  /** Of the server. Without it nothing is exported. */
  BILLING_COUCHDB_URL: z
    .string()
    .refine(isServerUrl, 'expected a URL such as http://couchdb:5984, with any password in it percent-encoded')
    .optional(),
  BILLING_COUCHDB_DATABASE: z
    .string()
    .regex(/^[a-z][a-z0-9_$()+/-]{0,237}$/, 'expected a lower-case letter, and then those, digits or any of _$()+/-')
    .default('isomer_billing'),
  BILLING_COUCHDB_USERNAME: secret(),
  BILLING_COUCHDB_PASSWORD: secret(),
  /** Each round gives the document of every function in use a new revision. */
  BILLING_COUCHDB_INTERVAL_SECONDS: setting.integer(60, 1, 86_400),
});

export type CouchdbSettings = z.output<typeof couchdbSettings>;

export interface Destination {
  /** Of the database. It has no credentials, so it may be shown. */
  url: string;
  authorization: string | undefined;
}

export function destinationOf(settings: CouchdbSettings): Destination | undefined {
  if (!settings.BILLING_COUCHDB_URL) return undefined;
  const server = new URL(settings.BILLING_COUCHDB_URL);
  const username = settings.BILLING_COUCHDB_USERNAME ?? percentDecode(server.username);
  const password = settings.BILLING_COUCHDB_PASSWORD ?? percentDecode(server.password);
  if (Boolean(username) !== Boolean(password)) {
    const missing = username ? 'PASSWORD' : 'USERNAME';
    throw new PlatformError('INVALID_SETTINGS', `The credentials for CouchDB have no ${missing.toLowerCase()}.`, {
      hint: `Set BILLING_COUCHDB_${missing}.`,
    });
  }
  const path = `${server.pathname.replace(/\/+$/, '')}/${encodeURIComponent(settings.BILLING_COUCHDB_DATABASE)}`;
  return {
    url: server.origin + path,
    authorization: username ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` : undefined,
  };
}
