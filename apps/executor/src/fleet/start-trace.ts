import type { Runnable } from '@isomer/protocol/versions';
import { isSampled, type TraceContext, type Tracer } from '@isomer/service/tracing';
import type { StartPhase } from '../drivers/driver.ts';
import type { Load } from './load.ts';
import type { StartTimer } from './start-timer.ts';

const NAMES: Record<StartPhase, string> = { instance: 'get instance', fetch: 'fetch code', load: 'load code' };

type Outcome = { instanceId: string } | { problem: string };

/**
 * Follows one start. Its spans are made once it has ended, because only then is it known which call it served: a start
 * may begin before any call comes, and the call that prompted it may have found another slot since.
 */
export function followStart(tracer: Tracer, fn: Runnable, load: Load, timer: StartTimer): (outcome: Outcome) => void {
  const prompting = load.waitingTraces;
  const startedAt = performance.now();
  return (outcome) => {
    const waits: TraceContext[] = [...load.waitingTraces, ...prompting];
    const { namespace, name } = fn.metadata;
    const span = tracer.start('cold start', {
      parent: waits.find(isSampled) ?? waits[0],
      attributes: { 'isomer.namespace': namespace, 'faas.name': name, 'faas.version': fn.version?.name },
      startedAt,
    });
    const isNamed = timer.entries.some(({ phase }) => phase === 'instance');
    const phases = isNamed ? timer.entries : [{ phase: 'instance' as const, at: startedAt }, ...timer.entries];
    for (const [index, { phase, at }] of phases.entries()) {
      tracer.start(NAMES[phase], { parent: span.context, startedAt: at }).end(phases[index + 1]?.at);
    }
    if ('problem' in outcome) span.fail(outcome.problem);
    else span.set({ 'faas.instance': outcome.instanceId });
    span.end();
  };
}
