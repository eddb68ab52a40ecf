import type { KubeClient } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { type RunningService, type ServiceContext, serve } from '@isomer/service';
import type { Store } from '@isomer/statestore';
import { Hono } from 'hono';
import type { WorkflowSettings } from './settings.ts';

export { type WorkflowSettings, workflowSettings } from './settings.ts';

export interface WorkflowDependencies extends ServiceContext {
  client: KubeClient;
  /** It may be down, and stays the caller's to close. */
  store: Pick<Store, 'log' | 'kv'>;
  masters: Masters | undefined;
  settings: WorkflowSettings;
}

export async function start({ settings }: WorkflowDependencies): Promise<RunningService & { url: string }> {
  const listener = await serve(new Hono(), { host: settings.WORKFLOW_HOST, port: settings.WORKFLOW_PORT });
  return { url: listener.url, stop: () => listener.close() };
}
