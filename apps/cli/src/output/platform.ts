import type { PlatformRecord } from '@isomer/standalone/record';
import { formatFields } from './table.ts';

export function describePlatform(record: PlatformRecord): string {
  return formatFields({
    Functions: record.routerUrl,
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
