import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { createClient } from '@isomer/controller/client';
import type { Endpoint, Platform } from '@isomer/platform-client';
import { turnedOffOnCluster } from '@isomer/platform-client/turned-off';
import { PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { PlatformError, parseSettings, runService, setting } from '@isomer/service';
import { z } from 'zod';
import { consoleSettings, start } from './index.ts';

const ownSettings = z.object({
  CONSOLE_SESSION_KEY: z.string('must be set').min(32, 'expected at least 32 characters'),
  /** Users' tokens go there, so never in the clear. */
  CONSOLE_API_URL: z.url({ protocol: /^https$/, error: 'expected an https URL' }).optional(),
  KUBERNETES_SERVICE_HOST: setting.text('kubernetes.default.svc'),
  KUBERNETES_SERVICE_PORT: setting.port(443),
  CONSOLE_API_CA_FILE: setting.optionalText(),
  /** As in the ConfigMap isomer-endpoints, which the console has no right to read: `routerUrl=http://…`, and so on. */
  CONSOLE_ENDPOINTS: setting
    .list([])
    .refine((pairs) => pairs.every((pair) => /^\w+=https?:\/\/./.test(pair)), 'expected a list of NAME=URL')
    .transform((pairs) => new Map(pairs.map((pair) => pair.split(/=(.*)/, 2) as [string, string]))),
  POD_NAMESPACE: setting.text(PLATFORM_NAMESPACE),
});

await runService('console', process.env, async (context) => {
  const settings = parseSettings(consoleSettings.extend(ownSettings.shape), process.env);
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = settings;
  const server = settings.CONSOLE_API_URL ?? `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const ca = settings.CONSOLE_API_CA_FILE && (await readFile(settings.CONSOLE_API_CA_FILE, 'utf8'));
  async function addressOf(endpoint: Endpoint) {
    const url = settings.CONSOLE_ENDPOINTS.get(endpoint);
    if (url) return { url };
    throw (
      turnedOffOnCluster(endpoint, 'this cluster') ??
      new PlatformError('NOT_INSTALLED', `CONSOLE_ENDPOINTS has no ${endpoint}.`)
    );
  }
  const platform: Platform = {
    kind: 'cluster',
    client: createClient({ server, ca }),
    namespace: 'default',
    platformNamespace: settings.POD_NAMESPACE,
    addressOf,
  };
  return start({ ...context, settings, secret: settings.CONSOLE_SESSION_KEY, signIn: 'token', platform });
});
