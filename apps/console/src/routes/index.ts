import { Hono } from 'hono';
import type { UserEnv } from '../user.ts';
import { accessRoutes } from './access.ts';
import { codeRoutes } from './code.ts';
import { deadLetterRoutes } from './dead-letters.ts';
import { functionRoutes } from './functions.ts';
import { historyRoutes } from './history.ts';
import { logRoutes } from './logs.ts';
import { releaseRoutes } from './releases.ts';
import { tenantRoutes } from './tenants.ts';
import { testCallRoutes } from './test-call.ts';
import { usageRoutes } from './usage.ts';
import { workflowRoutes } from './workflows.ts';

/** Under /api/namespaces/NAMESPACE. */
export const namespaced = new Hono<UserEnv>()
  .route('/', accessRoutes)
  .route('/', functionRoutes)
  .route('/', codeRoutes)
  .route('/', testCallRoutes)
  .route('/', logRoutes)
  .route('/', historyRoutes)
  .route('/', deadLetterRoutes)
  .route('/', releaseRoutes)
  .route('/', workflowRoutes)
  .route('/', usageRoutes);

/** Under /api. */
export const global = new Hono<UserEnv>().route('/', tenantRoutes);
