import { readFile } from 'node:fs/promises';
import { createClient } from '@isomer/controller/client';
import { poll } from '@isomer/platform-client/poll';
import { PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { PlatformError } from '@isomer/service/errors';
import { findRunningPlatform, type PlatformRecord } from '@isomer/standalone/record';
import { parse } from 'yaml';
import { z } from 'zod';
import type { Session } from '../session.ts';
import type { Target } from './target.ts';

const ownKubeconfig = z.object({
  clusters: z.tuple([z.object({ cluster: z.object({ 'certificate-authority-data': z.string() }) })], z.unknown()),
  users: z.tuple([z.object({ user: z.object({ token: z.string() }) })], z.unknown()),
});

/** The platform wrote this kubeconfig itself, so reading it does not need the slow-loading Kubernetes library. */
async function readCredentials(file: string): Promise<{ ca: string; token: string }> {
  try {
    const { clusters, users } = ownKubeconfig.parse(parse(await readFile(file, 'utf8')));
    const ca = Buffer.from(clusters[0].cluster['certificate-authority-data'], 'base64').toString();
    return { ca, token: users[0].user.token };
  } catch (cause) {
    throw new PlatformError('BAD_KUBECONFIG', `Cannot read the platform's credentials from ${file}.`, {
      hint: 'Run this as the user who started the platform, or restart `isomer up` to write the file again.',
      cause,
    });
  }
}

export async function standaloneTarget(session: Session, record: PlatformRecord): Promise<Target> {
  return {
    kind: 'standalone',
    description: `the standalone platform in ${record.dataDirectory}`,
    client: createClient({ server: record.apiUrl, ...(await readCredentials(record.kubeconfig)) }),
    namespace: session.chosenNamespace ?? 'default',
    terminal: session.terminal,
    platformNamespace: PLATFORM_NAMESPACE,
    async addressOf(endpoint) {
      const url = record[endpoint];
      if (url) return { url };
      if (endpoint === 'billingUrl') {
        const message = `The platform in ${record.dataDirectory} has no billing, so it keeps no usage or history.`;
        throw new PlatformError('NO_BILLING', message, { hint: 'Restart `isomer up`, without BILLING_ENABLED=false.' });
      }
      throw new PlatformError('NOT_INSTALLED', `The platform in ${record.dataDirectory} has no ${endpoint}.`, {
        hint:
          endpoint === 'tenantsUrl'
            ? 'Restart `isomer up`, without FISSION_TENANCY_MODE=static.'
            : 'It was started by an older release. Restart `isomer up`.',
      });
    },
    nodeRuntimeImage: async () => undefined,
  };
}

/** A killed platform's connections close a moment before it counts as gone. */
const EXIT_WAIT_MS = 500;

export async function explainLostConnection(dataDirectory: string, cause: unknown): Promise<unknown> {
  const isGone = async () => ((await findRunningPlatform(dataDirectory)) ? undefined : true);
  if (!(await poll(isGone, EXIT_WAIT_MS).catch(() => false))) return cause;
  const hint = 'Start it with `isomer up`, and run the command again.';
  return new PlatformError('NOT_RUNNING', `The platform in ${dataDirectory} has stopped.`, { hint, cause });
}
