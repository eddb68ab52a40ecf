import type { PlatformRecord } from '@isomer/standalone/record';
import type { Session } from '../session.ts';
import { consoleLinkOf } from '../target/console.ts';
import { formatFields } from './table.ts';

/** What does not go to a terminal may be kept in a journal, so there the console's link does not sign in. */
export async function describePlatform({ host, terminal }: Session, record: PlatformRecord): Promise<string> {
  const plainLink = record.consoleUrl && `${record.consoleUrl} (sign in with \`${terminal.program} console\`)`;
  return formatFields({
    Functions: record.routerUrl,
    Console: host.streams.stdout.isTTY ? await consoleLinkOf(record) : plainLink,
    Gateway: record.gateway ? `${record.routerUrl}/v1/NAME` : undefined,
    Billing: record.billingUrl,
    MCP: record.mcpUrl,
    OpenWhisk: record.openwhiskUrl,
    Metrics: record.metricsUrl,
    API: record.apiUrl,
    Kubeconfig: record.kubeconfig,
    Wskprops: record.wskprops,
    Data: record.dataDirectory,
  });
}
