// Entities as OpenWhisk shows them. `namespace` is always the OpenWhisk one.
import {
  type Action,
  annotationOf,
  type Entity,
  type Rule,
  type Trigger,
  type WhiskPackage,
} from '../entities/entity.ts';
import { parseQualified, pathAndName, splitName } from '../entities/names.ts';

export function summary(namespace: string, { name, version, publish, updated, annotations }: Entity) {
  const place = pathAndName(namespace, name);
  return { namespace: place.path, name: place.name, version, publish, updated, annotations };
}

export function actionView(namespace: string, action: Action, code?: string) {
  const common = { ...summary(namespace, action), limits: action.limits };
  if (action.type === 'action') return { ...common, parameters: action.parameters, exec: { ...action.exec, code } };
  const components = action.components.map((name) => `/${namespace}/${name}`);
  return {
    ...common,
    parameters: [...action.parameters, { key: '_actions', value: components }],
    exec: { kind: 'sequence', components },
  };
}

export const actionSummary = (namespace: string, action: Action) => ({
  ...summary(namespace, action),
  limits: action.limits,
  exec: { binary: action.type === 'action' && action.exec.binary },
});

export function bindingView(namespace: string, binding: string | undefined) {
  if (binding === undefined) return undefined;
  return binding.startsWith('/') ? parseQualified(binding, namespace) : { namespace, name: binding };
}

export const packageView = (namespace: string, pkg: WhiskPackage) => ({
  ...summary(namespace, pkg),
  parameters: pkg.parameters,
  binding: bindingView(namespace, pkg.binding) ?? {},
});

export const packageSummary = (namespace: string, pkg: WhiskPackage) => ({
  ...summary(namespace, pkg),
  binding: bindingView(namespace, pkg.binding) ?? false,
});

export function contentsView(contents: readonly Action[]) {
  const brief = ({ name, version, annotations }: Action) => ({ name: splitName(name).short, version, annotations });
  const { actions = [], feeds = [] } = Object.groupBy(contents, (action) =>
    annotationOf(action, 'feed') ? 'feeds' : 'actions',
  );
  return { actions: actions.map(brief), feeds: feeds.map(brief) };
}

export function triggerView(namespace: string, trigger: Trigger, rules: readonly Rule[] = []) {
  const entries = rules.map(({ name, action, status }) => [
    `${namespace}/${name}`,
    { action: pathAndName(namespace, action), status },
  ]);
  return {
    ...summary(namespace, trigger),
    parameters: trigger.parameters,
    limits: {},
    ...(rules.length > 0 && { rules: Object.fromEntries(entries) }),
  };
}

export const ruleSummary = (namespace: string, rule: Rule) => ({
  ...summary(namespace, rule),
  trigger: pathAndName(namespace, rule.trigger),
  action: pathAndName(namespace, rule.action),
});

export const ruleView = (namespace: string, rule: Rule) => ({ ...ruleSummary(namespace, rule), status: rule.status });
