import { askAsOperator } from '@isomer/platform-client/billing';
import {
  LOGS_SETTLE_MS,
  RECONCILIATION_PATH,
  type Reconciliation,
  type ReconciliationRow,
  type UnmatchedCall,
} from '@isomer/protocol/gateway-logs';
import { checkOrder, moment } from '../../billing/flags.ts';
import { command } from '../../framework/command.ts';
import { toggle } from '../../framework/flags.ts';
import { toCsv } from '../../output/csv.ts';
import { namespaceColumn, report, reportFlag } from '../../output/reports.ts';
import { type Column, formatFields, formatTable } from '../../output/table.ts';

const rowColumns: Column<ReconciliationRow>[] = [
  namespaceColumn(true),
  { title: 'FUNCTION', value: (row) => row.function },
  { title: 'BOTH', value: ({ both }) => both },
  { title: 'ROUTER-ONLY', value: ({ routerOnly }) => routerOnly },
  { title: 'GATEWAY-ONLY', value: ({ gatewayOnly }) => gatewayOnly },
];

const exampleColumns: Column<UnmatchedCall & { seenBy: string }>[] = [
  { title: 'EXAMPLE', value: ({ callId }) => callId },
  { title: 'SEEN-BY', value: ({ seenBy }) => seenBy },
  namespaceColumn(true),
  { title: 'FUNCTION', value: (call) => call.function },
  { title: 'STARTED', value: ({ startedAt }) => startedAt },
  { title: 'STATUS', value: ({ status }) => status || undefined },
];

function describe({ since, until, totals, rows, examples }: Reconciliation): string {
  const fields = formatFields({
    Since: since,
    Until: until,
    'Seen by both': totals.both,
    'Router only': totals.routerOnly,
    'Gateway only': totals.gatewayOnly,
  });
  const unmatched = [
    ...examples.routerOnly.map((call) => ({ ...call, seenBy: 'router' })),
    ...examples.gatewayOnly.map((call) => ({ ...call, seenBy: 'gateway' })),
  ];
  return [
    fields,
    ...(rows.length > 0 ? [formatTable(rowColumns, rows)] : []),
    ...(unmatched.length > 0 ? [formatTable(exampleColumns, unmatched)] : []),
  ].join('\n\n');
}

export const reconcile = command({
  name: 'reconcile',
  summary: "Compare the routers' records with the gateway's logs",
  details: 'It covers every namespace unless -n names one, and by default the hour that ended five minutes ago.',
  examples: ['billing reconcile', 'billing reconcile --since 1d --until 10m -n acme -o csv'],
  flags: {
    since: moment('from then: 90m, 7d, 2026-01-31 or 2026-01-31T09:00:00Z'),
    until: moment('up to then (default: now with --since, and otherwise five minutes ago)'),
    'all-namespaces': toggle('every namespace, whatever -n says', { short: 'A', hidden: true }),
    ...reportFlag,
  },
  async run(session, { since, until, output, 'all-namespaces': isEverywhere }) {
    checkOrder({ since, until });
    const query = { since, until, namespace: (!isEverywhere && session.globals.namespace) || undefined };
    const found = await askAsOperator<Reconciliation>(await session.target(), { path: RECONCILIATION_PATH, query });
    await report(session.terminal, output, found, {
      forPeople: () => describe(found),
      csv: () => toCsv(['namespace', 'function', 'both', 'routerOnly', 'gatewayOnly'], found.rows),
    });
    const isUnsettled = until === undefined ? since !== undefined : Date.parse(until) > Date.now() - LOGS_SETTLE_MS;
    if (isUnsettled && found.totals.routerOnly + found.totals.gatewayOnly > 0) {
      session.terminal.note('Records of the last five minutes may still be on their way. --until 5m leaves those out.');
    }
    if (found.isCutShort) session.terminal.warn(`That is too many calls at once. Go on with --since ${found.until}.`);
  },
});
