import { packages, RELEASE_LABELS } from '@isomer/api';
import { hasPayload } from '@isomer/protocol/builds';
import { PlatformError } from '@isomer/service/errors';
import { command } from '../framework/command.ts';
import { toggle } from '../framework/flags.ts';
import { awaitBuild, buildWaitFlag, forceBuild, retryBuild, settleBuild, stageOf } from '../resources/builds.ts';
import { usersOf } from '../resources/references.ts';
import { settleFunctions } from '../resources/settle.ts';
import { duration, nameFlag } from '../resources/shared-flags.ts';
import { mustFind } from '../resources/store.ts';
import { LiveLog, readBuildLog } from '../target/build-log.ts';

const named = nameFlag('package');

export const logs = command({
  name: 'logs',
  aliases: ['log'],
  summary: "Print the log of a package's build",
  examples: ['pkg logs --name api-code', 'pkg logs --name api-code -f --timeout 10m'],
  flags: {
    ...named,
    follow: toggle('print lines as they come until the build ends, and fail if it does', { short: 'f' }),
    timeout: duration('how long to follow (default: 2h)'),
  },
  async run(session, { name, follow, timeout }) {
    const target = await session.target();
    const { terminal } = session;
    const print = (line: string) => terminal.result(line);
    if (follow) {
      const { status, message } = await awaitBuild(target, name, { print, timeoutMs: timeout });
      if (status === 'none') terminal.progress(message);
      return;
    }
    const { status, message, pkg } = await stageOf(target, name);
    let log = pkg.status?.buildlog ?? '';
    // The first piece is all that there is so far.
    for await (const { text } of status === 'running' ? readBuildLog(target, name) : []) {
      log = text;
      break;
    }
    new LiveLog(target, name, print).replay(log);
    if (!log.includes(message)) terminal.progress(message);
  },
});

export const rebuild = command({
  name: 'rebuild',
  summary: 'Ask again for a build that failed',
  examples: ['pkg rebuild --name api-code --wait', 'pkg rebuild --name api-code --force'],
  flags: {
    ...named,
    force: toggle('build it whatever its status, and reuse no earlier result', { short: 'f' }),
    ...buildWaitFlag,
  },
  async run(session, { name, force, wait }) {
    const target = await session.targetToChange();
    const pkg = await mustFind(target, packages, name);
    if (pkg.metadata.labels?.[RELEASE_LABELS.copyOf]) {
      const message = `Package "${name}" holds the code of a published version, which never changes.`;
      throw new PlatformError('NO_SOURCE', message, { hint: "Rebuild the function's own package." });
    }
    const status = pkg.status?.buildstatus || 'pending';
    const hasSource = hasPayload(pkg.spec.source);
    if (status !== 'failed' && !force) {
      throw new PlatformError('NOT_FAILED', `The build status of package "${name}" is ${status}, not failed.`, {
        hint: hasSource ? 'Pass --force to build it anyway.' : 'To change its code, use `isomer pkg update`.',
      });
    }
    if (!hasSource) {
      const hint = 'Give it some with `isomer pkg update --src`.';
      throw new PlatformError('NO_SOURCE', `Package "${name}" has no source to build.`, { hint });
    }
    await (force ? forceBuild(target, name) : retryBuild(target, pkg));
    session.terminal.result(`package '${name}' is waiting for a build`);
    await settleBuild(target, name, wait);
    if (wait) await settleFunctions(target, await usersOf(target, 'Package', name));
  },
});
