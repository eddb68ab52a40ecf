// Decides which of a namespace's entities can live here, and in what form.
import { isParameters } from '@isomer/protocol/openwhisk';
import { WEB_AUTH } from '../entities/action-function.ts';
import { annotationOf, DEFAULT_LIMITS, type Entity, isAction, MAX_SEQUENCE_LENGTH } from '../entities/entity.ts';
import { resolveKind } from '../entities/kinds.ts';
import { isEntityName, SYSTEM_NAMESPACE, splitName } from '../entities/names.ts';
import { FEED_ACTIONS } from '../feeds/sources.ts';
import { type Found, type FoundAction, type FoundNamespace, type Inventory, inOrder, pathOf } from './inventory.ts';

/** Either the entity, or why there is none. */
type Verdict = Entity | string;

const BUILT_IN = new Set(FEED_ACTIONS.map(({ pkg }) => `/${SYSTEM_NAMESPACE}/${pkg}`));
const SWITCHES = new Set(['web-export', 'raw-http', 'final', 'web-custom-options', 'provide-api-key']);
const HARMLESS = new Set(['exec', 'feed', 'description']);
/** A shorter value is found in any text by chance. */
const SHORTEST_SECRET = 6;

/** Without the namespace. One in another namespace keeps its first slash. */
const relativeTo = (namespace: string, path: string) => {
  const [, root, ...rest] = path.split('/');
  return root === namespace || root === '_' ? rest.join('/') : path;
};

function commonOf(name: string, { version, publish, updated, annotations, parameters }: Found) {
  return { name, version, publish, updated, annotations, parameters };
}

function actionOf(namespace: string, name: string, action: FoundAction): Verdict {
  const { exec, code } = action;
  const given = Object.entries(action.limits).filter(([, value]) => value !== undefined);
  const common = { ...commonOf(name, action), limits: { ...DEFAULT_LIMITS, ...Object.fromEntries(given) } };
  const withKind = (kind: string) => [
    ...common.annotations.filter(({ key }) => key !== 'exec'),
    { key: 'exec', value: kind },
  ];
  if (exec.kind === 'sequence') {
    const components = (exec.components ?? []).map((path) => relativeTo(namespace, path));
    if (components.length === 0 || components.length > MAX_SEQUENCE_LENGTH) {
      return `A sequence has from 1 to ${MAX_SEQUENCE_LENGTH} actions.`;
    }
    return { type: 'sequence', ...common, annotations: withKind(exec.kind), parameters: [], components };
  }
  if (exec.kind === 'blackbox')
    return 'It is a Docker action. Make its image serve HTTP, and use `isomer fn run-container`.';
  const { kind } = resolveKind(exec.kind) ?? {};
  if (!kind) return `Only Node.js and Python 3 actions run unchanged, and its kind is ${exec.kind.slice(0, 40)}.`;
  if (annotationOf(action, 'conductor')) return 'It is a conductor. Rewrite the composition as a workflow.';
  if (!code?.length) return 'It has no code.';
  return {
    type: 'action',
    ...common,
    annotations: withKind(kind),
    exec: { kind, binary: exec.binary, main: exec.main },
  };
}

function* verdictsOn(found: FoundNamespace): Iterable<[kind: string, name: string, Verdict]> {
  const own = (path: string) => relativeTo(found.name, path);
  for (const [path, pkg] of inOrder(found.package)) {
    const binding = pkg.binding && own(pathOf(pkg.binding));
    yield ['package', own(path), { type: 'package', ...commonOf(own(path), pkg), binding }];
  }
  for (const [path, action] of inOrder(found.action))
    yield ['action', own(path), actionOf(found.name, own(path), action)];
  for (const [path, trigger] of inOrder(found.trigger)) {
    yield ['trigger', own(path), { type: 'trigger', ...commonOf(own(path), trigger) }];
  }
  for (const [path, rule] of inOrder(found.rule)) {
    const status = (rule.status || 'active') === 'active' ? 'active' : 'inactive';
    const ends = { trigger: own(rule.trigger), action: own(rule.action) };
    yield ['rule', own(path), { type: 'rule', ...commonOf(own(path), rule), ...ends, status }];
  }
}

