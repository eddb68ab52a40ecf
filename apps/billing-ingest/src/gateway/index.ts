import { QUARANTINE_REASONS } from '@isomer/protocol/gateway-logs';
import { Gauge } from '@isomer/service';
import { Hono } from 'hono';
import { DAY_MS } from '../calendar.ts';
import type { Part, PartContext } from '../parts.ts';
import type { Queries } from '../store/database.ts';
import type { UsageWriter } from '../usage/usage-writer.ts';
import { Catalog } from './catalog.ts';
import { ingestRoute } from './ingest-route.ts';
import { Intake } from './intake.ts';
import { readMarks } from './marks.ts';
import { operatorRoutes } from './operator-routes.ts';
import { countByReason, fullMark } from './quarantine.ts';
import { prune, purge } from './retention.ts';
import type { GatewaySettings } from './settings.ts';
import { Tally } from './tally.ts';

export { countQuarantined } from './quarantine.ts';
export { type GatewaySettings, gatewaySettings } from './settings.ts';

export interface GatewayDeps extends PartContext {
  settings: GatewaySettings;
  writer: UsageWriter;
  /** The logs-only mode. Otherwise entries are kept for reconciliation alone. */
  isBilling: boolean;
  retentionMs: number;
}

const PRUNE_MS = 600_000;
const REVIEW_MS = 60_000;

/** The status counts what is waiting, so only losses are problems. */
async function quarantineProblems(db: Queries, now: number): Promise<string[]> {
  const marks = await readMarks(db);
  const full = QUARANTINE_REASONS.filter((reason) => now - (marks.get(fullMark(reason)) ?? -Infinity) < DAY_MS);
  const lost = `In the last day, gateway log entries were dropped because the quarantine was full (${full.join(', ')}). Remove the cause, or raise INGEST_QUARANTINE_SIZE.`;
  return full.length > 0 ? [lost] : [];
}

/** Takes a gateway's logs, to bill from them or to check the routers' records against them. */
export function createGateway(deps: GatewayDeps): Part {
  const { database, clock, registry, settings, isBilling, retentionMs } = deps;
  const catalog = new Catalog(deps);
  // Only Isomer's router sends records, so where those are billed it is the one behind the gateway.
  const intake = new Intake({ ...deps, catalog, isIsomer: !isBilling || settings.INGEST_ROUTER === 'isomer' });
  const tally = new Tally(registry, clock);
  const waiting = new Gauge({
    name: 'isomer_billing_gateway_quarantined',
    help: 'Gateway log entries in the quarantine.',
    labelNames: ['reason'],
    registers: [registry],
  });
  let arrivalsTried = 0;

  async function review(signal: AbortSignal): Promise<void> {
    const counts = await database.read(countByReason);
    for (const reason of QUARANTINE_REASONS) waiting.set({ reason }, counts[reason] ?? 0);
    // A call's entry may come before the news of its function.
    const { arrivals } = catalog;
    if (!isBilling || !catalog.isFilled || !counts.unknown_function || arrivals === arrivalsTried) return;
    await intake.replayAll('unknown_function', signal);
    arrivalsTried = arrivals;
  }

  return {
    routes: new Hono().route('/', ingestRoute(intake, tally, settings)).route('/', operatorRoutes(deps, intake)),
    // Without a token no entry can come, so nothing is watched.
    start: async (signal) => (settings.INGEST_TOKEN || isBilling ? catalog.start(signal) : undefined),
    chores: [
      { name: 'gateway quarantine', everyMs: REVIEW_MS, run: review },
      {
        name: 'gateway retention',
        everyMs: PRUNE_MS,
        run(signal) {
          catalog.forgetOld();
          return prune(database, clock.now() - retentionMs, signal);
        },
      },
    ],
    async problems() {
      const isDeaf = isBilling && !settings.INGEST_TOKEN;
      return [
        ...(isDeaf ? ['Only gateway logs are billed, but none can be sent. Set INGEST_TOKEN.'] : []),
        ...tally.problems(),
        ...(await database.read((db) => quarantineProblems(db, clock.now()))),
      ];
    },
    onPurge: (transaction, namespace) => purge(transaction, namespace, clock.now()),
  };
}
