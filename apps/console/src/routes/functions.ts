import { Hono } from 'hono';
import { describeFunction } from '../functions/detail.ts';
import { listFunctions } from '../functions/list.ts';
import { nameIn } from '../http/input.ts';
import type { UserEnv } from '../user.ts';

export const functionRoutes = new Hono<UserEnv>()
  .get('/functions', async (c) => c.json(await listFunctions(c.var.platform)))
  .get('/functions/:name', async (c) => c.json(await describeFunction(c.var.platform, nameIn(c, 'name'))));
