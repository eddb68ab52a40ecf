import { type FissionFunction, functions, httpTriggers, type Package, packages } from '@isomer/api';
import { command } from '../../framework/command.ts';
import { anyGiven, text, toggle, type Values } from '../../framework/flags.ts';
import { mentionPinnedRoutes } from '../../releases/notices.ts';
import { publishIfAutomatic } from '../../releases/publishing.ts';
import { buildWaitFlag, settleBuild } from '../../resources/builds.ts';
import { applyCode, codeFlags, namesCode, newPackage } from '../../resources/code-flags.ts';
import { createAndReport, reportSaved } from '../../resources/commands.ts';
import { applySettings, newFunction, setPackage, settingFlags } from '../../resources/function-flags.ts';
import { functionKind, packageKind, routeKind } from '../../resources/kinds.ts';
import {
  codeToRead,
  emitManifests,
  findInSpecs,
  manifestFlags,
  specFlags,
  targetUnlessManifests,
  updateFunctionSpec,
  wantsSpec,
} from '../../resources/manifests.ts';
import { checkName, withSuffix } from '../../resources/names.ts';
import { refuseIfUsed, usersOf, warnOfMissingDestinations } from '../../resources/references.ts';
import { applyPath, newRoute, type PathValues, pathFlags } from '../../resources/routes.ts';
import { settleFunctions, settleRoutesTo } from '../../resources/settle.ts';
import { assignGiven, environmentFlag, nameFlag, usageError } from '../../resources/shared-flags.ts';
import { find, mustBeFree, mustFind, update, validated } from '../../resources/store.ts';
import { settleTool } from '../../resources/tools.ts';
import type { Target } from '../../target/target.ts';

const sharedFlags = {
  ...nameFlag('function'),
  env: environmentFlag("the environment to run in (default: the package's)"),
  pkgname: text('name', 'the package that holds the code', { aliases: ['pkg'] }),
  ...codeFlags,
  ...buildWaitFlag,
  ...settingFlags,
};

type SharedValues = Values<typeof sharedFlags>;

/** The package for a new function, as yet without code: an existing one, or one to create. */
async function packageFor(flags: SharedValues, namespace: string, target: Target | undefined, declared?: Package) {
  if (!flags.pkgname && !namesCode(flags)) {
    throw usageError('The function has no code.', 'Give --code, --deploy, --src, --oci or --pkgname.');
  }
  const existing = flags.pkgname && target ? await find(target, packages, flags.pkgname) : declared;
  if (existing && namesCode(flags)) {
    throw usageError(`Package "${flags.pkgname}" exists already.`, 'Give only --pkgname to use it, or only the code.');
  }
  if (existing) return existing;
  if (!flags.env) {
    if (flags.pkgname && target && !namesCode(flags)) return mustFind(target, packages, flags.pkgname);
    throw usageError('The function has no environment.', 'Give --env, or let `isomer deploy` choose one.');
  }
  return newPackage(flags.pkgname ?? withSuffix(flags.name, crypto.randomUUID()), namespace, flags.env);
}

function routeFor({ metadata: { name, namespace = '' } }: FissionFunction, flags: PathValues) {
  if (flags.url === undefined && flags.prefix === undefined) {
    if (flags.method) throw usageError('--method applies to a route.', 'Give --url or --prefix too.');
    return undefined;
  }
  const route = newRoute(crypto.randomUUID(), namespace, name, ['GET']);
  applyPath(route, flags);
  return validated(httpTriggers, route);
}

export const createCommand = command({
  name: 'create',
  summary: 'Create a function, and its package and route if need be',
  examples: [
    'fn create --name hello --env node --code hello.js --url /hello',
    'fn create --name api --pkg api-code --entrypoint server.handle --rpp 50 --secret db',
  ],
  flags: { ...sharedFlags, ...pathFlags('GET'), ...manifestFlags },
  async run(session, flags) {
    checkName(flags.name);
    const target = await targetUnlessManifests(session, flags);
    const namespace = session.namespaceOn(target);
    if (target) await mustBeFree(target, functions, flags.name);
    const home = await packageFor(flags, namespace, target, await findInSpecs(session, flags, packages, flags.pkgname));
    const draft = applySettings(newFunction(flags.name, namespace), flags);
    setPackage(draft, home);
    assignGiven(draft.spec.environment, { name: flags.env });
    const fn = validated(functions, draft);
    const route = routeFor(fn, flags);
    const pkg = namesCode(flags) ? validated(packages, await applyCode(home, codeToRead(flags), target)) : undefined;
    if (!target)
      return emitManifests(
        session,
        flags,
        [pkg, fn, route].filter((object) => object !== undefined),
      );

    if (pkg) await createAndReport(target, packageKind, pkg);
    const created = await createAndReport(target, functionKind, fn);
    if (route) await createAndReport(target, routeKind, route);
    await warnOfMissingDestinations(target, created);
    await settleBuild(target, home.metadata.name, flags.wait);
    await settleFunctions(target, [created]);
    await publishIfAutomatic(target, flags.name);
    await settleRoutesTo(target, flags.name);
    await settleTool(target, created, flags);
  },
});

/** Returns the other functions that the change reaches. */
async function updatePackage(target: Target, name: string, flags: SharedValues, force: boolean | undefined) {
  const others = (await usersOf(target, 'Package', name)).filter(({ metadata }) => metadata.name !== flags.name);
  if (!force) refuseIfUsed('Package', name, others, 'update');
  const saved = await update(target, packages, name, (pkg) => {
    assignGiven(pkg.spec.environment, { name: flags.env });
    return applyCode(pkg, flags, target);
  });
  reportSaved(target, packageKind, saved);
  return others;
}

export const updateCommand = command({
  name: 'update',
  summary: "Change a function's code or some of its settings",
  examples: ['fn update --name hello --code hello.js', 'fn update --name hello --ft 10 -e MODE=test --streaming=false'],
  flags: {
    ...sharedFlags,
    force: toggle('change a package that other functions use too', { short: 'f' }),
    ...specFlags,
  },
  async run(session, flags) {
    if (wantsSpec(flags)) return updateFunctionSpec(session, flags, (fn) => applySettings(fn, flags));
    const target = await session.targetToChange();
    const pkg = flags.pkgname ? await mustFind(target, packages, flags.pkgname) : undefined;
    const changed = (fn: FissionFunction) => {
      if (pkg) setPackage(fn, pkg);
      assignGiven(fn.spec.environment, { name: flags.env });
      return applySettings(fn, flags);
    };
    const { spec } = validated(functions, changed(await mustFind(target, functions, flags.name)));
    const packageName = spec.package.packageref?.name;
    const changesCode = anyGiven(codeFlags, flags);
    if (changesCode && !packageName) throw usageError('The function has no package.', 'Give --pkgname.');
    const others = changesCode && packageName ? await updatePackage(target, packageName, flags, flags.force) : [];
    const saved = await update(target, functions, flags.name, changed);
    // New code is a change to the function, though its own spec stays as it was.
    reportSaved(target, functionKind, changesCode ? { ...saved, change: 'updated' } : saved);
    await warnOfMissingDestinations(target, saved.object);
    await settleBuild(target, packageName, flags.wait);
    await settleFunctions(target, [saved.object, ...others]);
    await publishIfAutomatic(target, flags.name);
    if (changesCode) await mentionPinnedRoutes(target, flags.name);
    await settleTool(target, saved.object, flags);
  },
});
