import { functions, httpTriggers, packages } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { describeError, PlatformError } from '@isomer/service/errors';
import { awaitFunction } from '../deploy/wait.ts';
import { awaitBuild } from '../resources/builds.ts';
import { BRIEF_WAIT_MS, notReady } from '../resources/settle.ts';
import { mustFind } from '../resources/store.ts';
import { inBatches } from '../target/batches.ts';
import type { Target } from '../target/target.ts';
import { identify, identityOf, type Spec, specsOf } from './model.ts';
import { type Run, targetOf } from './plan.ts';
import { tryLoading } from './try-loading.ts';

/** A route's refusal may predate this apply: its function was missing, or a route that is now deleted had its URL. */
const ROUTE_SECOND_THOUGHTS_MS = 3000;

async function awaitRoute(target: Target, name: string, signal?: AbortSignal): Promise<void> {
  const verdict = async () => currentCondition(await mustFind(target, httpTriggers, name), 'Ready');
  const served = async () => ((await verdict())?.status === 'True' ? true : undefined);
  if (await poll(served, ROUTE_SECOND_THOUGHTS_MS, signal)) return;
  const ready = await poll(verdict, BRIEF_WAIT_MS, signal);
  if (ready?.status === 'True') return;
  if (ready) throw notReady(`Route "${name}"`, ready);
  throw new PlatformError('TIMED_OUT', `No router has taken up route "${name}".`, { hint: 'Run `isomer check`.' });
}

/** Waits for all that the specs hold, changed or not, since an earlier apply may have been cut short. */
export async function awaitSpecs({ target, specs }: Run, signal?: AbortSignal): Promise<void> {
  const failures = new Map<string, string>();
  async function attempt(spec: Spec, wait: (target: Target, name: string) => Promise<unknown>): Promise<void> {
    try {
      await wait(targetOf(target, spec.object), spec.object.metadata.name);
    } catch (error) {
      signal?.throwIfAborted();
      failures.set(identityOf(spec), describeError(error));
    }
  }
  // The builds run side by side. They are followed in turn, so that their logs do not mix.
  for (const spec of specsOf(specs, packages).filter(({ object }) => object.spec.source)) {
    await attempt(spec, (home, name) => awaitBuild(home, name, { signal }));
  }
  const runnable = specsOf(specs, functions).filter(({ object: { metadata, spec } }) => {
    const name = spec.package.packageref?.name ?? '';
    return !failures.has(identify(packages, { namespace: metadata.namespace, name }));
  });
  await inBatches(runnable, (spec) =>
    attempt(spec, async (home, name) => {
      await awaitFunction(home, await mustFind(home, functions, name), signal);
      await tryLoading(home, await mustFind(home, functions, name), signal);
    }),
  );
  const routes = failures.size === 0 ? specsOf(specs, httpTriggers) : [];
  await inBatches(routes, (spec) => attempt(spec, (home, name) => awaitRoute(home, name, signal)));
  if (failures.size > 0) throw new PlatformError('NOT_READY', [...failures.values()].join('\n'));
  target.terminal.progress('Everything is ready.');
}
