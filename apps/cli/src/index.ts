import { errorCode } from '@isomer/service/errors';
import { absent } from './commands/absent.ts';
import { commands } from './commands/index.ts';
import { parseCommandLine } from './framework/parser.ts';
import { type GlobalValues, globalFlags } from './global-flags.ts';
import { Terminal } from './output/terminal.ts';
import { type Host, Session } from './session.ts';

export type { Host };

/** Outcomes that a script has to tell from a failure of the command itself, which is 1. */
const EXIT_CODES: Record<string, number> = {
  ASYNC_CALL_FAILED: 2,
  ASYNC_CALL_PENDING: 3,
  RUN_FAILED: 2,
  RUN_PENDING: 3,
};

/** Runs one command line and gives its exit code. This is the one place where errors become messages. */
export async function run(args: readonly string[], host: Host): Promise<number> {
  const terminal = new Terminal(host.streams, host.variables.ISOMER_COMMAND || undefined);
  const program = {
    summary: "Run functions on your own machine or on Kubernetes, with Fission's API",
    version: host.version,
    examples: ['up', 'deploy hello.js', 'fn logs --name hello -f', 'deploy --help'],
    globalFlags,
    commands,
    absent,
  };
  let session: Session | undefined;
  try {
    const invocation = await parseCommandLine(program, args, terminal);
    if (typeof invocation === 'number') return invocation;
    const globals = invocation.values as GlobalValues;
    terminal.verbosity = globals.verbosity ?? 1;
    session = new Session(host, terminal, globals);
    await invocation.action.run(session, invocation.values, invocation.operands);
    return 0;
  } catch (error) {
    if (errorCode(error) === 'EPIPE' && host.outputClosed.aborted) return 0;
    terminal.fail(session ? await session.explain(error) : error);
    return EXIT_CODES[errorCode(error) ?? ''] ?? 1;
  } finally {
    await session?.disconnect();
  }
}
