import { Hono } from 'hono';
import { z } from 'zod';
import { bodyOf, nameIn, objectName, queryOf } from '../http/input.ts';
import { rollBackAlias, rollBackCanary } from '../releases/rollback.ts';
import { listReleases } from '../releases/rows.ts';
import type { UserEnv } from '../user.ts';

const releasesQuery = z.object({ function: objectName.optional() });
const rollback = z.object({ to: objectName.optional(), detach: z.boolean().optional() });

export const releaseRoutes = new Hono<UserEnv>()
  .get('/releases', async (c) => c.json(await listReleases(c.var.platform, queryOf(c, releasesQuery).function)))
  .post('/aliases/:name/rollback', async (c) =>
    c.json(await rollBackAlias(c.var.platform, nameIn(c, 'name'), await bodyOf(c, rollback))),
  )
  .post('/canaries/:name/rollback', async (c) =>
    c.json(await rollBackCanary(c.var.platform, nameIn(c, 'name'), c.req.raw.signal)),
  );
