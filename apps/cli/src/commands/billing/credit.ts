import { randomUUID } from 'node:crypto';
import { askAsOperator, jsonBody } from '@isomer/platform-client/billing';
import { CREDITS_PATH, type Credit, type CreditRequest } from '@isomer/protocol/billing-api';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import { money, someText } from '../../billing/flags.ts';
import { MAX_ITEMS } from '../../billing/pages.ts';
import { everywhereFlag, listReader, noteNone } from '../../billing/scope.ts';
import { command, type Group } from '../../framework/command.ts';
import { required } from '../../framework/flags.ts';
import { toCsv } from '../../output/csv.ts';
import { outputFlag, show } from '../../output/formats.ts';
import { shellWord } from '../../output/printable.ts';
import { namespaceColumn, report, reportFlag } from '../../output/reports.ts';
import type { Column } from '../../output/table.ts';
import { namespaceOperand, tenantTargetToChange } from '../../tenants/find.ts';

/** After these, the credit may have been stored all the same. */
const UNKNOWN_OUTCOMES = ['UNREACHABLE', 'NO_ANSWER', 'UNAVAILABLE', 'BAD_ANSWER', 'INTERNAL', 'ECONNRESET'];

function withWayToRepeat(cause: unknown, id: string): never {
  if (!UNKNOWN_OUTCOMES.includes(errorCode(cause) ?? '')) throw cause;
  const hint = `The credit may have been given. Run this again with --id ${shellWord(id)}, which gives nothing twice.`;
  throw new PlatformError('OUTCOME_UNKNOWN', describeError(cause), { hint, cause });
}

const add = command({
  name: 'add',
  aliases: ['create'],
  summary: "Take a sum off a namespace's next invoice",
  examples: ["credit add acme --amount 25 --reason 'Outage on 12 January' --id ticket-4711"],
  operands: namespaceOperand,
  flags: {
    amount: required(money("in the currency of the tenant's plan")),
    reason: required(someText('text', 'printed on the invoice')),
    id: someText('id', 'a repeat with the same id gives nothing twice (default: a new one)'),
    ...outputFlag,
  },
  async run(session, { amount, reason, id = randomUUID(), output }, operands) {
    const target = await tenantTargetToChange(session, operands);
    const request: CreditRequest = { id, namespace: target.namespace, amount, reason };
    const question = { method: 'POST', path: CREDITS_PATH, ...jsonBody(request) };
    const given = await askAsOperator<Credit>(target, question).catch((cause) => withWayToRepeat(cause, id));
    const place = given.invoice ? `is on invoice ${given.invoice}` : `goes on the next invoice of "${given.namespace}"`;
    await show(session.terminal, output, given, () => `credit '${id}' of ${given.amount} ${given.currency} ${place}`);
  },
});

const columns: Column<Credit>[] = [
  { title: 'ID', value: ({ id }) => id },
  { title: 'AMOUNT', value: ({ amount, currency }) => `${amount} ${currency}` },
  { title: 'CREATED', value: ({ createdAt }) => createdAt },
  { title: 'INVOICE', value: ({ invoice }) => invoice },
  { title: 'REASON', value: ({ reason }) => reason },
];

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List credits, and the invoices that they are on',
  examples: ['credit list -n acme', 'credit list -A -o csv'],
  flags: { ...everywhereFlag, ...reportFlag },
  async run(session, flags) {
    const reader = await listReader(session, flags);
    const question = { path: CREDITS_PATH, query: { limit: MAX_ITEMS } };
    const { credits, isTruncated } = await reader.ask<{ credits: Credit[]; isTruncated?: boolean }>(question);
    await report(session.terminal, flags.output, credits, {
      forPeople: (table) => table([namespaceColumn(reader.isEverywhere), ...columns], credits),
      csv: () => toCsv(['id', 'namespace', 'amount', 'currency', 'reason', 'createdAt', 'invoice'], credits),
    });
    if (isTruncated) session.terminal.warn(`There are more than these ${credits.length}.`);
    if (credits.length === 0) noteNone(reader, 'credits');
  },
});

export const credit: Group = { commands: [add, list] };
