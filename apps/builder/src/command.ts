import { PlatformError } from '@isomer/service';

const SHELL_SYNTAX = /[;|&`$()<>\r\n\0]/;

/** As in Fission: split at white space, and refused if it looks as if it expected a shell. */
export function parseCommand(line: string): string[] {
  const found = SHELL_SYNTAX.exec(line)?.[0];
  if (found === undefined) return line.split(/\s+/);
  throw new PlatformError('BUILD_FAILED', `The build command has ${JSON.stringify(found)}, but no shell runs it.`, {
    hint: 'Put the commands in a script in the source, and name that, as in --buildcmd ./build.sh.',
  });
}
