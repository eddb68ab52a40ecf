// What calls a function.
import {
  type FunctionReference,
  type HttpTrigger,
  httpTriggers,
  messageQueueTriggers,
  timeTriggers,
  triggerMethods,
  watchTriggers,
} from '@isomer/api';
import type { Platform } from '@isomer/platform-client';
import { pathOf, targetsOf } from '@isomer/platform-client/routes';
import { releaseOf } from '@isomer/protocol/versions';
import type { Route, Trigger } from '../contract/index.ts';
import { ifAvailable, listAll } from '../find.ts';

function percentOf({ spec: { functionref } }: HttpTrigger, name: string): number | undefined {
  if (functionref.type !== 'function-weights') return undefined;
  const weights = functionref.functionweights ?? {};
  const total = Object.values(weights).reduce((sum, weight) => sum + weight, 0);
  return total > 0 ? Math.round((100 * (weights[name] ?? 0)) / total) : 0;
}

export async function routesTo(platform: Platform, name: string): Promise<Route[]> {
  const [routes, router] = await Promise.all([
    listAll(platform, httpTriggers),
    ifAvailable(platform.addressOf('routerUrl')),
  ]);
  return routes
    .filter((route) => targetsOf(route).includes(name))
    .map((route) => ({
      name: route.metadata.name,
      methods: [...triggerMethods(route)],
      host: route.spec.host ?? '',
      path: pathOf(route),
      isPrefix: Boolean(route.spec.prefix),
      release: releaseOf(route.spec.functionref),
      weight: percentOf(route, name),
      url: router && !route.spec.host ? router.url + pathOf(route).replace(/^\/?/, '/') : undefined,
    }));
}

export async function triggersOf(platform: Platform, name: string): Promise<Trigger[]> {
  const [schedules, queues, watches] = await Promise.all([
    ifAvailable(listAll(platform, timeTriggers)),
    ifAvailable(listAll(platform, messageQueueTriggers)),
    ifAvailable(listAll(platform, watchTriggers)),
  ]);
  function own<Spec extends { functionref?: FunctionReference }>(
    kind: Trigger['kind'],
    triggers: { metadata: { name: string }; spec: Spec }[] | undefined,
    sourceOf: (spec: Spec) => string,
  ): Trigger[] {
    return (triggers ?? [])
      .filter(({ spec: { functionref } }) => functionref?.type === 'name' && functionref.name === name)
      .map(({ metadata, spec }) => ({ kind, name: metadata.name, source: sourceOf(spec) }));
  }
  return [
    ...own('schedule', schedules, ({ cron }) => cron),
    ...own('queue', queues, ({ topic }) => topic),
    ...own('watch', watches, ({ type }) => type),
  ];
}
