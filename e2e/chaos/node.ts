// The processes and the packet filter of the test cluster's node. Nothing here needs the API server.
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { attempt, run } from '../cluster/support/commands.ts';

const CHAIN = 'ISOMER-CHAOS';
const HOOKS = ['INPUT', 'FORWARD', 'OUTPUT'];

export interface PodProcess {
  pid: number;
  podUid: string;
  /** The first of its container. */
  isFirst: boolean;
  isStopped: boolean;
  /** Its own memory, without the program's pages that all share. */
  bytes: number;
}

/** Anywhere else, the signals and the rules would hit the machine itself. */
export function isInsideTestCluster(): boolean {
  const shares = (kind: string) => readlinkSync(`/proc/1/ns/${kind}`) === readlinkSync(`/proc/self/ns/${kind}`);
  return existsSync('/proc/1/cwd/isomer-test-cluster') && ['net', 'pid'].every(shares);
}

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

function describe(pid: number): PodProcess | undefined {
  const podUid = /\/pod([0-9a-f-]{36})\//.exec(readFileSync(`/proc/${pid}/cgroup`, 'latin1'))?.[1];
  if (!podUid) return undefined;
  const status = readFileSync(`/proc/${pid}/status`, 'latin1');
  // Not the pod's sandbox, nor a probe.
  const kib = /^Name:\t(?:node|(?:node-)?MainThread|postgres)$/m.test(status) && /^RssAnon:\s+(\d+)/m.exec(status)?.[1];
  if (!kib) return undefined;
  const [isFirst, isStopped] = [/^NSpid:.*\s1$/m.test(status), /^State:\tT/m.test(status)];
  return { pid, podUid, isFirst, isStopped, bytes: 1024 * Number(kib) };
}

export const podProcesses = (): PodProcess[] =>
  readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => unlessGone(() => describe(Number(name))) ?? []);

export const openFilesOf = ({ pid }: PodProcess) => unlessGone(() => readdirSync(`/proc/${pid}/fd`).length) ?? 0;

export function signal(processes: PodProcess[], name: NodeJS.Signals): void {
  for (const { pid } of processes) unlessGone(() => process.kill(pid, name));
}

export interface End {
  addresses: string[];
  port?: number;
}

const inTable = (args: string[]) => ['--wait', '--table', 'mangle', ...args];
const iptables = (...args: string[]) => run('iptables', inTable(args));

export async function prepareFilter(): Promise<void> {
  await iptables('--new-chain', CHAIN);
  for (const hook of HOOKS) await iptables('--insert', hook, '--jump', CHAIN);
}

/** Packets vanish both ways, with no reset. Resolves to what mends the link, and says how many were dropped. */
export async function cutLink(near: End, far: End, label: string): Promise<() => Promise<number>> {
  const rule = (from: End, to: End) => [
    ...[CHAIN, '--protocol', 'tcp', '--source', from.addresses.join(), '--destination', to.addresses.join()],
    ...(from.port ? ['--sport', String(from.port)] : []),
    ...(to.port ? ['--dport', String(to.port)] : []),
    ...['--match', 'comment', '--comment', label, '--jump', 'DROP'],
  ];
  const rules = [rule(near, far), rule(far, near)];
  for (const one of rules) await iptables('--append', ...one);
  return async () => {
    const lines = (await iptables('--list', CHAIN, '--verbose', '--exact', '--numeric')).split('\n');
    for (const one of rules) await iptables('--delete', ...one);
    return lines
      .filter((line) => line.includes(`/* ${label} */`))
      .reduce((sum, line) => sum + Number.parseInt(line, 10), 0);
  };
}

/** It keeps no list, so it also mends what a run that was itself killed has left. */
export async function thawAndReconnect(): Promise<void> {
  signal(
    podProcesses().filter(({ isStopped }) => isStopped),
    'SIGCONT',
  );
  if ((await attempt('iptables', inTable(['--list-rules', CHAIN]))).code !== 0) return;
  await iptables('--flush', CHAIN);
  for (const hook of HOOKS) await attempt('iptables', inTable(['--delete', hook, '--jump', CHAIN]));
  await iptables('--delete-chain', CHAIN);
}
