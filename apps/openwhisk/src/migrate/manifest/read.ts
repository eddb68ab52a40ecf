// Turns a manifest into the entities that wskdeploy would have created.
import { dirname } from 'node:path';
import { describeError, errorCode } from '@isomer/service/errors';
import { WEB_AUTH } from '../../entities/action-function.ts';
import { annotationOf, objectOf } from '../../entities/entity.ts';
import { type Inventory, type Pairs, pathOf } from '../inventory.ts';
import { type Code, loadCode, type Project } from './code.ts';
import { Files, type ManifestSource } from './files.ts';
import { interpolate, type Values } from './inputs.ts';
import { invalid, type Manifest, type ManifestAction, type ManifestPackage, parseManifest } from './shape.ts';

const pairsOf = (values: Values): Pairs => Object.entries(values).map(([key, value]) => ({ key, value }));

/** OpenWhisk takes `1.2` for `1.2.0`. */
const versionOf = (written: string) => /^\d+\.\d+\.\d+/.exec(`${written}.0.0`)?.[0];

function webAnnotations(web: string | null | undefined): Values {
  if (!web) return {};
  const isOn = !/^(false|no)$/i.test(web);
  return { 'web-export': isOn, 'raw-http': /^raw$/i.test(web), final: isOn };
}

interface Context {
  files: Files;
  inventory: Inventory;
  project: Project;
  /** The package's key in the files. */
  key: string;
  namespace: string;
  /** Where its actions go: `ns/pkg`, or `ns` for the package `default`. */
  home: string;
  outer: Values;
  fill(text: string | null | undefined): string;
}

function entityAt({ files, key, outer, fill }: Context, namespace: string, path: [string, string], more: Values = {}) {
  const annotations = { ...files.annotations([key, ...path], outer), ...more };
  // As from a variable that is not set. It would guard nothing.
  if (annotations[WEB_AUTH] === '' || annotations[WEB_AUTH] === null) {
    files.complain([key, ...path], `${WEB_AUTH} of "${path[1]}" is empty. Give it a secret, or set its variable.`);
  }
  return {
    namespace,
    name: fill(path[1]),
    parameters: pairsOf(files.inputs([key, ...path], outer)),
    annotations: pairsOf(annotations),
  };
}

