import { ROUTE_COUNTS_PATH } from '@isomer/protocol/route-counts';
import { Hono } from 'hono';
import type { RouteTable } from '../routes/route-table.ts';
import { RouteTally } from '../routes/route-tally.ts';

export function routeCountRoutes(routes: Pick<RouteTable, 'tallyOf'>): Hono {
  const none = new RouteTally();
  return new Hono().get(ROUTE_COUNTS_PATH, (c) => {
    const { namespace, trigger } = c.req.query();
    if (!namespace || !trigger) return c.text('name an HTTPTrigger in ?namespace=&trigger=\n', 400);
    return c.json((routes.tallyOf(`${namespace}/${trigger}`) ?? none).read());
  });
}
