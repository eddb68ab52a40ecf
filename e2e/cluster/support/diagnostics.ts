import { attempt } from './commands.ts';
import { PLATFORM_NAMESPACE } from './target.ts';

const MAX_LINES = 40;

async function section(...args: string[]): Promise<string> {
  const output = await attempt('kubectl', [...args, '--request-timeout=10s'], { timeoutMs: 15_000 }).then(
    ({ stdout, stderr }) => stdout + stderr,
    String,
  );
  const lines = output.trimEnd().split('\n').slice(-MAX_LINES);
  return `$ kubectl ${args.join(' ')}\n${lines.map((line) => line.slice(0, 400)).join('\n')}\n`;
}

const logs = (namespace: string, selector: string) =>
  section(
    'logs',
    '--namespace',
    namespace,
    '--selector',
    selector,
    '--all-containers',
    '--prefix',
    '--tail=8',
    '--ignore-errors',
  );

/** The platform's pods and last log lines, and the same with events for each of the namespaces. */
export async function describeCluster(namespaces: Iterable<string>): Promise<string> {
  const sections = [
    section('get', 'pods', '--namespace', PLATFORM_NAMESPACE),
    logs(PLATFORM_NAMESPACE, 'svc'),
    ...[...namespaces].flatMap((namespace) => [
      section('get', 'pods,deployments', '--namespace', namespace),
      section('get', 'events', '--namespace', namespace, '--field-selector=type=Warning', '--sort-by=.lastTimestamp'),
      logs(namespace, 'executorType'),
    ]),
  ];
  return (await Promise.all(sections)).join('\n');
}
