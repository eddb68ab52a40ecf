import { PlatformError } from '@isomer/service/errors';
import { action } from '../framework/command.ts';
import { toggle } from '../framework/flags.ts';
import { duration } from '../resources/shared-flags.ts';
import { rotate } from '../rotation/rotate.ts';

const WAIT_MS = 30 * 60_000;

export const rotateKeys = action({
  details:
    'It restarts the services three times, and function pods are replaced once, while calls go on. It never reads ' +
    'the master. If it is interrupted, run it again and it goes on where it was.',
  examples: ['rotate-keys', 'rotate-keys --drain-timeout 2m --force'],
  flags: {
    timeout: duration('how long to wait for each restart of the services (default: 30m)'),
    'drain-timeout': duration(
      "how long to wait for tenants' new keys, and for pods with old keys to end (default: 30m)",
    ),
    force: toggle('after --drain-timeout, drop the old master even if tenants or function pods still need it'),
  },
  async run(session, { timeout: limitMs = WAIT_MS, 'drain-timeout': drainMs = WAIT_MS, force = false }) {
    const { kind, platformNamespace } = await session.target();
    if (kind === 'standalone') {
      throw new PlatformError('NEEDS_CLUSTER', 'This command rotates the keys of a cluster.', {
        hint: 'In standalone, stop the platform, delete master-key in its data directory, and start it again.',
      });
    }
    await rotate(await session.targetToChange(platformNamespace), { limitMs, drainMs, force });
    session.terminal.result('keys rotated');
  },
});
