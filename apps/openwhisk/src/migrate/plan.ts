// What a migration makes of an inventory. The same inventory and options give the same plan.
import { createHmac } from 'node:crypto';
import type { KubeObject, Tenant } from '@isomer/api';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import { parseAuth } from '../credentials/credential.ts';
import { wantsApiKey } from '../entities/action-function.ts';
import { inspectZip } from '../entities/code.ts';
import { type CodeAction, type Entity, isAction, objectOf } from '../entities/entity.ts';
import { type Language, resolveKind } from '../entities/kinds.ts';
import { toResources } from '../entities/mapping.ts';
import { isEntityName, namespaceFor, resourceName, SYSTEM_NAMESPACE } from '../entities/names.ts';
import { chooseEntities, withholdAnnotations } from './entities.ts';
import { feedObjects } from './feeds.ts';
import { type FoundNamespace, type Inventory, inOrder } from './inventory.ts';
import { apiRoutes, webRoutes } from './routes.ts';
import { tenantFor } from './tenant.ts';

export interface PlanOptions {
  /** A Kubernetes namespace that exists already, for a source of one namespace. It gets no tenant. */
  into?: string | undefined;
  only?: readonly string[] | undefined;
  keptAnnotations?: readonly string[] | undefined;
  /** A secret from which the feeds' tokens derive. */
  seed: string;
  now: number;
}

/** One entity or feed. */
export interface Unit {
  type: Entity['type'] | 'feed';
  /** As OpenWhisk has it. */
  title: string;
  /** Safe as a file's name. */
  name: string;
  objects: KubeObject[];
  /** Its Package names it as `archive://<archive>`. */
  code?: { archive: string; extension: string; bytes: Buffer; isSecret: boolean } | undefined;
}

export interface NamespacePlan {
  /** The OpenWhisk namespace. */
  name: string;
  namespace: string;
  tenant: Tenant | undefined;
  /** Each is `uuid:key`. */
  keys: string[];
  /** The Environments that it needs, and whether each has to build. */
  environments: Partial<Record<Language, { builds: boolean }>>;
  units: Unit[];
  /** Annotations that may be secret, by entity. */
  withheld: Record<string, Record<string, unknown>>;
}

export const isWanted = (name: string, only: readonly string[] | undefined) =>
  only?.includes(name) ?? name !== SYSTEM_NAMESPACE;

function extensionOf({ exec }: CodeAction, bytes: Buffer): string {
  if (exec.binary) return bytes[0] === 0x1f ? 'tar.gz' : 'zip';
  return exec.kind.startsWith('python') ? 'py' : 'js';
}

const CREDENTIAL_FILE = /(^|\/)(\.env[^/]*|\.wskprops|\.npmrc|deployment\.ya?ml)$/i;
const OF_A_LIBRARY = /(^|\/)(node_modules|site-packages)\//;

/** A zip that cannot be unpacked is left out before anything can refer to it. */
async function inspectArchives({ action: actions }: FoundNamespace, inventory: Inventory): Promise<void> {
  for (const [path, action] of actions) {
    const language = resolveKind(action.exec.kind)?.language;
    try {
      const zip = language && action.code && (await inspectZip(action.code, language));
      action.needsBuild = zip?.needsBuild;
      action.hasSecretCode = zip?.names.some((name) => CREDENTIAL_FILE.test(name) && !OF_A_LIBRARY.test(name));
    } catch (error) {
      if (errorCode(error) !== 'WHISK_REFUSAL') throw error;
      inventory.leaveOut(`action ${path}`, describeError(error));
      actions.delete(path);
    }
  }
}

function unitOf(plan: NamespacePlan, entity: Entity, found: FoundNamespace): Unit {
  const [name, title] = [resourceName(entity.name), `/${plan.name}/${entity.name}`];
  const { code: bytes, hasSecretCode: isSecret = false, needsBuild = false } = found.action.get(title) ?? {};
  const archive = `${plan.namespace}/${name}`;
  const isCode = entity.type === 'action' && bytes !== undefined;
  const code = isCode ? { archive, extension: extensionOf(entity, bytes), bytes, isSecret } : undefined;
  const language = isCode ? resolveKind(entity.exec.kind)?.language : undefined;
  if (language) plan.environments[language] = { builds: needsBuild || plan.environments[language]?.builds === true };
  const placement = {
    ...plan,
    archive: { type: 'url', url: `archive://${archive}` } as const,
    needsBuild,
    apiKey: plan.keys[0],
  };
  const { head, parts } = toResources(entity, placement);
  return {
    type: entity.type,
    title,
    name,
    code,
    objects: [...parts, head, ...(isAction(entity) ? webRoutes(plan, entity) : [])],
  };
}

