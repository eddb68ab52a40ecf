import { readFile } from 'node:fs/promises';
import type { KubeClient } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { parsePodPolicy } from '@isomer/pod-spec';
import { type ServiceContext, serve } from '@isomer/service';
import type { KeyValues } from '@isomer/statestore';
import type { Connectors, ConnectorsContext } from '../triggers/connectors.ts';
import { createConnectorApi } from './api.ts';
import { KedaController } from './controller.ts';
import type { Site } from './plan.ts';
import { Reports } from './reports.ts';

export { kedaSettings } from './settings.ts';

export interface KedaDeps extends ServiceContext, ConnectorsContext {
  client: KubeClient;
  kv: KeyValues;
  masters: Masters | undefined;
  settings: Site['settings'] & { POD_NAMESPACE?: string | undefined };
}

/** Runs a connector for each trigger of `mqtkind: keda` that can have one, and the API that those talk to. */
export async function startConnectors(deps: KedaDeps): Promise<Connectors & { url: string }> {
  const { client, settings, masters } = deps;
  const policy = settings.POD_POLICY_PATH ? parsePodPolicy(await readFile(settings.POD_POLICY_PATH, 'utf8')) : {};
  const namespace = settings.POD_NAMESPACE ?? client.defaultNamespace;
  const site = { settings, policy, masters };
  const controller = new KedaController({ ...deps, site, namespace, reports: new Reports(deps.kv) });
  const api = createConnectorApi({
    ...deps,
    holderOf: (uid) => controller.holderOf(uid),
    onReport: (trigger, report) => controller.onReport(trigger, report),
  });
  const listener = await serve(api, { host: settings.CONNECTOR_API_HOST, port: settings.CONNECTOR_API_PORT });
  return {
    url: listener.url,
    placementOf: (trigger) => controller.placementOf(trigger),
    onChange: (listen) => controller.onChange(listen),
    async stop() {
      await Promise.all([listener.close(), controller.stop()]);
    },
  };
}
