import { type FissionFunction, functions, httpTriggers } from '@isomer/api';
import type { Condition } from '@isomer/k8s-conditions';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { type Input, readyFor } from '@isomer/protocol/observed-inputs';
import { describeError, PlatformError } from '@isomer/service/errors';
import { inBatches } from '../target/batches.ts';
import type { Target } from '../target/target.ts';
import { currentInputs } from './references.ts';
import { routesTo } from './routes.ts';
import { mustFind } from './store.ts';

/** How long a command that changed something waits for the controllers, so that the next call gets the new answer. */
export const BRIEF_WAIT_MS = 20_000;

export const FUNCTION_NOT_FOUND = 'FunctionNotFound';

/** Objects may be created in any order, so these reasons are no failure of the command that meets them. */
const AWAITS_SOMETHING = /NotFound$|^Package(NotBuilt|BuildFailed)$|^NeedsCluster$|^RuntimeUnavailable$/;

export interface Patience {
  limitMs: number;
  signal?: AbortSignal | undefined;
  /** Inputs that the function's own spec may not name. */
  written?: readonly Input[];
}

/** Waits until `Ready` speaks of the function, and of all that it refers to, as they are now. */
export async function functionVerdict(
  target: Target,
  fn: FissionFunction,
  { limitMs, signal, written = [] }: Patience,
) {
  const inputs = [...(await currentInputs(target, fn)), ...written];
  const look = async () => {
    const latest = await mustFind(target, functions, fn.metadata.name);
    // Someone else's later change may have dropped some of these inputs, which would then never be observed.
    const isStillRead = ({ kind, name }: Input) => kind === 'Package' && name === latest.spec.package.packageref?.name;
    return readyFor(
      latest,
      latest.metadata.generation === fn.metadata.generation ? inputs : inputs.filter(isStillRead),
    );
  };
  return poll(look, limitMs, signal);
}

/** The route's `Ready`. A verdict whose reason is `outdated` predates what the caller has just done. */
export function routeVerdict(target: Target, name: string, limitMs: number, outdated?: string) {
  return poll(async () => {
    const ready = currentCondition(await mustFind(target, httpTriggers, name), 'Ready');
    return ready?.reason === outdated ? undefined : ready;
  }, limitMs);
}

export function notReady(subject: string, { reason, message }: Condition, hint?: string): PlatformError {
  return new PlatformError('NOT_READY', `${subject} is not ready (${reason}): ${message}${hint ? `\n${hint}` : ''}`);
}

export function report({ terminal }: Target, subject: string, ready: Condition | undefined): void {
  if (!ready) {
    terminal.warn(`${subject} is saved, but the platform has not acted on it yet. Check \`isomer check\`.`);
  } else if (ready.status === 'False') {
    const problem = notReady(subject, ready);
    if (!AWAITS_SOMETHING.test(ready.reason)) throw problem;
    terminal.warn(problem.message);
  }
}

/** Waits briefly for each function, and reports every one that is not ready. */
export async function settleFunctions(
  target: Target,
  changed: readonly FissionFunction[],
  written: Input[] = [],
): Promise<void> {
  const deadline = Date.now() + BRIEF_WAIT_MS;
  const settle = async (fn: FissionFunction) =>
    report(
      target,
      `Function "${fn.metadata.name}"`,
      await functionVerdict(target, fn, { limitMs: deadline - Date.now(), written }),
    );
  const failures = (await inBatches(changed, (fn) => settle(fn).then(() => [], describeError))).flat();
  if (failures.length > 0) throw new PlatformError('NOT_READY', failures.join('\n'));
}

export async function settleRoute(target: Target, name: string): Promise<void> {
  report(target, `Route "${name}"`, await routeVerdict(target, name, BRIEF_WAIT_MS));
}

/** For a route that asks for an Ingress or an HTTPRoute. The router serves it either way, so trouble is a warning. */
export async function settleExposure(target: Target, name: string): Promise<void> {
  const { spec } = await mustFind(target, httpTriggers, name);
  if (!spec.routeConfig && !spec.createingress) return;
  const { kind, terminal } = target;
  if (kind === 'standalone') return terminal.warn('Only a cluster makes an Ingress or HTTPRoute for a route.');
  const look = async () => currentCondition(await mustFind(target, httpTriggers, name), 'Exposed');
  const exposed = await poll(look, BRIEF_WAIT_MS);
  if (!exposed) terminal.warn(`Route "${name}" has no Ingress or HTTPRoute yet. Run \`isomer check\`.`);
  else if (exposed.status === 'True') terminal.progress(exposed.message);
  else terminal.warn(`Route "${name}" is not exposed (${exposed.reason}): ${exposed.message}`);
}

/** For a function that was just created: routes that were waiting for it still say that it is missing. */
export async function settleRoutesTo(target: Target, functionName: string): Promise<void> {
  for (const { metadata, spec } of await routesTo(target, functionName)) {
    const outdated = spec.functionref.type === 'name' ? FUNCTION_NOT_FOUND : undefined;
    report(target, `Route "${metadata.name}"`, await routeVerdict(target, metadata.name, BRIEF_WAIT_MS, outdated));
  }
}
