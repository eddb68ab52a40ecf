// The faults happened, they did no more harm than they must, and nothing is left of them.
import type { Finding } from '../../bench/report.ts';
import type { Evidence, Injected, PodCensus } from '../evidence.ts';
import { DATABASE, isFunction, nameOf, ROUTER } from '../schedule.ts';
import { count, none, overlaps } from './finding.ts';

export const HEALING_LIMIT_MS = 180_000;
/** What the kubelet gets to remove a pod whose grace period is over. */
const REMOVAL_MS = 30_000;

/** A warm call needs only its router and its pod. */
const breaksWarmCalls = ({ kind, target }: Injected) =>
  kind !== 'cut' && [ROUTER, 'fn:web', 'fn:steady'].includes(target);

export function orphans({ at, pods, instances, functions }: PodCensus): string[] {
  const stray = pods.filter((pod) =>
    pod.deadline === undefined
      ? !instances.includes(pod.name) || (pod.function !== undefined && !functions.includes(pod.function))
      : at > pod.deadline + REMOVAL_MS,
  );
  const phantoms = instances.filter((name) => !pods.some((pod) => pod.name === name));
  return [...stray.map(({ name }) => name), ...phantoms.map((name) => `${name} (listed, but gone)`)];
}

function crashes({ faults, restarts }: Evidence): string[] {
  return Object.entries(restarts).flatMap(([service, times]) => {
    const kills = faults.filter(({ kind, target }) => kind === 'kill' && target === service).length;
    return times > kills ? `${service} started again ${times} times for ${kills} kills` : [];
  });
}

export function judgeHealth(evidence: Evidence): Finding[] {
  const { faults, sent, census, leftovers, healing } = evidence;
  const duds = faults.flatMap((fault) => (fault.error ? `${nameOf(fault)}: ${fault.error}` : []));
  const cuts = faults.filter(({ kind }) => kind === 'cut');
  // An idle link has nothing to drop, but these never are.
  const busy = cuts.filter(({ target, peer = '' }) => target === ROUTER && (peer === DATABASE || isFunction(peer)));
  const leaky = busy.filter(({ error, droppedPackets }) => !error && !droppedPackets).map(nameOf);
  const dropped = cuts.reduce((sum, { droppedPackets = 0 }) => sum + droppedPackets, 0);

  const calls = sent.filter(({ stream }) => stream === 'http');
  const failures = calls.filter(({ isAcknowledged }) => !isAcknowledged);
  const causes = faults.filter(breaksWarmCalls);
  const unexplained = failures.filter(({ at, endedAt }) => !causes.some((fault) => overlaps(fault, at, endedAt)));

  return [
    none('Faults that were not made', [...duds, ...leaky], faults.length, ` (${count(dropped)} packets dropped)`),
    none(
      'Warm calls that failed with router and pod unharmed',
      unexplained.map(({ id, receipt }) => `${id} (${receipt})`),
      calls.length,
      ` (${count(failures.length - unexplained.length)} failed after a kill or pause of either)`,
    ),
    none('Services that crashed by themselves', crashes(evidence), Object.keys(evidence.restarts).length),
    none('Orphaned pods', orphans(census), census.pods.length),
    none('Objects left once the functions are deleted', leftovers),
    {
      what: 'From the end of the traffic until all is healed',
      measured: [`${(healing.ms / 1000).toFixed(1)} s`, ...healing.unhealed].join('; '),
      target: `under ${HEALING_LIMIT_MS / 1000} s`,
      met: healing.unhealed.length === 0,
      kind: 'errors',
    },
  ];
}
