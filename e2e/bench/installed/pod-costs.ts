import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { type KubeClient, objectPath } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';

const METRICS_PORT = 8080;

/** The CPU time that the pods' processes report of themselves, in all. */
export async function reportedCpuSeconds(client: KubeClient, reporters: readonly Pod[]): Promise<number> {
  let sum = 0;
  for (const { metadata } of reporters) {
    const path = `${objectPath(pods, metadata.namespace ?? '', metadata.name)}:${METRICS_PORT}/proxy/metrics`;
    const scraped = await text(client.stream({ method: 'GET', kind: pods, path, accept: '*/*' }));
    const seconds = /^process_cpu_seconds_total (\S+)$/m.exec(scraped)?.[1];
    if (!seconds) throw new Error(`Pod ${metadata.name} does not report process_cpu_seconds_total.`);
    sum += Number(seconds);
  }
  return sum;
}

/** A process may end between the listing and the reading. */
function readProcessFile(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** The anonymous memory of all a pod's processes, or undefined if it is on another machine. */
export function privateMebibytes({ metadata: { uid = '' } }: Pod): number | undefined {
  // The systemd driver spells the uid with underscores.
  const isInPod = (pid: string) => readProcessFile(pid, 'cgroup').replaceAll('_', '-').includes(`pod${uid}`);
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && isInPod(name));
  const kibibytes = (pid: string) => Number(/^RssAnon:\s+(\d+)/m.exec(readProcessFile(pid, 'status'))?.[1] ?? 0);
  return pids.length === 0 ? undefined : pids.reduce((sum, pid) => sum + kibibytes(pid), 0) / 1024;
}
