import type { BillingStatus } from '@isomer/protocol/billing-api';

export interface Trouble {
  message: string;
  /** Billing's own sentences have theirs in them. */
  fix?: string;
}

function gapTrouble({ spool, from, to, lastSeenAt }: BillingStatus['gaps'][number]): Trouble {
  const batches = from === to ? `Batch ${from} of spool ${spool} is` : `Batches ${from} to ${to} of spool ${spool} are`;
  return {
    message: `${batches} missing, so some usage is not billed. The spool last sent at ${lastSeenAt}.`,
    fix: "If that lasts, look for dropped or damaged batches in the routers' and the executor's logs.",
  };
}

/** What an operator should look into. */
export function troublesIn({ problems, gaps, quarantined }: BillingStatus): Trouble[] {
  const inQuarantine = {
    message: `Entries of the gateway's log in quarantine: ${quarantined}.`,
    fix: 'See them with `isomer billing quarantine list`.',
  };
  return [
    ...problems.map((message) => ({ message })),
    ...(quarantined > 0 ? [inQuarantine] : []),
    ...gaps.map(gapTrouble),
  ];
}
