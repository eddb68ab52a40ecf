import { createServer } from 'node:http';
import { createAuthorizer, type KubeClient } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { listen, PlatformError, type RunningService, requestListenerFor, type ServiceContext } from '@isomer/service';
import { createApp } from './api/app.ts';
import { createGate } from './api/gate.ts';
import { Calendar, DAY_MS } from './calendar.ts';
import { Chores } from './chores.ts';
import { createCouchdbExport } from './couchdb/index.ts';
import { createGateway } from './gateway/index.ts';
import { createHistory } from './history/index.ts';
import { createInvoicing } from './invoices/index.ts';
import type { Part, PartContext } from './parts.ts';
import type { BillingSettings } from './settings.ts';
import { createStatus } from './status.ts';
import { BillingDatabase } from './store/database.ts';
import { createIntake } from './usage/intake.ts';
import { createPurge } from './usage/purge.ts';
import { createRetention } from './usage/retention.ts';
import { UsageWriter } from './usage/usage-writer.ts';

export { type BillingSettings, billingSettings } from './settings.ts';

export interface BillingDependencies extends ServiceContext {
  client: KubeClient;
  settings: BillingSettings;
  masters: Masters | undefined;
}

const SERVER_OPTIONS = {
  requestTimeout: 60_000,
  /** Longer than clients keep an idle connection, so that no batch meets one that is just being closed. */
  keepAliveTimeout: 120_000,
};

function createParts(context: PartContext, { settings, masters }: BillingDependencies, chores: Chores): Part[] {
  const { BILLING_SOURCE: source, BILLING_HISTORY_DAYS: historyDays, BILLING_USAGE_MONTHS: usageMonths } = settings;
  const invoicing = createInvoicing({ ...context, settings, usageRetentionMonths: usageMonths });
  const writer = new UsageWriter(context.calendar, invoicing.roundingOf);
  const gateway = createGateway({
    ...context,
    settings,
    writer,
    isBilling: source === 'gateway',
    retentionMs: historyDays * DAY_MS,
  });
  const { firstOpenDay, beforePurge } = invoicing;
  const parts = [
    invoicing,
    gateway,
    createIntake({ ...context, masters, writer, areCallsBilled: source === 'router' }),
    createHistory(context, historyDays),
    createCouchdbExport({ ...context, settings }),
    createRetention({ ...context, historyDays, logDays: settings.BILLING_LOG_DAYS, usageMonths, firstOpenDay }),
  ];
  const failingChores = { problems: async () => chores.problems() };
  return [
    ...parts,
    createPurge({ ...context, masters, parts, beforePurge }),
    createStatus({ ...context, source, parts: [...parts, failingChores] }),
  ];
}

/** It starts while its database is down, and answers 503 until that is back. */
export async function start(dependencies: BillingDependencies): Promise<RunningService & { url: string }> {
  const { client, settings, log, registry, clock } = dependencies;
  if (!settings.BILLING_DSN) {
    throw new PlatformError('INVALID_SETTINGS', 'BILLING_DSN is not set, so there is nowhere to keep usage.', {
      hint: "Set it, or STATESTORE_DSN, to a PostgreSQL URL, or for a single replica to a SQLite file's path.",
    });
  }
  const database = new BillingDatabase(settings.BILLING_DSN, clock);
  const calendar = new Calendar(settings.BILLING_TIME_ZONE);
  const gate = createGate(createAuthorizer(client, { clock }));
  const context = { log, registry, clock, client, database, calendar, gate };
  const chores = new Chores(context);
  const running = new AbortController();
  async function release(): Promise<void> {
    running.abort();
    await Promise.all([chores.ended(), database.close()]);
  }

  try {
    const parts = createParts(context, dependencies, chores);
    await Promise.all(parts.map((part) => part.start?.(running.signal)));
    const server = createServer(SERVER_OPTIONS, requestListenerFor(createApp(parts, context)));
    const listener = await listen(server, { host: settings.BILLING_HOST, port: settings.BILLING_PORT });
    log.debug({ url: listener.url }, 'listening');
    chores.start(
      parts.flatMap((part) => part.chores ?? []),
      running.signal,
    );
    return { url: listener.url, stop: () => listener.close(settings.BILLING_DRAIN_SECONDS * 1000).then(release) };
  } catch (error) {
    await release();
    throw error;
  }
}