/** Follows a binding. */
function actionAt(name: string, entities: ReadonlyMap<string, Entity>) {
  const { pkg, short } = splitName(name);
  const holder = entities.get(pkg ?? '');
  const found = entities.get(holder?.type === 'package' && holder.binding ? `${holder.binding}/${short}` : name);
  return isAction(found) ? found : undefined;
}

/** What it needs that `entities` lacks. */
function lackOf(entity: Entity, entities: ReadonlyMap<string, Entity>): string | undefined {
  const missing = (name: string | undefined, type: string) =>
    name && entities.get(name)?.type !== type ? name : undefined;
  const missingAction = (names: string[]) => names.find((name) => !actionAt(name, entities));
  if (entity.type === 'package')
    return BUILT_IN.has(entity.binding ?? '') ? undefined : missing(entity.binding, 'package');
  if (entity.type === 'rule') return missing(entity.trigger, 'trigger') ?? missingAction([entity.action]);
  const holder = missing(splitName(entity.name).pkg, 'package');
  return holder ?? (entity.type === 'sequence' ? missingAction(entity.components) : undefined);
}

/** By name. Each refers only to others among them. */
export function chooseEntities(found: FoundNamespace, inventory: Inventory): Map<string, Entity> {
  const waiting = new Map<string, Entity>();
  for (const [kind, name, verdict] of verdictsOn(found)) {
    const leaveOut = (text: string) => inventory.leaveOut(`${kind} /${found.name}/${name}`, text);
    const steps = name.split('/');
    if (steps.length > (kind === 'action' ? 2 : 1) || !steps.every(isEntityName))
      leaveOut('OpenWhisk allows no such name.');
    else if (typeof verdict === 'string') leaveOut(verdict);
    else if (waiting.has(name)) leaveOut(`The ${waiting.get(name)?.type} of the same name has taken it.`);
    else waiting.set(name, verdict);
  }
  // Taking only what is whole leaves cycles behind too.
  const chosen = new Map<string, Entity>();
  for (let before = -1; before < chosen.size; ) {
    before = chosen.size;
    for (const [name, entity] of waiting) if (!lackOf(entity, chosen) && waiting.delete(name)) chosen.set(name, entity);
  }
  for (const [name, entity] of waiting) {
    const lack = lackOf(entity, chosen);
    const why = lack?.startsWith('/') ? 'is in another namespace. Copy that into this one' : 'is missing or left out';
    inventory.leaveOut(`${entity.type} /${found.name}/${name}`, `It needs ${lack}, which ${why}.`);
  }
  return chosen;
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return value.length >= SHORTEST_SECRET ? [value] : [];
  return Array.isArray(value) || isParameters(value) ? Object.values(value).flatMap(textsIn) : [];
}

/** Annotations are written to files for Git, and may hold anything. So only those known to be harmless stay. */
export function withholdAnnotations(entity: Entity, keys: Iterable<string>, wanted: readonly string[]) {
  const guarded = [entity.parameters.map(({ value }) => value), annotationOf(entity, WEB_AUTH)];
  const secrets = [...textsIn(guarded), ...[...keys].flatMap((auth) => auth.split(':').slice(1))];
  const isHarmless = ({ key, value }: Entity['annotations'][number]) => {
    if (value === null || typeof value === 'boolean' || key === WEB_AUTH || wanted.includes(key)) return true;
    if (typeof value !== 'string' || !HARMLESS.has(key)) return false;
    return key !== 'description' || !secrets.some((secret) => value.includes(secret));
  };
  const all = entity.annotations.map(({ key, value }) => {
    // The mapping moves a text or a number of `require-whisk-auth` to a Secret.
    const isSwitch = SWITCHES.has(key) || (key === WEB_AUTH && typeof value === 'object');
    return { key, value: isSwitch ? Boolean(value) : value };
  });
  return {
    entity: { ...entity, annotations: all.filter(isHarmless) },
    withheld: all.filter((pair) => !isHarmless(pair)),
  };
}
