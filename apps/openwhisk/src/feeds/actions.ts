// The packages of /whisk.system, whose actions clients call to manage a trigger's feed.
import { randomUUID } from 'node:crypto';
import { ACTIVATION_ID_HEADER, type Parameters } from '@isomer/protocol/openwhisk';
import type { Identity } from '../credentials/credential.ts';
import { type CodeAction, DEFAULT_LIMITS, objectOf, type WhiskPackage } from '../entities/entity.ts';
import { parseQualified, SYSTEM_NAMESPACE } from '../entities/names.ts';
import { badRequest, forbidden, notFound, WhiskError } from '../http/errors.ts';
import type { Gate } from '../http/gate.ts';
import { type Api, type ApiContext, NAMESPACE_PATH, queryFlag, readObject } from '../http/request.ts';
import { actionView, contentsView, packageSummary, packageView } from '../routes/views.ts';
import type { Services } from '../services.ts';
import { feedKindOf, feedName } from './mapping.ts';
import { FEED_ACTIONS, type FeedKind } from './sources.ts';
import { readFeed, removeFeed, saveFeed } from './store.ts';

const SYSTEM_PATH = `/api/v1/namespaces/${SYSTEM_NAMESPACE}`;
/** They are stored twice in one Secret. */
const MAX_FEED_BYTES = 256 * 1024;
const COMMON = { version: '0.0.1', publish: true, updated: 0, parameters: [], annotations: [] };

const packageNames = [...new Set(FEED_ACTIONS.map(({ pkg }) => pkg))];
const systemPackage = (name: string): WhiskPackage => ({ ...COMMON, type: 'package', name });

/** `qualified` is such as `/whisk.system/alarms`. None, for any other package. */
export function systemActionsOf(qualified: string | undefined): CodeAction[] {
  return FEED_ACTIONS.filter(({ pkg }) => qualified === `/${SYSTEM_NAMESPACE}/${pkg}`).map(
    ({ pkg, kind, description }) => ({
      ...COMMON,
      type: 'action',
      name: `${pkg}/${kind}`,
      annotations: Object.entries({ description, feed: true, exec: 'nodejs:20' }).map(([key, value]) => ({
        key,
        value,
      })),
      limits: DEFAULT_LIMITS,
      exec: { kind: 'nodejs:20', binary: false },
    }),
  );
}

async function manage(services: Services, identity: Identity, kind: FeedKind, given: Parameters): Promise<Parameters> {
  const { namespace } = identity;
  const { lifecycleEvent = 'CREATE', triggerName, authKey: _, ...parameters } = given;
  if (typeof triggerName !== 'string') throw badRequest('The feed is missing the triggerName parameter.');
  const named = parseQualified(triggerName.includes('/') ? triggerName : `/_/${triggerName}`, identity.name);
  if (named?.namespace !== identity.name) throw forbidden(triggerName);
  const trigger = named.name;
  if (lifecycleEvent === 'DELETE') return removeFeed(services, namespace, trigger).then(() => ({ status: 'success' }));
  if (lifecycleEvent !== 'CREATE' && lifecycleEvent !== 'READ' && lifecycleEvent !== 'UPDATE')
    throw badRequest(
      "lifecycleEvent must be CREATE, READ, UPDATE or DELETE. To pause a feed, disable its trigger's rules.",
    );
  if (!(await services.catalog.getOf('trigger', namespace, trigger)))
    throw badRequest(`Trigger '${trigger}' does not exist. Create it first.`);
  const before =
    lifecycleEvent === 'CREATE' ? {} : (await readFeed(services, namespace, feedName(trigger)))?.parameters;
  if (!before) throw badRequest(`Trigger '${trigger}' has no feed.`);
  if (lifecycleEvent === 'READ') {
    const { password: _password, ...config } = before;
    return { config: { ...config, name: trigger, namespace: identity.name }, status: { active: true } };
  }
  await saveFeed(services, namespace, { trigger, kind, parameters: { ...before, ...parameters } });
  return { status: 'success' };
}

/** Answers as an action would, but runs nothing and leaves no activation. */
async function call(services: Services, c: ApiContext, kind: FeedKind, defaults: Parameters = {}): Promise<Response> {
  const identity = c.get('identity');
  const start = services.clock.now();
  const given = { ...defaults, ...(await readObject(c, MAX_FEED_BYTES)) };
  const response = await manage(services, identity, kind, given).then(
    (result) => ({ status: 'success', success: true, result }),
    (error: unknown) => {
      if (!(error instanceof WhiskError)) throw error;
      return { status: 'application error', success: false, result: { error: error.message } };
    },
  );
  const activationId = randomUUID().replaceAll('-', '');
  c.header(ACTIVATION_ID_HEADER, activationId);
  if (response.success && !queryFlag(c, 'blocking')) return c.json({ activationId }, 202);
  const end = services.clock.now();
  const record = {
    activationId,
    namespace: identity.name,
    subject: identity.subject,
    name: kind,
    version: COMMON.version,
    publish: false,
  };
  const rest = { start, end, duration: end - start, response, logs: [], annotations: [] };
  return c.json(queryFlag(c, 'result') ? response.result : { ...record, ...rest }, response.success ? 200 : 502);
}

export function addSystemRoutes(api: Api, services: Services): void {
  const actionsIn = (pkg: string) => systemActionsOf(`/${SYSTEM_NAMESPACE}/${pkg}`);
  const missing = () => {
    const offered = FEED_ACTIONS.map(({ pkg, kind }) => `${pkg}/${kind}`).join(', ');
    return new WhiskError(404, `${notFound().message} Here /${SYSTEM_NAMESPACE} has only ${offered}.`);
  };
  api.get(`${SYSTEM_PATH}/packages`, (c) =>
    c.json(packageNames.map((name) => packageSummary(SYSTEM_NAMESPACE, systemPackage(name)))),
  );
  api.get(`${SYSTEM_PATH}/packages/:name`, (c) => {
    const name = c.req.param('name');
    if (actionsIn(name).length === 0) throw missing();
    return c.json({ ...packageView(SYSTEM_NAMESPACE, systemPackage(name)), ...contentsView(actionsIn(name)) });
  });
  api.on(['GET', 'POST'], `${SYSTEM_PATH}/actions/:pkg/:name`, (c) => {
    const { pkg, name } = c.req.param();
    const kind = feedKindOf(`/${SYSTEM_NAMESPACE}/${pkg}/${name}`);
    const action = actionsIn(pkg).find((each) => each.name === `${pkg}/${name}`);
    if (!kind || !action) throw missing();
    return c.req.method === 'POST' ? call(services, c, kind) : c.json(actionView(SYSTEM_NAMESPACE, action));
  });
}

/** Before the routes of ordinary actions. By its path such a call is an invocation, so it has not passed `gate` yet. */
export function addBoundFeedRoute(api: Api, services: Services, gate: Gate): void {
  api.post(`${NAMESPACE_PATH}/actions/:pkg/:name`, async (c, next) => {
    const { pkg, name } = c.req.param();
    if (!FEED_ACTIONS.some(({ kind }) => kind === name)) return next();
    const { namespace } = c.get('identity');
    const response = await gate.pass(namespace, async () => {
      const binding = await services.catalog.getOf('package', namespace, pkg);
      const kind = binding?.binding?.startsWith('/') ? feedKindOf(`${binding.binding}/${name}`) : undefined;
      return binding && kind && call(services, c, kind, objectOf(binding.parameters));
    });
    return response ?? next();
  });
}
