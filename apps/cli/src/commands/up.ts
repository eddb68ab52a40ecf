import type { PlatformRecord } from '@isomer/standalone/record';
import { action } from '../framework/command.ts';
import { integer, text, toggle } from '../framework/flags.ts';
import { describePlatform } from '../output/platform.ts';
import { shellWord } from '../output/printable.ts';
import type { Session } from '../session.ts';

async function announce(session: Session, record: PlatformRecord): Promise<void> {
  const { terminal, globals } = session;
  const where = globals['data-dir'] ? ` --data-dir ${shellWord(record.dataDirectory)}` : '';
  // A launcher that sets ISOMER_COMMAND runs from a checkout, which has the examples.
  const file = terminal.program === 'isomer' ? 'hello.js' : 'examples/hello.js';
  terminal.result(
    [
      'Isomer is running. Press Ctrl-C to stop it.',
      await describePlatform(session, record),
      `Next, in another terminal:\n  ${terminal.program} deploy ${file}${where}`,
    ].join('\n\n'),
  );
}

export const up = action({
  details: 'It stays in the foreground, and keeps its state in the data directory.',
  examples: ['up', 'up --port 0 --data-dir ./scratch', 'up --host 0.0.0.0 --gateway'],
  flags: {
    port: integer('port', 'where functions are served; 0 picks a free port (default: 8888)', { max: 65_535 }),
    host: text('address', 'the address that functions are served on (default: 127.0.0.1)'),
    gateway: toggle('also serve /fission-function/NAME and /v1/NAME publicly, for use behind a gateway'),
  },
  async run(session, { port = 8888, host, gateway }) {
    const { aborted, abortOn, createLogger, logProcessTrouble, logSettings, parseSettings } = await import(
      '@isomer/service'
    );
    // Listening from here on lets a signal during start-up end in a clean stop too.
    const stop = abortOn('SIGINT', 'SIGTERM', 'SIGHUP');
    const { startStandalone } = await import('@isomer/standalone');
    const { variables, nodeRuntime, pythonRuntime } = session.host;
    const LOG_LEVEL = variables.LOG_LEVEL || ['warn', 'info', 'debug'][session.terminal.verbosity];
    const settings = parseSettings(logSettings, { ...variables, LOG_LEVEL });
    const log = createLogger({ level: settings.LOG_LEVEL, format: settings.LOG_FORMAT, variables });
    logProcessTrouble(log);
    const platform = await startStandalone({
      dataDirectory: session.dataDirectory,
      host,
      port,
      variables: gateway === undefined ? variables : { ...variables, ROUTER_GATEWAY_MODE: String(gateway) },
      nodeRuntime,
      pythonRuntime,
      log,
    });
    if (!stop.aborted) await announce(session, platform.record);
    await aborted(stop);
    session.terminal.progress('Stopping once the running calls have finished.');
    await platform.stop();
  },
});
