// Billing's API, asked with the user's own credentials.
import { errorCode, PlatformError } from '@isomer/service/errors';
import { ask, parseAnswer, type Question } from './durable.ts';
import type { Platform } from './platform.ts';

/** In a query it stands for every namespace, and in a certificate's proof for the whole cluster. */
export const EVERYWHERE = '';

export type BillingQuestion = Omit<Question, 'query'> & Partial<Pick<Question, 'query'>>;

/** Billing's address, if the platform has billing. */
export async function billingUrlOf(platform: Platform): Promise<string | undefined> {
  try {
    return (await platform.addressOf('billingUrl')).url;
  } catch (error) {
    if (errorCode(error) === 'NO_BILLING' || errorCode(error) === 'NOT_INSTALLED') return undefined;
    throw error;
  }
}

/** Asks about one namespace, which takes rights there, or about `EVERYWHERE`, which takes an operator's. */
export async function askBilling<T>(platform: Platform, namespace: string, question: BillingQuestion): Promise<T> {
  const query = { ...(namespace !== EVERYWHERE && { namespace }), ...question.query };
  const { body } = await ask({ ...platform, namespace }, 'billingUrl', { ...question, query });
  return body.length === 0 && question.method === 'DELETE' ? (undefined as T) : parseAnswer(body);
}

export function askAsOperator<T>(platform: Platform, question: BillingQuestion): Promise<T> {
  return askBilling(platform, EVERYWHERE, question);
}

export function jsonBody(value: unknown): Pick<Question, 'headers' | 'body'> {
  return { headers: { 'content-type': 'application/json' }, body: Buffer.from(JSON.stringify(value)) };
}

/** A URL has no way to say that `..` is a name. */
export function pathBelow(base: string, name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new PlatformError('USAGE', `"${name}" names nothing.`);
  return `${base}/${encodeURIComponent(name.toWellFormed())}`;
}
