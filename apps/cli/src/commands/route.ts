import { type FunctionReference, type HttpTrigger, httpTriggers } from '@isomer/api';
import { targetsOf } from '@isomer/platform-client/routes';
import { command, type Group } from '../framework/command.ts';
import { integer, repeated, text, type Values } from '../framework/flags.ts';
import { pinFlags, pinned } from '../releases/pins.ts';
import { apiKeyFlag, applyApiKey } from '../resources/api-key-flag.ts';
import { applyInvocationMode, applySyncOnly, invocationModeFlag, syncOnlyFlag } from '../resources/async-flags.ts';
import {
  createAndReport,
  deleteNamed,
  getCommand,
  ignoreNotFoundFlag,
  listFlags,
  printList,
  reportSaved,
  waitCommand,
} from '../resources/commands.ts';
import { applyIngress, ingressFlags } from '../resources/ingress-flags.ts';
import { routeKind } from '../resources/kinds.ts';
import { emitManifests, manifestFlags, targetUnlessManifests } from '../resources/manifests.ts';
import { applyPath, keepPrefixFlag, newRoute, pathFlags, refuseTakeover, routesTo } from '../resources/routes.ts';
import { settleExposure, settleRoute } from '../resources/settle.ts';
import { assignGiven, atMostOneOf, nameFlag, usageError } from '../resources/shared-flags.ts';
import { update, validated } from '../resources/store.ts';
import { requireCallee, workflowFlag, workflowFrom } from '../resources/workflow-flag.ts';

const settingFlags = {
  function: repeated(text('name', 'the function to call; several share the calls by --weight')),
  weight: repeated(integer('percent', 'the share of the --function in the same position', { max: 100 })),
  ...pinFlags,
  ...workflowFlag,
  ...pathFlags('GET, or POST for a workflow'),
  ...keepPrefixFlag,
  host: text('host', 'serve only requests with this Host header'),
  ...invocationModeFlag,
  ...syncOnlyFlag,
  ...apiKeyFlag,
  ...ingressFlags,
};

function referenceTo(names: readonly string[], weights: readonly number[] = []): FunctionReference {
  const [name = ''] = names;
  if (names.length === 1 && (weights.length === 0 || weights.join() === '100')) return { type: 'name', name };
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  if (new Set(names).size !== names.length || weights.length !== names.length || total !== 100) {
    const hint = 'For example: --function old --weight 90 --function new --weight 10.';
    throw usageError('Name each function once, with one --weight each, adding up to 100.', hint);
  }
  const functionweights = Object.fromEntries(names.map((each, at) => [each, weights[at] ?? 0]));
  return { type: 'function-weights', name: '', functionweights };
}

function applySettings(trigger: HttpTrigger, flags: Values<typeof settingFlags>): HttpTrigger {
  const current = trigger.spec.functionref;
  atMostOneOf(flags, 'weight', 'workflow');
  const called = flags.function || flags.weight ? referenceTo(flags.function ?? [], flags.weight) : current;
  trigger.spec.functionref = pinned(workflowFrom(flags) ?? called, current, flags);
  applyPath(trigger, flags);
  assignGiven(trigger.spec, { keepPrefix: flags.keepprefix, host: flags.host?.toLowerCase() });
  applyInvocationMode(trigger, flags);
  applySyncOnly(trigger, flags);
  applyApiKey(trigger, flags);
  applyIngress(trigger, flags);
  return trigger;
}

const createCommand = command({
  name: 'create',
  summary: 'Create a route',
  examples: [
    'route create --name hello --function hello --url /hello',
    'route create --function api --prefix /api --method GET --method POST',
    'route create --name hello --function hello --function-alias prod --url /hello',
    'route create --name checkout --workflow order --url /orders',
    'route create --url /shop --function old --weight 90 --function new --weight 10',
  ],
  flags: {
    name: text('name', "the route's name (default: a UUID)", { positional: true }),
    ...settingFlags,
    ...manifestFlags,
  },
  async run(session, flags) {
    if (!flags.url && !flags.prefix) throw usageError('The route has no path.', 'Give --url or --prefix.');
    requireCallee(flags);
    const target = await targetUnlessManifests(session, flags);
    const name = flags.name ?? crypto.randomUUID();
    const empty = newRoute(name, session.namespaceOn(target), '', [flags.workflow ? 'POST' : 'GET']);
    const trigger = validated(httpTriggers, applySettings(empty, flags));
    if (!target) return emitManifests(session, flags, [trigger]);
    await createAndReport(target, routeKind, trigger);
    await settleRoute(target, name);
    await settleExposure(target, name);
  },
});

const updateCommand = command({
  name: 'update',
  summary: "Change some of a route's settings",
  examples: ['route update --name hello --function hello-v2', 'route update --name hello --method GET,POST'],
  flags: { ...nameFlag('route'), ...settingFlags },
  async run(session, flags) {
    const target = await session.targetToChange();
    const saved = await update(target, httpTriggers, flags.name, async (current) => {
      const changed = applySettings(structuredClone(current), flags);
      await refuseTakeover(target, current, changed);
      return changed;
    });
    reportSaved(target, routeKind, saved);
    await settleRoute(target, flags.name);
    await settleExposure(target, flags.name);
  },
});

const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List routes',
  examples: ['route list', 'route list --function hello -o yaml'],
  flags: { ...listFlags, function: text('name', 'only the routes to this function') },
  run: (session, flags) =>
    printList(session, routeKind, flags, (all) =>
      all.filter((trigger) => !flags.function || targetsOf(trigger).includes(flags.function)),
    ),
});

const deleteCommand = command({
  name: 'delete',
  aliases: ['rm'],
  summary: "Delete a route, or all of a function's",
  examples: ['route delete --name hello', 'route delete --function hello'],
  flags: {
    name: text('name', "the route's name", { positional: true }),
    function: text('name', 'delete every route to this function'),
    ...ignoreNotFoundFlag,
  },
  async run(session, flags) {
    atMostOneOf(flags, 'name', 'function');
    const target = await session.targetToChange();
    if (flags.name) return deleteNamed(target, routeKind, flags.name, flags.ignorenotfound);
    if (!flags.function) throw usageError('Which route?', 'Give --name or --function.');
    const routes = await routesTo(target, flags.function);
    if (routes.length === 0 && !flags.ignorenotfound) {
      throw usageError(`No route leads to function "${flags.function}".`, 'See them with `isomer route list`.');
    }
    for (const { metadata } of routes) await deleteNamed(target, routeKind, metadata.name, true);
  },
});

export const route: Group = {
  commands: [createCommand, updateCommand, getCommand(routeKind), list, deleteCommand, waitCommand(routeKind)],
};
