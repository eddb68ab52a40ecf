import { type CanaryConfig, canaryConfigs } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { isFinished } from '@isomer/releases';
import { PlatformError } from '@isomer/service/errors';
import type { Kind } from '../resources/commands.ts';
import { BRIEF_WAIT_MS } from '../resources/settle.ts';
import { mustFind } from '../resources/store.ts';
import type { Target } from '../target/target.ts';

export const stateOf = (canary: CanaryConfig) => currentCondition(canary, 'Progressing');

function describeStatus(canary: CanaryConfig): string | undefined {
  const state = stateOf(canary);
  const isHeld = state?.status === 'False' && !isFinished(canary);
  return isHeld ? `pending (${state.reason})` : canary.status?.status;
}

export const canaryKind: Kind<CanaryConfig> = {
  resource: canaryConfigs,
  noun: 'canary',
  group: 'canary',
  sample: 'trial',
  columns: [
    { title: 'TRIGGER', value: ({ spec }) => spec.trigger },
    { title: 'OLD', value: ({ spec }) => spec.oldfunction },
    { title: 'NEW', value: ({ spec }) => spec.newfunction },
    { title: 'STATUS', value: describeStatus },
    { title: 'WEIGHT', value: ({ status }) => status?.progress?.weight },
    { title: 'CALLS', value: ({ status }) => status?.progress?.calls },
    { title: 'FAILURES', value: ({ status }) => status?.progress?.failures },
    { title: 'INCREMENT', value: ({ spec }) => spec.weightincrement, wide: true },
    { title: 'INTERVAL', value: ({ spec }) => spec.duration, wide: true },
    { title: 'THRESHOLD', value: ({ spec }) => spec.failurethreshold, wide: true },
  ],
};

/** Says what the controller makes of it, and with `wait` goes on until the end. */
export async function follow(target: Target, name: string, wait: boolean | undefined): Promise<void> {
  const { terminal } = target;
  const look = async (said?: string) => {
    const canary = await mustFind(target, canaryConfigs, name);
    const state = stateOf(canary);
    const isSettled = state && canary.status?.progress?.phase !== 'moving';
    return isSettled && (state.message !== said || isFinished(canary)) ? { canary, state } : undefined;
  };
  let news = await poll(look, BRIEF_WAIT_MS);
  if (!news)
    terminal.warn(`Canary "${name}" is saved, but the platform has not acted on it yet. Run \`isomer check\`.`);
  for (;;) {
    const { canary, state } = news ?? {};
    const outcome = canary && isFinished(canary) ? canary.status?.status : undefined;
    if (outcome === 'succeeded') return terminal.result(`canary '${name}' succeeded. ${state?.message}`);
    if (outcome) {
      const hint = `To try again, delete it first: \`isomer canary delete ${name}\`.`;
      throw new PlatformError('CANARY_FAILED', `Canary "${name}" ${outcome}. ${state?.message}`, { hint });
    }
    if (state?.status === 'True') terminal.progress(state.message);
    else if (state) terminal.warn(`Canary "${name}" is waiting (${state.reason}). ${state.message}`);
    if (!wait) return;
    news = await poll(() => look(state?.message), Number.POSITIVE_INFINITY);
  }
}
