import { addBoundFeedRoute, addSystemRoutes } from '../feeds/actions.ts';
import { createApp } from '../http/app.ts';
import { Gate, inFlightLimits } from '../http/gate.ts';
import type { Api } from '../http/request.ts';
import type { Services } from '../services.ts';
import { addActionRoutes } from './actions.ts';
import { addInfoRoutes } from './info.ts';
import { addPackageRoutes } from './packages.ts';
import { addRuleRoutes } from './rules.ts';
import { addTriggerRoutes } from './triggers.ts';

/** Every route but those that invoke. */
export function createEntityApi(services: Services): Api {
  const gate = new Gate(inFlightLimits(services.settings), 'requests');
  const api = createApp(services, gate, (open) => addSystemRoutes(open, services));
  addBoundFeedRoute(api, services, gate);
  for (const add of [addInfoRoutes, addActionRoutes, addPackageRoutes, addTriggerRoutes, addRuleRoutes])
    add(api, services);
  return api;
}
