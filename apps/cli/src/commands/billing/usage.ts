import { USAGE_PATH, type UsageReport, type UsageRow } from '@isomer/protocol/billing-api';
import { totalsOf } from '@isomer/protocol/money';
import { checkOrder, day, functionFilter, period } from '../../billing/flags.ts';
import { everywhereFlag, listReader, noteNone } from '../../billing/scope.ts';
import { action } from '../../framework/command.ts';
import { toCsv } from '../../output/csv.ts';
import { namespaceColumn, report, reportFlag } from '../../output/reports.ts';
import type { Column } from '../../output/table.ts';
import { atMostOneOf } from '../../resources/shared-flags.ts';

/** A millisecond at 128 MB still shows. */
const GB_SECOND_DIGITS = 4;

const FIELDS = [
  'namespace',
  'function',
  'calls',
  'gbSeconds',
  'warmSeconds',
  'warmGbSeconds',
  'amount',
  'currency',
  'from',
  'to',
] as const;

function columnsFor(rows: readonly UsageRow[], isEverywhere: boolean): Column<UsageRow>[] {
  const keepsWarm = rows.some(({ warmGbSeconds }) => warmGbSeconds > 0);
  return [
    namespaceColumn(isEverywhere),
    { title: 'FUNCTION', value: (row) => row.function },
    { title: 'CALLS', value: ({ calls }) => calls },
    { title: 'GB-SECONDS', value: ({ gbSeconds }) => gbSeconds.toFixed(GB_SECOND_DIGITS) },
    { title: 'WARM-SECONDS', value: ({ warmSeconds }) => Math.round(warmSeconds), wide: true },
    { title: 'WARM-GB-SECONDS', value: (row) => row.warmGbSeconds.toFixed(GB_SECOND_DIGITS), wide: !keepsWarm },
    { title: 'AMOUNT', value: ({ amount, currency }) => (currency ? `${amount} ${currency}` : 'no plan') },
  ];
}

function totalOf(rows: readonly UsageRow[]): string {
  const sums = totalsOf(rows).map(({ amount, currency }) => `${amount} ${currency}`);
  return sums.length > 0 ? `${sums.join(' and ')}, without tax` : 'no plan puts a price on it';
}

export const usage = action({
  details:
    "Days and months are those of the billing time zone. An amount is a function's share of its month's charges.",
  examples: ['usage', 'usage --period 2026-01 -A -o csv', 'usage --function resize --from 2026-01-10 --to 2026-01-12'],
  flags: {
    period: period('the month (default: this one)'),
    from: day('the first day'),
    to: day('the last day'),
    function: functionFilter({ positional: true }),
    ...everywhereFlag,
    ...reportFlag,
  },
  async run(session, flags) {
    atMostOneOf(flags, 'period', 'from');
    atMostOneOf(flags, 'period', 'to');
    checkOrder({ from: flags.from, to: flags.to });
    const reader = await listReader(session, flags);
    const query = { period: flags.period, from: flags.from, to: flags.to, function: flags.function };
    const { rows, from, to, timeZone } = await reader.ask<UsageReport>({ path: USAGE_PATH, query });
    await report(session.terminal, flags.output, rows, {
      forPeople: (table) => table(columnsFor(rows, reader.isEverywhere), rows),
      csv: () =>
        toCsv(
          FIELDS,
          rows.map((row) => ({ ...row, from, to })),
        ),
    });
    const days = `${from} to ${to} (${timeZone})`;
    if (rows.length === 0) noteNone(reader, `usage${flags.function ? ` of "${flags.function}"` : ''} from ${days}`);
    else session.terminal.progress(`From ${days}: ${totalOf(rows)}.`);
  },
});
