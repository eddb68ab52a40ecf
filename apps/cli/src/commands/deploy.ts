import { removeOlderPackages, writeObjects } from '../deploy/apply.ts';
import { type DeployValues, deployFlags } from '../deploy/flags.ts';
import { onEverySave } from '../deploy/on-every-save.ts';
import { planDeploy } from '../deploy/plan.ts';
import { runtimes } from '../deploy/runtimes.ts';
import { inspectSource, nameFor, snapshot } from '../deploy/source.ts';
import { awaitFunction, awaitRoute } from '../deploy/wait.ts';
import { action } from '../framework/command.ts';
import { withScratchFile } from '../input/scratch.ts';
import { inNamespace } from '../output/wording.ts';
import { mentionPinnedRoutes } from '../releases/notices.ts';
import { publishIfAutomatic } from '../releases/publishing.ts';
import { checkName } from '../resources/names.ts';
import { warnOfMissingDestinations } from '../resources/references.ts';
import { atMostOneOf } from '../resources/shared-flags.ts';
import { settleTool } from '../resources/tools.ts';
import type { Target } from '../target/target.ts';

interface Request {
  path: string;
  name: string;
  flags: DeployValues;
}

/** `signal` ends only the waits for the code to be built and to load, never the writes. */
async function deployOnce(target: Target, { path, name, flags }: Request, signal?: AbortSignal): Promise<void> {
  const { terminal } = target;
  const began = Date.now();
  const source = await inspectSource(path, flags.build);
  const { runtime, needsBuild } = source;
  const { fn, changed, routeName } = await withScratchFile(async (scratch) => {
    const code = await snapshot(source, scratch, flags['env-file']);
    const concern = await (source.isFolder ? runtime.checkFolder(path) : runtime.checkFile(path));
    if (concern) terminal.warn(concern);
    const plan = await planDeploy(target, { name, runtime, code, needsBuild, flags });
    return { ...(await writeObjects(target, plan, signal)), routeName: plan.routeName };
  });
  await warnOfMissingDestinations(target, fn);
  await awaitFunction(target, fn, signal, began);
  await publishIfAutomatic(target, name);
  await removeOlderPackages(target, name);
  const url = routeName && (await awaitRoute(target, routeName));
  terminal.progress(changed ? `Deployed "${name}".` : `"${name}" is unchanged.`);
  await mentionPinnedRoutes(target, name);
  if (url) terminal.result(url);
  else terminal.progress(`It is private. Call it with \`isomer fn test --name ${name}${inNamespace(target)}\`.`);
  await settleTool(target, fn, flags, signal);
}

export const deploy = action({
  details:
    'It creates what is missing and waits until the code has loaded. Deploying again keeps the settings that you do ' +
    'not give. A folder goes with its node_modules, but without .git, .env* and what its .isomerignore names. ' +
    'If it has a requirements.txt, or dependencies and no node_modules, the platform builds it first.',
  examples: [
    'deploy hello.js',
    'deploy hello.py',
    'deploy ./api --prefix /api --env-file .env --watch',
    `deploy item.ts --url '/items/{id}' --method GET --fntimeout 10 --maxmemory 256`,
    'deploy counter.js --state',
    'deploy resize.js --invocation-mode async --async-on-failure alert',
    'deploy report.js --private -n billing',
  ],
  operands: { '<path>': 'a JavaScript, TypeScript or Python file, or a folder' },
  flags: deployFlags,
  async run(session, flags, [path = '']) {
    for (const routeFlag of ['url', 'prefix', 'method', 'keepprefix', 'host', 'invocation-mode'] as const)
      atMostOneOf(flags, 'private', routeFlag);
    atMostOneOf(flags, 'url', 'prefix');
    atMostOneOf(flags, 'url', 'keepprefix');
    const source = await inspectSource(path, flags.build);
    const request = { path, name: flags.name ?? nameFor(source), flags };
    checkName(request.name);
    const target = await session.targetToChange();
    if (!flags.watch) return deployOnce(target, request);
    const isLitter = (inner: string) => runtimes.some((runtime) => runtime.isLitter(path, inner, false));
    await onEverySave(session, target, {
      async watch(change) {
        for (const watched of [path, flags['env-file']]) if (watched) await change.add(watched, isLitter);
      },
      run: (current, { signal }) => deployOnce(current, request, signal),
    });
  },
});
