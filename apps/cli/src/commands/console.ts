import { randomBytes } from 'node:crypto';
import { isDnsLabel } from '@isomer/api';
import { signInUrl } from '@isomer/console/codes';
import { PlatformError } from '@isomer/service/errors';
import type { PlatformRecord } from '@isomer/standalone/record';
import { action } from '../framework/command.ts';
import { integer, toggle, type Values } from '../framework/flags.ts';
import { openInBrowser } from '../output/browser.ts';
import { usageError } from '../resources/shared-flags.ts';
import type { Session } from '../session.ts';
import { chooseStandalone } from '../target/choose.ts';
import { readConsoleKey } from '../target/console.ts';

const flags = {
  open: toggle('open it in a browser (default: on a terminal); --open=false only prints the link'),
  port: integer('port', 'for a cluster: the port to serve it on (default: a free one)', { max: 65_535 }),
};

type Flags = Values<typeof flags>;

async function offer(session: Session, consoleUrl: string, secret: string, { open }: Flags): Promise<void> {
  const { terminal, host, chosenNamespace } = session;
  const page = chosenNamespace ? `${consoleUrl}/ns/${chosenNamespace}/functions` : consoleUrl;
  terminal.result(signInUrl(page, secret));
  // Other users of this machine can see a command line, so the browser's link works only once.
  if (open ?? host.streams.stdout.isTTY)
    await openInBrowser(session, signInUrl(page, secret, { once: true }), 'that link');
}

async function offerStandalone(session: Session, record: PlatformRecord, given: Flags): Promise<void> {
  if (given.port !== undefined) {
    throw usageError('--port is for a cluster.', "Set CONSOLE_PORT for `isomer up` to choose standalone's.");
  }
  if (!record.consoleUrl) {
    throw new PlatformError('NO_CONSOLE', `The platform in ${record.dataDirectory} has no console.`, {
      hint: 'Restart `isomer up`, without CONSOLE_ENABLED=false.',
    });
  }
  await offer(session, record.consoleUrl, await readConsoleKey(record), given);
}

/** The console runs in this process, so it works with any kubeconfig, and whether or not the chart has installed one. */
async function serveCluster(session: Session, given: Flags): Promise<void> {
  const [{ consoleSettings, start }, service] = await Promise.all([
    import('@isomer/console'),
    import('@isomer/service'),
  ]);
  const stop = service.abortOn('SIGINT', 'SIGTERM', 'SIGHUP');
  const target = await session.target();
  // Bad credentials or a missing installation are better told here than on every page.
  await target.addressOf('executorUrl');
  const secret = randomBytes(32).toString('base64url');
  const own = { CONSOLE_HOST: '127.0.0.1', CONSOLE_PORT: String(given.port ?? 0), CONSOLE_DRAIN_SECONDS: '1' };
  const running = await start({
    log: service.createLogger({ level: 'warn', variables: session.host.variables }),
    registry: new service.Registry(),
    clock: service.systemClock,
    settings: service.parseSettings(consoleSettings, own),
    secret,
    signIn: 'code',
    platform: target,
  });
  try {
    await offer(session, running.url, secret, given);
    session.terminal.progress(`Serving the console for ${target.description}. Press Ctrl-C to stop it.`);
    await service.aborted(stop);
  } finally {
    await running.stop();
  }
}

export const consoleCommand = action({
  details:
    'It prints a link that signs in for ten minutes. For a cluster it stays in the foreground, and serves the console on this machine with your own credentials.',
  examples: ['console', 'console -n shop', 'console --target cluster --port 8899 --open=false'],
  flags,
  async run(session, given) {
    const { chosenNamespace } = session;
    if (chosenNamespace && !isDnsLabel(chosenNamespace))
      throw usageError(`"${chosenNamespace}" is not a namespace's name.`);
    const record = await chooseStandalone(session);
    await (record ? offerStandalone(session, record, given) : serveCluster(session, given));
  },
});
