import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { poll } from '@isomer/platform-client/poll';
import type { Variables } from '@isomer/service';
import { PlatformError } from '@isomer/service/errors';
import { findRunningPlatform, isPlatformBusy, type PlatformRecord } from '@isomer/standalone/record';
import type { GlobalValues } from '../global-flags.ts';
import type { Terminal } from '../output/terminal.ts';
import type { Session } from '../session.ts';
import type { Target } from './target.ts';

const START_WAIT_MS = 60_000;

/** The kind of target that the user asked for, if any. Flags outrank variables. */
export function requestedKind(flags: GlobalValues, variables: Variables): Target['kind'] | undefined {
  const namesCluster = flags['kube-context'] || flags.kubeconfig;
  if (namesCluster && flags.target === 'standalone') {
    throw new PlatformError('USAGE', '--target standalone does not go with --kube-context or --kubeconfig.', {
      hint: 'Leave one of them out.',
    });
  }
  if (namesCluster) return 'cluster';
  if (flags.target) return flags.target;
  if (flags['data-dir']) return 'standalone';
  const preset = variables.ISOMER_TARGET?.toLowerCase() || undefined;
  if (preset === undefined || preset === 'standalone' || preset === 'cluster') return preset;
  throw new PlatformError('USAGE', `ISOMER_TARGET is "${preset}".`, { hint: 'Set it to standalone or cluster.' });
}

function hasKubeconfig({ KUBECONFIG, KUBERNETES_SERVICE_HOST }: Variables): boolean {
  const files = KUBECONFIG ? KUBECONFIG.split(delimiter) : [join(homedir(), '.kube', 'config')];
  return files.some((file) => existsSync(file)) || Boolean(KUBERNETES_SERVICE_HOST);
}

export function notRunning(dataDirectory: string, besides = ''): PlatformError {
  return new PlatformError('NOT_RUNNING', `Isomer is not running in ${dataDirectory}${besides}.`, {
    hint: 'Start it with `isomer up`.',
  });
}

/** A script may run a command right after starting the platform. That command must not go to a cluster. */
async function findPlatform(dataDirectory: string, terminal: Terminal): Promise<PlatformRecord | undefined> {
  if (!(await isPlatformBusy(dataDirectory))) return findRunningPlatform(dataDirectory);
  terminal.progress('Waiting for the platform, which is starting or stopping.');
  await poll(async () => ((await isPlatformBusy(dataDirectory)) ? undefined : true), START_WAIT_MS);
  const record = await findRunningPlatform(dataDirectory);
  if (!record) throw notRunning(dataDirectory);
  return record;
}

/** The standalone platform to use, or `undefined` to use the cluster. Throws when there is neither. */
export async function chooseStandalone(session: Session): Promise<PlatformRecord | undefined> {
  const { globals, host, dataDirectory, terminal } = session;
  const kind = requestedKind(globals, host.variables);
  const record = kind === 'cluster' ? undefined : await findPlatform(dataDirectory, terminal);
  if (record) return record;
  if (kind === 'standalone') throw notRunning(dataDirectory);
  if (globals.kubeconfig || hasKubeconfig(host.variables)) return undefined;
  if (kind === undefined) throw notRunning(dataDirectory, ', and there is no kubeconfig for a cluster');
  throw new PlatformError('NO_KUBECONFIG', 'There is no kubeconfig that names a cluster.', {
    hint: 'Pass --kubeconfig or set KUBECONFIG; or run `isomer up` and use --target standalone.',
  });
}

export async function chooseTarget(session: Session): Promise<Target> {
  const record = await chooseStandalone(session);
  if (record) return (await import('./standalone.ts')).standaloneTarget(session, record);
  return (await import('./cluster.ts')).clusterTarget(session);
}