function keysOf({ name, credentials }: FoundNamespace, inventory: Inventory): string[] {
  const keys = [...credentials].filter(parseAuth).sort();
  if (keys.length < credentials.size)
    inventory.leaveOut(`a key of ${name}`, 'It is not a UUID, a colon and 64 characters.');
  return keys;
}

async function planNamespace(
  found: FoundNamespace,
  inventory: Inventory,
  options: PlanOptions,
): Promise<NamespacePlan> {
  const { name } = found;
  const namespace = options.into ?? namespaceFor(name);
  const tenant = options.into ? undefined : tenantFor(found, namespace, inventory);
  if (!tenant && Object.keys(found.limits).length > 0)
    inventory.leaveOut(`limits of ${name}`, 'With -n, no tenant is made.');
  if (!tenant && found.isBlocked)
    inventory.leaveOut(`block of ${name}`, 'With -n, no tenant is suspended, so its actions and feeds run.');
  const plan: NamespacePlan = {
    name,
    namespace,
    tenant,
    keys: keysOf(found, inventory),
    environments: {},
    units: [],
    withheld: {},
  };
  await inspectArchives(found, inventory);
  const entities = chooseEntities(found, inventory);
  const routes = Map.groupBy(apiRoutes(plan, found.apis, entities, inventory), ({ action }) => action);
  for (const [, whole] of inOrder(entities)) {
    const { entity, withheld } = withholdAnnotations(whole, plan.keys, options.keptAnnotations ?? []);
    const unit = unitOf(plan, entity, found);
    const subject = `${entity.type} ${unit.title}`;
    unit.objects.push(...(routes.get(entity.name) ?? []).map(({ route }) => route));
    plan.units.push(unit);
    if (withheld.length > 0) {
      plan.withheld[entity.name] = objectOf(withheld);
      const keys = withheld.map(({ key }) => key).join(', ');
      inventory.note(
        subject,
        `Annotations that may be secret are set aside: ${keys}. --keep-annotation carries one over.`,
      );
    }
    if (entity.type === 'action' && wantsApiKey(entity) && plan.keys.length === 0) {
      const remedy = "Give the manifest's deployment file a `credential`, or add the subjects database.";
      inventory.note(subject, `It gets no __OW_API_KEY, since the source has no key. ${remedy}`);
    }
    if (entity.publish) inventory.note(subject, 'It is shared, but other namespaces cannot use it here.');
    if (unit.code?.isSecret)
      inventory.note(subject, 'Its zip has a file such as .env, so its code is kept with the secrets.');
    const trigger = entity.type === 'trigger' && found.trigger.get(unit.title);
    const token = createHmac('sha256', options.seed).update(unit.title).digest('hex');
    const objects = trigger ? feedObjects(trigger, inventory, { namespace, token, now: options.now }) : [];
    if (objects.length === 0) continue;
    plan.units.push({ ...unit, type: 'feed', objects });
    plan.environments.node ??= { builds: false };
  }
  return plan;
}

const usage = (message: string, hint: string) => new PlatformError('USAGE', message, { hint });

/** What it leaves out is added to the inventory's remarks. */
export async function planMigration(inventory: Inventory, options: PlanOptions): Promise<NamespacePlan[]> {
  const unknown = options.only?.find((name) => !inventory.namespaces.has(name));
  if (unknown !== undefined) throw usage(`The source has no namespace "${unknown}".`, 'Check --only.');
  const chosen = inOrder(inventory.namespaces).filter(([name]) => {
    const isAllowed = isEntityName(name) && name !== SYSTEM_NAMESPACE && name !== '_';
    const why =
      name === SYSTEM_NAMESPACE
        ? 'Its alarm and Kafka feeds are built in, and the rest is not.'
        : 'OpenWhisk allows no such name.';
    const isAsked = options.only?.includes(name) ?? true;
    if (isAsked && !isAllowed) inventory.leaveOut(`namespace ${name}`, why);
    return isAsked && isAllowed;
  });
  if (options.into && chosen.length > 1) {
    throw usage(`The source has ${chosen.length} namespaces, and -n can take only one.`, 'Choose it with --only.');
  }
  const plans: NamespacePlan[] = [];
  for (const [, found] of chosen) plans.push(await planNamespace(found, inventory, options));
  return plans;
}
