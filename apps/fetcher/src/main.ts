import { describeError } from '@isomer/service/errors';
import { shrinkWhenSpare } from '@isomer/service/memory';
import { fs } from './builtins.ts';
import { logToStandardError as log } from './log.ts';
import { Pod } from './pod.ts';
import { serve } from './server.ts';
import { parseSettings } from './settings.ts';
import { type Sample, warmUp } from './warm-up.ts';

try {
  // The runtime may run as another user, and must be able to read what is written here.
  process.umask(0o022);
  const settings = parseSettings(process.env, process.argv.slice(2));
  for (const folder of Object.values(settings.folders)) fs.accessSync(folder, fs.constants.W_OK);
  const pod = new Pod(settings, log);
  // Leaving before the release would drop the runtime's preStop hook, and with it the running calls.
  process.on('SIGTERM', () => {
    pod.refuseClaims();
    void pod.untilFreeToStop().then(() => setImmediate(() => process.exit(0)));
  });
  const warmUpFor = (sample: Sample) =>
    warmUp(settings, sample).catch((error: unknown) => log('warn', `could not warm up: ${describeError(error)}`));
  // A caller may be waiting for this pod, so its readiness waits only for what every claim needs.
  const warm = warmUpFor('file').then(() =>
    shrinkWhenSpare(
      () => pod.isSpare,
      () => warmUpFor('zip'),
    ),
  );
  const { port } = await serve(pod, settings, log, warm);
  log('info', 'listening', { port, mode: settings.mode });
} catch (error) {
  log('error', `The fetcher could not start: ${describeError(error)}`);
  process.exit(1);
}
