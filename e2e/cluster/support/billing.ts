import { randomBytes } from 'node:crypto';
import { INGEST_PATH, USAGE_PATH, type UsageRow } from '@isomer/protocol/billing-api';
import type { IngestResult } from '@isomer/protocol/gateway-logs';
import { expect } from '@jest/globals';
import { serviceUrl } from './network.ts';
import type { TestTenant } from './tenants.ts';

/** This period's, as the tenant's own token sees it. Quicker to ask again and again than the CLI. */
export async function usageOf(tenant: TestTenant, name: string): Promise<UsageRow | undefined> {
  const response = await tenant.withToken(
    `${await serviceUrl('billing-ingest')}${USAGE_PATH}?namespace=${tenant.name}`,
  );
  expect(response.status).toBe(200);
  return ((await response.json()) as { rows: UsageRow[] }).rows.find((row) => row.function === name);
}

/** What infra/gateway's APISIX would send for calls that have just ended, each after a second. */
export function gatewayLog(path: string, calls: number): string {
  const end = (Date.now() / 1000).toFixed(3);
  const entry = { end, total_s: 1, path, host: 'fn.example.com', status: 200, up_s: 1, up_status: '200' };
  const lines = Array.from({ length: calls }, () => JSON.stringify({ id: randomBytes(16).toString('hex'), ...entry }));
  return lines.join('\n');
}

export async function ingest(url: string, token: string, body: string): Promise<IngestResult> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'text/plain', connection: 'close' };
  const response = await fetch(url + INGEST_PATH, { method: 'POST', headers, body });
  expect(response.status).toBe(200);
  return (await response.json()) as IngestResult;
}
