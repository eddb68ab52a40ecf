// Routes that lead straight to web actions. Each starts with the namespace, the one segment that a tenant is sure of.
import { ANNOTATIONS, type HttpMethod, type HttpTrigger } from '@isomer/api';
import { WEB_ROUTE_MARK } from '@isomer/protocol/openwhisk';
import { WEB_EXTENSIONS } from '@isomer/protocol/openwhisk-web';
import { webOptionsOf } from '../entities/action-function.ts';
import { type Action, annotationOf, type Entity } from '../entities/entity.ts';
import { resourceName, shortHash, splitName } from '../entities/names.ts';
import type { FoundApi, Inventory } from './inventory.ts';

const WEB_METHODS: HttpMethod[] = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];

interface Place {
  /** The OpenWhisk namespace. */
  name: string;
  namespace: string;
}

function route(
  { namespace }: Place,
  action: Action,
  suffix: string,
  prepended: string,
  spec: Omit<HttpTrigger['spec'], 'functionref'>,
): HttpTrigger {
  const name = resourceName(action.name);
  return {
    apiVersion: 'fission.io/v1',
    kind: 'HTTPTrigger',
    metadata: { name: name + suffix, namespace, annotations: { [ANNOTATIONS.prependPath]: prepended } },
    spec: { ...spec, functionref: { type: 'name', name } },
  };
}

/** Why only the OpenWhisk API can serve it. */
function obstacleTo(action: Action): string | undefined {
  if (action.type === 'sequence') return 'is a sequence';
  return webOptionsOf(action)?.auth === 'user' ? 'asks for a Basic credential' : undefined;
}

const webPathOf = ({ name }: Action) => (splitName(name).pkg ? name : `default/${name}`);

export function webRoutes(place: Place, action: Action): HttpTrigger[] {
  if (!webOptionsOf(action) || obstacleTo(action)) return [];
  const prefix = `/${place.namespace}/${webPathOf(action)}`;
  return [route(place, action, '', WEB_ROUTE_MARK, { prefix, methods: WEB_METHODS })];
}

function problemOf({ path, response }: FoundApi): string | undefined {
  if (!WEB_EXTENSIONS.some((known) => known === response))
    return `Its response is none of ${WEB_EXTENSIONS.join(', ')}.`;
  return /^(\/(?!\.\.?(\/|$))([^/{}?#]+|\{[\w-]+\})?)+$/.test(path) ? undefined : 'Its path is not valid.';
}

/** The router wants each variable of a path to have a name of its own. */
function withDistinctVariables(path: string): string {
  return path.replace(/\{([\w-]+)\}/g, (whole, name: string, at: number) =>
    path.indexOf(whole) < at ? `{${name}${at}}` : whole,
  );
}

/** By the name of the action that each leads to. */
export function apiRoutes(
  place: Place,
  apis: readonly FoundApi[],
  entities: ReadonlyMap<string, Entity>,
  inventory: Inventory,
) {
  const routes: { action: string; route: HttpTrigger }[] = [];
  const taken = new Set<string>();
  for (const api of apis) {
    const operation = `${api.method} ${api.path}`;
    const leaveOut = (text: string) => inventory.leaveOut(`API ${operation}`, text);
    const action = entities.get(api.action.replace(`/${place.name}/`, ''));
    const problem = taken.has(operation) ? 'An earlier one has the same method and path.' : problemOf(api);
    if (action?.type !== 'action' && action?.type !== 'sequence') leaveOut(`${api.action} is missing or left out.`);
    else if (problem) leaveOut(problem);
    else if (obstacleTo(action)) {
      const address = `/api/v1/web/${place.name}/${webPathOf(action)}.${api.response}`;
      leaveOut(`Its action ${obstacleTo(action)}, so no route can lead to it. Send this path to ${address}.`);
    } else {
      const relativeurl = `/${place.namespace}${withDistinctVariables(api.path)}`;
      // A browser asks before it calls. One route of a path is enough to answer.
      const asks = !apis.some(({ path, method }) => path === api.path && method === 'OPTIONS') && !taken.has(api.path);
      const answers = asks && !annotationOf(action, 'web-custom-options');
      const methods = [api.method as HttpMethod, ...(answers ? (['OPTIONS'] as const) : [])];
      const made = route(place, action, `-${shortHash(operation, 10)}`, `/.${api.response}`, { relativeurl, methods });
      if (webOptionsOf(action)?.auth) {
        inventory.note(`API ${operation}`, 'Its callers have to send X-Require-Whisk-Auth: no gateway adds it here.');
      }
      routes.push({ action: action.name, route: made });
      taken.add(operation).add(api.path);
    }
  }
  return routes;
}
