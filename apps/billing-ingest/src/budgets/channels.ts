import { events, tenants } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { errorCode } from '@isomer/service';
import type { Channel } from './alerts.ts';

const ATTEMPT_MS = 10_000;

const bounded = (signal: AbortSignal) => AbortSignal.any([signal, AbortSignal.timeout(ATTEMPT_MS)]);

/** The Event is in the tenant's own namespace, where other tenants cannot read it. Its name makes a repeat harmless. */
export const eventChannel =
  (client: KubeClient): Channel =>
  async ({ id, namespace, tenant, percent, text, at }, signal) => {
    const time = at.replace(/\.\d+Z$/, 'Z');
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: `budget.${id}`, namespace },
      // Kubernetes wants an Event and its object to have the same namespace.
      involvedObject: {
        apiVersion: `${tenants.group}/${tenants.version}`,
        kind: tenants.kind,
        name: tenant,
        namespace,
      },
      type: 'Warning',
      reason: percent >= 100 ? 'BudgetExhausted' : 'BudgetThreshold',
      message: text,
      source: { component: 'billing-ingest' },
      count: 1,
      firstTimestamp: time,
      lastTimestamp: time,
    } as const;
    await client.create(events, event, { signal: bounded(signal) }).catch((error) => {
      if (errorCode(error) !== 'ALREADY_EXISTS') throw error;
    });
  };

export const webhookChannel =
  (url: string, token: string | undefined): Channel =>
  async (alert, signal) => {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify(alert),
      // A redirected POST would arrive as a GET, and look delivered.
      redirect: 'manual',
      signal: bounded(signal),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`BILLING_ALERT_URL answered ${response.status}.`);
  };
