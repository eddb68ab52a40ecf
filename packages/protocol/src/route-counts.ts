import { z } from 'zod';

/** On a router's internal listener, signed. A canary is judged by these, from every router. */
export const ROUTE_COUNTS_PATH = '/v1/route-counts';

export const routeCountsPath = (namespace: string, trigger: string): string =>
  `${ROUTE_COUNTS_PATH}?${new URLSearchParams({ namespace, trigger })}`;

const count = z.number().int().min(0);

/** The calls through one HTTPTrigger that one router has finished. */
export const routeCounts = z.object({
  /** Counts only grow while this stays the same. It differs between routers, and after a restart. */
  epoch: z.string(),
  /** By the name of the FunctionVersion that was called, or else of the Function. */
  targets: z.record(z.string(), z.object({ calls: count, errors: count })),
});
export type RouteCounts = z.output<typeof routeCounts>;
