import { readFile } from 'node:fs/promises';
import { createClient } from '@isomer/controller/client';
import { poll } from '@isomer/platform-client/poll';
import { turnedOffInStandalone } from '@isomer/platform-client/turned-off';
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
    namespace: session.namespaceOn(),
    terminal: session.terminal,
    platformNamespace: PLATFORM_NAMESPACE,
    async addressOf(endpoint) {
      const url = record[endpoint];
      if (url) return { url };
      throw turnedOffInStandalone(endpoint, record.dataDirectory);
    },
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
