// Reads one namespace of a running OpenWhisk.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { parseJson } from '../json.ts';
import { feedOf } from './feeds.ts';
import { ask, type Connection, describeUrl, inTurns, sourceError } from './http.ts';
import { type FoundNamespace, type FoundTrigger, type Inventory, type Kind, pathOf } from './inventory.ts';

const PAGE = 200;
/** Of one kind in one namespace. */
const MAX_ENTITIES = 100_000;
const MAX_LISTINGS = 5;
const KINDS: readonly Kind[] = ['package', 'action', 'trigger', 'rule'];

const page = z.array(z.object({ namespace: z.string(), name: z.string() }));
const feedReply = z.object({
  config: z.record(z.string(), z.unknown()),
  status: z.object({ active: z.boolean().optional() }).optional(),
});

export interface RestSource extends Connection {
  apihost: string;
  /** Calls each feed's READ, the only request that is no GET. */
  readFeeds?: boolean | undefined;
}

/** As for `wsk`, a host with no scheme has https. */
function baseOf(apihost: string): string {
  const url = URL.parse(apihost.includes('://') ? apihost : `https://${apihost}`);
  if (!url?.protocol.startsWith('http')) {
    throw sourceError('The API host is no address.', 'Write it as openwhisk.example.com or http://10.0.0.5:3233.');
  }
  return `${describeUrl(url).replace(/(\/api(\/v1)?)?\/*$/, '')}/api/v1`;
}

class Api {
  readonly #source: RestSource;
  readonly #base: string;
  readonly auth: string;

  constructor(source: RestSource, auth: string) {
    this.#source = source;
    this.#base = baseOf(source.apihost);
    this.auth = auth;
  }

  #urlOf(steps: string[], query: string): URL {
    return new URL(`${[`${this.#base}/namespaces`, ...steps.map(encodeURIComponent)].join('/')}${query}`);
  }

  /** Undefined for a 404. */
  async get(steps: string[], query = ''): Promise<unknown> {
    const url = this.#urlOf(steps, query);
    const { status, body } = await ask(url, { auth: this.auth }, this.#source);
    if (status === 404) return undefined;
    if (status === 401) throw sourceError(`${url.host} refuses the key.`, 'Compare it with `wsk property get --auth`.');
    const value = status === 200 ? parseJson(body) : undefined;
    if (value !== undefined) return value;
    const what = status === 200 ? 'with no JSON' : `with status ${status}`;
    throw sourceError(`${describeUrl(url)} answered ${what}.`, 'Compare the host with `wsk property get --apihost`.');
  }

  async list<T>(shape: z.ZodType<T>, steps: string[], query = ''): Promise<T> {
    const listed = shape.safeParse(await this.get(steps, query));
    if (listed.success) return listed.data;
    const message = `${describeUrl(this.#urlOf(steps, ''))} does not answer as OpenWhisk does.`;
    throw sourceError(message, 'Compare the host with `wsk property get --apihost`.');
  }

  async invoke(action: string, post: object) {
    const [, namespace = '', ...rest] = action.split('/');
    const url = this.#urlOf([namespace, 'actions', ...rest], '?blocking=true&result=true');
    return ask(url, { auth: this.auth, post }, this.#source);
  }
}

/** Goes on to an empty page, since a server may give fewer than were asked for. */
async function listOnce(api: Api, namespace: string, kind: Kind): Promise<string[]> {
  const paths = new Set<string>();
  for (let skip = 0; ; ) {
    const items = await api.list(page, [namespace, `${kind}s`], `?limit=${PAGE}&skip=${skip}`);
    if (items.length === 0) return [...paths].sort();
    for (const item of items) paths.add(pathOf(item));
    skip += items.length;
    if (paths.size > MAX_ENTITIES || skip > 2 * paths.size + PAGE) {
      throw sourceError(`The list of ${kind}s in ${namespace} does not end.`, 'Read its database with --couchdb.');
    }
  }
}

/** A write between two pages shifts the list and hides an entity, so two listings have to agree. */
async function listAll(api: Api, namespace: string, kind: Kind): Promise<string[]> {
  let last: string[] = [];
  for (let listings = 0; listings < MAX_LISTINGS; listings++) {
    const paths = await listOnce(api, namespace, kind);
    if (isDeepStrictEqual(paths, last)) return paths;
    last = paths;
  }
  throw sourceError(`The ${kind}s of ${namespace} keep changing.`, 'Pause what deploys there, and run this again.');
}

async function readEntity(api: Api, inventory: Inventory, kind: Kind, path: string): Promise<void> {
  const [, namespace = '', ...rest] = path.split('/');
  const document = await api.get([namespace, `${kind}s`, ...rest]);
  if (document === undefined) return inventory.leaveOut(`${kind} ${path}`, 'It is listed, but reading it gives 404.');
  if (kind !== 'action') return void inventory.add(kind, path, document);
  const action = inventory.add(kind, path, document);
  if (typeof action?.exec.code !== 'string') return;
  action.code = Buffer.from(action.exec.code, action.exec.binary ? 'base64' : 'utf8');
  action.exec.code = undefined;
}

/** The API shows a package's parameters in its actions and bindings too. Copies would hide a later change to them. */
function dropInherited({ action: actions, package: packages }: FoundNamespace): void {
  const heirs = [
    ...actions.values().map((action) => [action, `/${action.namespace}`] as const),
    ...packages.values().map((binding) => [binding, binding.binding ? pathOf(binding.binding) : ''] as const),
  ];
  for (const [heir, from] of heirs) {
    const inherited = packages.get(from)?.parameters ?? [];
    heir.parameters = heir.parameters.filter((own) => !inherited.some((other) => isDeepStrictEqual(own, other)));
  }
}

async function readFeed(api: Api, inventory: Inventory, trigger: FoundTrigger): Promise<void> {
  const feed = feedOf(trigger, inventory);
  // Another feed's action is the user's code, which may do anything.
  if (!feed?.kind) return;
  const triggerName = pathOf(trigger);
  const { status, body } = await api.invoke(feed.action, { lifecycleEvent: 'READ', triggerName, authKey: api.auth });
  const { data } = feedReply.safeParse(parseJson(body));
  if (status !== 200 || !data) {
    return inventory.note(`trigger ${triggerName}`, `Its feed answered READ with status ${status} and no settings.`);
  }
  if (feed.kind === 'alarm') {
    inventory.note('alarms', 'READ does not show maxTriggers, so an alarm that had it goes on without end.');
  }
  trigger.feedSettings = data.config;
  trigger.isFeedStopped = data.status?.active === false;
}

/** `name` is needed only where a key has several namespaces, as old releases allowed. */
export async function readRest(source: RestSource, auth: string, inventory: Inventory, name?: string): Promise<void> {
  const api = new Api(source, auth);
  for (const own of name ? [name] : await api.list(z.array(z.string()).min(1), [])) {
    const namespace = inventory.namespace(own);
    namespace.credentials.add(auth);
    const limits = z.record(z.string(), z.unknown()).safeParse(await api.get([own, 'limits']));
    namespace.limits = { ...limits.data, ...namespace.limits };
    if (Object.keys(namespace.limits).length === 0) {
      inventory.note(`namespace ${own}`, 'This OpenWhisk does not show limits, so it gets no quotas. Add --couchdb.');
    }
    for (const kind of KINDS) {
      await inTurns(await listAll(api, own, kind), (path) => readEntity(api, inventory, kind, path));
    }
    dropInherited(namespace);
    if (source.readFeeds) await inTurns(namespace.trigger.values(), (trigger) => readFeed(api, inventory, trigger));
  }
}
