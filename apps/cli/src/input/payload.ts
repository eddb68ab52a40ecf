import { readAtMost } from '@isomer/platform-client/read';
import type { Streams } from '../output/terminal.ts';
import { usageError } from '../resources/shared-flags.ts';
import { readUserFile } from './files.ts';

/** Above any quota, so that the refusal which names the real limit is the service's. */
const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

/** The exact bytes of `--<flag>`, else of `--<flag>-file` (`-` is standard input), else of what is piped in. */
export async function readPayload(
  { stdin }: Streams,
  flag: string,
  { text, file }: { text: string | undefined; file: string | undefined },
  maxBytes = MAX_PAYLOAD_BYTES,
): Promise<Buffer> {
  if (text !== undefined && file !== undefined) {
    throw usageError(`--${flag} and --${flag}-file do not go together.`, 'Give only one of them.');
  }
  if (text !== undefined) return Buffer.from(text);
  if (file === '-') return readAtMost(stdin, maxBytes, 'Standard input');
  if (file !== undefined) return readUserFile(file, maxBytes);
  // A script that forgot the flag has an empty input, which must not replace a value.
  const piped = stdin.isTTY ? undefined : await readAtMost(stdin, maxBytes, 'Standard input');
  if (piped?.length) return piped;
  throw usageError(`There is no ${flag}.`, `Give --${flag} or --${flag}-file, or pipe it in.`);
}
