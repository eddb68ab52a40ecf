import { askAsOperator } from '@isomer/platform-client/billing';
import { BILLING_STATUS_PATH, type BillingStatus } from '@isomer/protocol/billing-api';
import { troublesIn } from '../../billing/troubles.ts';
import { command, type Group } from '../../framework/command.ts';
import { outputFlag, show } from '../../output/formats.ts';
import { printableLine } from '../../output/printable.ts';
import { formatFields } from '../../output/table.ts';
import { quarantine } from './quarantine.ts';
import { reconcile } from './reconcile.ts';

function describe(status: BillingStatus): string {
  const fields = formatFields({
    'Bills from': status.source === 'router' ? "the routers' records" : "the gateway's logs",
    Period: `${status.period} (${status.timeZone})`,
  });
  const troubles = troublesIn(status).map(({ message, fix }) => printableLine(`- ${message} ${fix ?? ''}`.trim()));
  return `${fields}\n\n${troubles.join('\n') || 'Nothing needs attention.'}`;
}

const status = command({
  name: 'status',
  summary: 'Show what is billed from, and what is missing or failing',
  examples: ['billing status', 'billing status -o json'],
  flags: outputFlag,
  async run(session, { output }) {
    const found = await askAsOperator<BillingStatus>(await session.target(), { path: BILLING_STATUS_PATH });
    await show(session.terminal, output, found, () => describe(found));
  },
});

export const billing: Group = { commands: [status, reconcile, quarantine] };
