import { type FissionFunction, functionSettings, httpTriggers } from '@isomer/api';
import { pathOf } from '@isomer/platform-client/routes';
import { PlatformError } from '@isomer/service/errors';
import { BRIEF_WAIT_MS, FUNCTION_NOT_FOUND, functionVerdict, notReady, routeVerdict } from '../resources/settle.ts';
import { mustFind } from '../resources/store.ts';
import { publicRouter } from '../target/public-router.ts';
import { unlessForbidden } from '../target/refusals.ts';
import type { Target } from '../target/target.ts';
import { whyUnserved } from '../tenants/serving.ts';
import { ownPrefix } from './objects.ts';
import { showingSetUp } from './set-up.ts';

export function unanswered(subject: string, limitMs: number): PlatformError {
  return new PlatformError('TIMED_OUT', `${subject} is saved, but was not ready within ${limitMs / 1000} s.`, {
    hint: 'Check the platform with `isomer check`, and the function with `isomer fn logs`.',
  });
}

export const loadLimitMs = (fn: FissionFunction) => functionSettings(fn).specializationSeconds * 1000 + BRIEF_WAIT_MS;

/** After so long it is worth asking whether anything is working on the function at all. */
const USUAL_WAIT_MS = 2000;

/** `since` is when the deploy began. */
export async function awaitFunction(
  target: Target,
  fn: FissionFunction,
  signal?: AbortSignal,
  since = Date.now(),
): Promise<void> {
  const subject = `Function "${fn.metadata.name}"`;
  const limitMs = loadLimitMs(fn);
  let ready = await functionVerdict(target, fn, { limitMs: USUAL_WAIT_MS, signal });
  if (!ready) {
    const unserved = await whyUnserved(target).catch(unlessForbidden);
    if (unserved) {
      throw new PlatformError('NOT_SERVED', `${subject} is saved, but ${unserved.message}`, { hint: unserved.fix });
    }
    const verdict = functionVerdict(target, fn, { limitMs: limitMs - USUAL_WAIT_MS, signal });
    ready = await showingSetUp(target, fn.metadata.name, since, verdict);
  }
  if (!ready) throw unanswered(subject, limitMs);
  if (ready.status !== 'True') throw notReady(subject, ready);
}

function routeAdvice({ namespace }: Target, name: string, reason: string): string {
  const own = `--prefix ${ownPrefix(namespace, name)}`;
  if (reason === 'HostNotAllowed') return `Deploy again with another --host, or with --host= ${own}.`;
  if (reason !== 'PathTaken' && reason !== 'PathNotAllowed') return 'Deploy again with another --url or --prefix.';
  return `Deploy again with another path, such as ${own}, or with a --host of your own.`;
}

/** Gives the route's URL once the router serves it. */
export async function awaitRoute(target: Target, name: string): Promise<string> {
  const subject = `Route "${name}"`;
  const ready = await routeVerdict(target, name, BRIEF_WAIT_MS, FUNCTION_NOT_FOUND);
  if (!ready) throw unanswered(subject, BRIEF_WAIT_MS);
  if (ready.status !== 'True') throw notReady(subject, ready, routeAdvice(target, name, ready.reason));
  const route = await mustFind(target, httpTriggers, name);
  if (route.spec.host) target.terminal.progress(`It answers only requests with "Host: ${route.spec.host}".`);
  const { url, advice } = await publicRouter(target);
  if (advice) target.terminal.progress(advice);
  return url + pathOf(route).replace(/[^!-~]|[?#%]/gu, encodeURIComponent);
}
