import { namespaces } from '@isomer/api';
import { Hono } from 'hono';
import type { NamespaceAccess } from '../contract/index.ts';
import { ifAvailable } from '../find.ts';
import { refuse } from '../http/failures.ts';
import { mayListFunctions } from '../sessions/identity.ts';
import type { UserEnv } from '../user.ts';

export const accessRoutes = new Hono<UserEnv>().get('/access', async (c) => {
  const { client, namespace } = c.var.platform;
  if (!(await mayListFunctions(client, namespace))) {
    const hint = "Check the name, or ask the cluster's administrator for access.";
    throw refuse('FORBIDDEN', `You may not list the functions of namespace "${namespace}".`, hint);
  }
  // To Kubernetes, a list in a namespace that does not exist is merely empty.
  const isMissing = await ifAvailable(client.get(namespaces, { name: namespace }).then((found) => !found));
  return c.json({ ...(isMissing && { isMissing }) } satisfies NamespaceAccess);
});