function qualify({ namespace, home, fill }: Context, written: string): string {
  const name = fill(written.trim()).replace(/^\/_\//, `/${namespace}/`);
  return name.startsWith('/') ? name : `/${name.includes('/') ? namespace : home}/${name}`;
}

async function codeOf(context: Context, name: string, action: ManifestAction): Promise<Partial<Code> | undefined> {
  const { files, key, fill, project } = context;
  const location = fill(action.function ?? action.location);
  if (action.docker || action.native) return { kind: 'blackbox' };
  if (action.code) return { code: Buffer.from(action.code) };
  const complain = (problem: string) => void files.complain([key, 'actions', name, 'function'], problem);
  if (!location) return complain(`action "${name}" has no code. Give it "function" or "code".`);
  if (/^https?:\/\//i.test(location)) {
    const text = 'Its code is at a URL, which is not fetched. Download it, and name the file in the manifest.';
    return void context.inventory.leaveOut(`action /${context.home}/${fill(name)}`, text);
  }
  return loadCode(project, location, action).catch((error: unknown) => {
    const isMissing = errorCode(error) === 'ENOENT';
    const cause = isMissing ? `${(error as NodeJS.ErrnoException).path} does not exist` : describeError(error);
    return complain(`the code of action "${name}" cannot be read: ${cause}. Paths start at the manifest's folder.`);
  });
}

async function addAction(context: Context, name: string, action: ManifestAction): Promise<void> {
  const { files, inventory, key, home, fill } = context;
  const found = await codeOf(context, name, action);
  if (!found) return;
  const kind =
    found.kind === 'blackbox' ? found.kind : fill(action.runtime).replace(/^\w+$/, '$&:default') || found.kind;
  if (!kind) return files.complain([key, 'actions', name], `action "${name}" needs a runtime, such as nodejs:default.`);
  if (action.exposedUrl) inventory.leaveOut(`exposedUrl of /${home}/${fill(name)}`, 'List it in `apis`.');
  const more = { ...webAnnotations(action.web ?? action['web-export']), ...(action.conductor && { conductor: true }) };
  const entity = entityAt(context, home, ['actions', name], more);
  // OpenWhisk gives this to every new action.
  if (!entity.annotations.some((annotation) => annotation.key === 'provide-api-key')) {
    entity.annotations.push({ key: 'provide-api-key', value: false });
  }
  const { timeout, memorySize, logSize } = action.limits;
  const added = inventory.add('action', pathOf(entity), {
    ...entity,
    version: versionOf(fill(action.version)),
    exec: { kind, binary: found.binary, main: action.main || undefined },
    limits: { timeout: timeout ?? undefined, memory: memorySize ?? undefined, logs: logSize ?? undefined },
  });
  if (added) added.code = found.code;
}

function addDependencies(context: Context, { dependencies }: ManifestPackage): void {
  const { inventory, namespace, fill } = context;
  for (const [name, { location }] of Object.entries(dependencies)) {
    const entity = entityAt(context, namespace, ['dependencies', name]);
    const [, from, bound] = /^\/?(?!github\.com)([^/:]+)\/([^/]+)$/.exec(fill(location)) ?? [];
    const binding = { namespace: from === '_' ? namespace : from, name: bound };
    if (bound) inventory.add('package', pathOf(entity), { ...entity, binding });
    else
      inventory.leaveOut(
        `package ${pathOf(entity)}`,
        "It is a repository, which is not fetched. Migrate that one's manifest too.",
      );
  }
}

function addEvents(context: Context, { triggers, rules, feeds }: ManifestPackage): void {
  const { files, inventory, key, namespace, fill } = context;
  for (const [name, trigger] of Object.entries(triggers)) {
    const feed = fill(trigger.feed ?? trigger.source);
    const entity = entityAt(context, namespace, ['triggers', name], feed ? { feed } : {});
    if (!['', '_', namespace].includes(fill(trigger.namespace))) {
      inventory.note(`trigger ${pathOf(entity)}`, "It names another namespace, and is in its package's here.");
    }
    // A feed's inputs go to the feed, and not to the actions.
    const added = inventory.add('trigger', pathOf(entity), feed ? { ...entity, parameters: [] } : entity);
    if (added && feed) added.feedSettings = objectOf(entity.parameters);
  }
  for (const [name, { trigger, action }] of Object.entries(rules)) {
    const entity = entityAt(context, namespace, ['rules', name]);
    if (!trigger || !action) files.complain([key, 'rules', name], `rule "${name}" needs a trigger and an action.`);
    else {
      const ends = { trigger: qualify({ ...context, home: namespace }, trigger), action: qualify(context, action) };
      inventory.add('rule', pathOf(entity), { ...entity, ...ends });
    }
  }
  for (const name of Object.keys(feeds)) inventory.leaveOut(`feed ${name}`, 'Nothing here calls a feed of your own.');
}

function addApis(context: Context, { apis }: ManifestPackage): void {
  const found = context.inventory.namespace(context.namespace);
  for (const [base, paths] of Object.values(apis).flatMap((api) => Object.entries(api))) {
    for (const [rest, operations] of Object.entries(paths)) {
      const path = `/${context.fill(base)}/${context.fill(rest)}`.replace(/\/+/g, '/').replace(/(?<=.)\/$/, '');
      for (const [name, { method, response }] of Object.entries(operations)) {
        const action = qualify(context, name);
        found.apis.push({ path, method: method.toUpperCase(), action, response: response?.toLowerCase() || 'json' });
        // wskdeploy makes a web action of one that an API names.
        const target = found.action.get(action);
        if (!target || annotationOf(target, 'web-export')) continue;
        target.annotations = pairsOf({ ...objectOf(target.annotations), ...webAnnotations('true') });
        context.inventory.note(`action ${action}`, 'An API names it, so it becomes a web action, as with wskdeploy.');
      }
    }
  }
}

async function addPackage(context: Context, written: ManifestPackage): Promise<void> {
  const { inventory, home } = context;
  for (const [name, action] of Object.entries(written.actions)) await addAction(context, name, action);
  for (const [name, { actions, web }] of Object.entries(written.sequences)) {
    const entity = entityAt(context, home, ['sequences', name], webAnnotations(web));
    const components = (actions ?? '').split(',').flatMap((step) => (step.trim() ? qualify(context, step) : []));
    inventory.add('action', pathOf(entity), { ...entity, exec: { kind: 'sequence', components } });
  }
  addDependencies(context, written);
  addEvents(context, written);
  addApis(context, written);
}

/** A misspelt name in the deployment file would silently leave an entity without its inputs. */
function reportStrays(packages: Manifest['packages'], deployed: Manifest['packages'], inventory: Inventory): void {
  const report = (subject: string) =>
    inventory.leaveOut(subject, 'Only the deployment file has it, so its inputs are not used.');
  for (const [key, given] of Object.entries(deployed)) {
    const written = packages[key];
    if (!written) report(`package ${key}`);
    for (const kind of ['action', 'sequence', 'trigger', 'rule'] as const) {
      const names = Object.keys(given[`${kind}s`]);
      for (const name of names) if (written && !written[`${kind}s`][name]) report(`${kind} ${key}/${name}`);
    }
  }
}

export async function readManifest(source: ManifestSource, inventory: Inventory): Promise<void> {
  const files = new Files(source, inventory);
  const [manifest, deployment] = [
    parseManifest(source.manifest),
    source.deployment && parseManifest(source.deployment),
  ];
  const packages = { ...manifest.project.packages, ...manifest.packages };
  const deployed = { ...deployment?.project.packages, ...deployment?.packages };
  if (Object.keys(packages).length === 0)
    throw invalid([`${source.manifest.where([])}: the manifest has no packages.`]);
  reportStrays(packages, deployed, inventory);
  if (manifest.project.config)
    inventory.leaveOut('project.config', 'An OpenAPI file is not read. List its paths in `apis`.');
  const project = { root: dirname(source.manifest.path), isOutput: source.isOutput };
  const projectInputs = files.inputs(null, {});
  for (const [key, written] of Object.entries(packages)) {
    const inputs = files.inputs([key], projectInputs);
    const outer = { ...projectInputs, ...inputs };
    const fill = (text: string | null | undefined) => interpolate(text ?? '', files.scope(outer));
    const levels = [deployed[key], deployment?.project, written, manifest.project];
    const first = (field: 'namespace' | 'credential') =>
      levels.map((level) => fill(level?.[field]).replace(/^\//, '')).find((value) => value && value !== '_');
    const namespace = source.namespace ?? first('namespace') ?? source.usualNamespace;
    const credential = first('credential');
    if (credential) inventory.namespace(namespace).credentials.add(credential);
    const name = fill(key);
    const isDefault = name.toLowerCase() === 'default';
    const home = isDefault ? namespace : `${namespace}/${name}`;
    const annotations = pairsOf(files.annotations([key], outer));
    const parameters = pairsOf({ ...projectInputs, ...inputs });
    if (!isDefault)
      inventory.add('package', `/${home}`, {
        namespace,
        name,
        version: versionOf(fill(written.version)),
        publish: written.public,
        annotations,
        parameters,
      });
    await addPackage({ files, inventory, project, key, namespace, home, outer, fill }, written);
  }
  if (files.problems.length > 0) throw invalid(files.problems);
}
