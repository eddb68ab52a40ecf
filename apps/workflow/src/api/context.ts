import type { Authorize } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import type { Engine } from '../engine/engine.ts';
import type { ResourceContext } from '../resources/context.ts';
import type { RunStatuses } from '../resources/statuses.ts';

export interface ApiContext extends ResourceContext {
  masters: Masters | undefined;
  authorize: Authorize;
  engine: Engine;
  statuses: RunStatuses;
}
