// Which namespaces a command asks billing about.

import { askBilling, type BillingQuestion, EVERYWHERE } from '@isomer/platform-client/billing';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { toggle } from '../framework/flags.ts';
import type { Session } from '../session.ts';
import type { Target } from '../target/target.ts';

export const everywhereFlag = { 'all-namespaces': toggle('of every namespace, for an operator', { short: 'A' }) };

export interface Reader {
  target: Target;
  isEverywhere: boolean;
  ask<T>(question: BillingQuestion): Promise<T>;
}

export function readerOf(target: Target): Reader {
  return { target, isEverywhere: false, ask: (question) => askBilling(target, target.namespace, question) };
}

/** For lists: the target's namespace, or with `-A` all of them. */
export async function listReader(session: Session, flags: { 'all-namespaces': boolean | undefined }): Promise<Reader> {
  const target = await session.target();
  if (!flags['all-namespaces']) return readerOf(target);
  function refuse(cause: unknown): never {
    if (errorCode(cause) !== 'FORBIDDEN') throw cause;
    const hint = `Leave out -A to see "${target.namespace}".`;
    throw new PlatformError('FORBIDDEN', "Only the platform's operator may see every namespace.", { hint, cause });
  }
  return {
    target,
    isEverywhere: true,
    ask: <T>(question: BillingQuestion) => askBilling<T>(target, EVERYWHERE, question).catch(refuse),
  };
}

/** For what is named by an id: without `-n` it looks everywhere, or for whom that is forbidden, in their own namespace. */
export async function widestReader(session: Session): Promise<Reader> {
  const own = readerOf(await session.target());
  const reader: Reader = {
    ...own,
    isEverywhere: !session.globals.namespace,
    async ask(question) {
      if (!reader.isEverywhere) return own.ask(question);
      try {
        return await askBilling(own.target, EVERYWHERE, question);
      } catch (error) {
        if (errorCode(error) !== 'FORBIDDEN') throw error;
        reader.isEverywhere = false;
        return own.ask(question);
      }
    },
  };
  return reader;
}

/** An operator's own namespace is often empty, which must not read as "nobody has any". */
export function noteNone({ target, isEverywhere }: Reader, what: string): void {
  const where = isEverywhere ? 'any namespace.' : `namespace "${target.namespace}". An operator sees all with -A.`;
  target.terminal.progress(`No ${what} in ${where}`);
}
