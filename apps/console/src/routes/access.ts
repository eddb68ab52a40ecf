import { Hono } from 'hono';
import { refuse } from '../http/failures.ts';
import { mayListFunctions } from '../sessions/identity.ts';
import type { UserEnv } from '../user.ts';

export const accessRoutes = new Hono<UserEnv>().get('/access', async (c) => {
  const { client, namespace } = c.var.platform;
  if (await mayListFunctions(client, namespace)) return c.json({});
  const hint = "Check the name, or ask the cluster's administrator for access.";
  throw refuse('FORBIDDEN', `You may not list the functions of namespace "${namespace}".`, hint);
});
