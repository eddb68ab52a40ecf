import { packages } from '@isomer/api';
import { currentCondition } from '@isomer/platform-client/conditions';
import { settingFields } from '@isomer/platform-client/function-facts';
import { listInstances } from '@isomer/platform-client/services';
import { retainOf } from '@isomer/releases';
import { describeError, PlatformError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { outputFlag, tableIn } from '../../output/formats.ts';
import { instanceTable, printInstances } from '../../output/instances.ts';
import { formatFields } from '../../output/table.ts';
import { aliasKind } from '../../releases/aliases.ts';
import { aliasesOf, releaseFlags, type Selection, select } from '../../releases/versions.ts';
import { columnsOf } from '../../resources/commands.ts';
import { download } from '../../resources/download.ts';
import { modeColumn, routeKind } from '../../resources/kinds.ts';
import { routesTo } from '../../resources/routes.ts';
import { nameFlag } from '../../resources/shared-flags.ts';
import { mustFind } from '../../resources/store.ts';
import type { Target } from '../../target/target.ts';

export const functionFlags = { ...nameFlag('function'), ...releaseFlags };

export const getCode = command({
  name: 'get',
  summary: "Print a function's code",
  examples: ['fn get --name hello', 'fn get hello --version 2'],
  flags: functionFlags,
  async run(session, flags) {
    const { name } = flags;
    const target = await session.target();
    const packageName = (await select(target, flags)).fn.spec.package.packageref?.name;
    if (!packageName) throw new PlatformError('NO_ARCHIVE', `Function "${name}" has no package: its code is an image.`);
    const pkg = await mustFind(target, packages, packageName);
    const { literal, url, oci } = pkg.spec.deployment ?? {};
    await download(target, pkg, literal || url || oci ? 'deployment' : 'source');
  },
});

async function instancesOf(target: Target, { fn, serving }: Selection) {
  const own = (await listInstances(target)).filter((instance) => instance.function === fn.metadata.name);
  return own.filter(({ version = '' }) => serving?.includes(version) ?? true);
}

export const pods = command({
  name: 'pods',
  aliases: ['pod', 'po'],
  summary: "List a function's instances",
  examples: ['fn pods --name hello -o wide', 'fn pods hello --alias prod'],
  flags: { ...functionFlags, ...outputFlag },
  async run(session, flags) {
    const target = await session.target();
    await printInstances(session.terminal, flags.output, await instancesOf(target, await select(target, flags)));
  },
});

/** A version has no status of its own. */
function releaseFields({ fn, version }: Selection) {
  const [ready, published] = [currentCondition(fn, 'Ready'), currentCondition(fn, 'Published')];
  const { versioning } = fn.spec;
  return {
    Version: version?.metadata.name,
    Digest: version?.spec.packageDigest,
    Ready: version ? undefined : ready ? `${ready.status} (${ready.reason}) ${ready.message}` : 'not known yet',
    Versioning: versioning && `${versioning.mode}, keeps ${retainOf(fn)}`,
    Published: version?.spec.publishedAt ?? published?.message,
  };
}

function describeSettings(selection: Selection): string {
  const { name, namespace } = selection.fn.metadata;
  return formatFields({
    Name: name,
    Namespace: namespace,
    ...releaseFields(selection),
    ...settingFields(selection.fn),
  });
}

export const describe = command({
  name: 'describe',
  summary: "Show a function's state, settings, routes and instances",
  examples: ['fn describe --name hello', 'fn describe hello --version 2'],
  flags: functionFlags,
  async run(session, flags) {
    const target = await session.target();
    const selection = await select(target, flags);
    const routes = await routesTo(target, flags.name);
    // A user who may read only functions and routes still gets the rest.
    const aliases = await aliasesOf(target, flags.name).catch(() => []);
    const aliasTable = aliases.length > 0 ? `\n\nAliases:\n${tableIn(undefined, columnsOf(aliasKind), aliases)}` : '';
    const instances = await instancesOf(target, selection).then(
      (found) => (found.length > 0 ? instanceTable(undefined, found) : 'none'),
      (error: unknown) => `not known: ${describeError(error)}`,
    );
    const routeTable = routes.length > 0 ? tableIn(undefined, [...columnsOf(routeKind), modeColumn], routes) : 'none';
    session.terminal.result(
      `${describeSettings(selection)}${aliasTable}\n\nRoutes:\n${routeTable}\n\nInstances:\n${instances}`,
    );
  },
});
