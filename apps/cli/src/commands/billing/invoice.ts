import { askAsOperator, pathBelow } from '@isomer/platform-client/billing';
import { INVOICES_PATH, type Invoice } from '@isomer/protocol/billing-api';
import { period, someText } from '../../billing/flags.ts';
import { inBrief, inFull, readInvoices } from '../../billing/invoices.ts';
import { MAX_ITEMS } from '../../billing/pages.ts';
import { everywhereFlag, listReader, noteNone, type Reader, widestReader } from '../../billing/scope.ts';
import { action, command, type Group } from '../../framework/command.ts';
import { integer, required } from '../../framework/flags.ts';
import { report, reportFlag } from '../../output/reports.ts';
import { counted, inNamespace } from '../../output/wording.ts';
import { usageError } from '../../resources/shared-flags.ts';

/** It says nothing until it has closed every namespace's periods. */
const CLOSE_IDLE_MS = 10 * 60_000;

/** `held` says why a namespace cannot be invoiced. */
type Invoiced = { invoices: Invoice[]; held?: string[] };

const scopeOf = ({ isEverywhere, target }: Reader) => (isEverywhere ? ' -A' : inNamespace(target));

const list = action({
  examples: ['invoice list', 'invoice list -A --period 2026-01 -o csv'],
  flags: {
    period: period("only this month's"),
    limit: integer('count', 'only the newest so many', { min: 1, max: MAX_ITEMS }),
    ...everywhereFlag,
    ...reportFlag,
  },
  async run(session, flags) {
    const { terminal } = session;
    const reader = await listReader(session, flags);
    const { items, next } = await readInvoices(reader, flags.period, flags.limit);
    await report(terminal, flags.output, items, inBrief(items, reader.isEverywhere));
    if (next) terminal.note(`There are more than these ${items.length}. Raise --limit, or give --period.`);
    if (items.length > 0) return;
    noteNone(reader, `invoices${flags.period ? ` for ${flags.period}` : ''}`);
    const draft = `isomer invoice draft${scopeOf(reader)}`;
    terminal.progress(`A month is invoiced after its end. See this one so far with \`${draft}\`.`);
  },
});

const get = command({
  name: 'get',
  aliases: ['show'],
  summary: 'Print an invoice with its lines',
  details: 'Without -n, an operator finds it in any namespace.',
  examples: ['invoice get INV-000012', 'invoice get INV-000012 -o csv'],
  flags: { number: required(someText('number', "the invoice's number", { positional: true })), ...reportFlag },
  async run(session, { number, output }) {
    if (number === 'draft') throw usageError('A draft has no number.', 'Use `isomer invoice draft`.');
    const invoice = await (await widestReader(session)).ask<Invoice>({ path: pathBelow(INVOICES_PATH, number) });
    await report(session.terminal, output, invoice, inFull([invoice]));
  },
});

const draft = command({
  name: 'draft',
  summary: 'Print the invoices that would be issued now',
  details: 'It changes nothing. With -A the table has a row for each invoice.',
  examples: ['invoice draft', 'invoice draft -A -o json'],
  flags: { period: period('the month (default: this one)'), ...everywhereFlag, ...reportFlag },
  async run(session, flags) {
    const reader = await listReader(session, flags);
    const question = { path: `${INVOICES_PATH}/draft`, query: { period: flags.period } };
    const { invoices, held = [] } = await reader.ask<Invoiced>(question);
    const { forPeople } = reader.isEverywhere ? inBrief(invoices, true) : inFull(invoices);
    await report(session.terminal, flags.output, invoices, { ...inFull(invoices), forPeople });
    for (const reason of held) session.terminal.warn(reason);
    if (invoices.length + held.length > 0) return;
    noteNone(reader, 'charges to invoice');
    if (!flags.period) return;
    const closed = `isomer invoice list --period ${flags.period}${scopeOf(reader)}`;
    session.terminal.progress(`A month that has closed has no draft. See \`${closed}\`.`);
  },
});

const close = command({
  name: 'close',
  summary: 'Issue the invoices that are due, of every namespace',
  details: 'Billing does that by itself too. A month is due once its grace window is over, and is never closed early.',
  examples: ['invoice close'],
  flags: reportFlag,
  async run(session, { output }) {
    if (session.globals.namespace) throw usageError('Closing is for every namespace at once.', 'Leave out -n.');
    const question = { method: 'POST', path: `${INVOICES_PATH}/close`, idleMs: CLOSE_IDLE_MS };
    const { invoices, held = [] } = await askAsOperator<Invoiced>(await session.platformToChange(), question);
    await report(session.terminal, output, invoices, inBrief(invoices, true));
    session.terminal.progress(
      invoices.length > 0 ? `Issued ${counted(invoices.length, 'invoice')}.` : 'None was issued.',
    );
    for (const reason of held) session.terminal.warn(reason);
  },
});

export const invoice: Group = {
  commands: [{ name: 'list', aliases: ['ls'], summary: 'List invoices, the newest first', ...list }, get, draft, close],
  alone: list,
};
